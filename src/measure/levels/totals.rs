//! RMS level, peak, DC offset and clipping, per channel.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use serde::Serialize;

use crate::backend::Compute;
use crate::measure::measurement::Measurement;
use crate::settings::Channel;
use crate::tape::{Encoding, Format, Planes, Tape};
use crate::units::{Db, Frame, Frames, Power, Span};

/// How far the mix must lie below the loudest channel to count as cancelled, in dB.
const CANCELLED_DB: f64 = 5.0;
/// Independent running sums, which let the compiler use vector instructions.
const LANES: usize = 16;

/// One channel's levels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct ChannelLevel {
    /// The channel's number, from 1.
    pub(crate) channel: usize,
    pub(crate) rms_dbfs: Db,
    pub(crate) peak_dbfs: Db,
    /// The mean sample, where full scale is 1.
    pub(crate) dc_offset: f64,
    /// The number of samples at the format's extremes.
    pub(crate) clipped: u64,
}

/// The levels of all the frames added so far. Gaps count for nothing.
#[derive(Clone, Debug)]
pub(crate) struct Levels {
    encoding: Encoding,
    heard: Frames,
    channels: Vec<Totals>,
    /// The sum of the squares of the mix.
    mix_squares: f64,
}

impl Levels {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            encoding: format.encoding,
            heard: Frames(0),
            channels: vec![Totals::default(); format.channels],
            mix_squares: 0.0,
        }
    }

    /// Adds the frames of `span` that `tape` holds.
    pub(crate) fn add(&mut self, tape: &Tape, span: Span) {
        let span = span.intersect(tape.span());
        // Each chunk is summed on its own and added in order, so the threads change no sum.
        let pieces = Vec::from_iter(Tape::pieces(span)).into_par_iter().with_min_len(2);
        let parts: Vec<_> = pieces.map(|piece| Self::of_piece(tape, piece)).collect();
        for part in parts {
            self.mix_squares += part.mix_squares;
            self.channels.iter_mut().zip(part.channels).for_each(|(totals, more)| totals.add(more));
        }
        // A gap reads as zeros, which add nothing to any total, so only the count must leave it out.
        self.heard = self.heard + tape.heard_in(span);
    }

    fn of_piece(tape: &Tape, piece: Span) -> Self {
        let mut levels = Self::new(tape.format());
        tape.visit(piece, |_, planes| dispatch!(Level::new(), _ => levels.measure(planes)));
        levels
    }

    #[inline(always)]
    fn measure(&mut self, planes: Planes<'_>) {
        for (totals, samples) in self.channels.iter_mut().zip(planes.iter()) {
            *totals = Totals::of(samples, self.encoding);
        }
        if self.channels.len() > 1 {
            let (share, mut mix) = (1.0 / self.channels.len() as f32, vec![0.0; planes.frame_count()]);
            for samples in planes.iter() {
                mix.iter_mut().zip(samples).for_each(|(mix, sample)| *mix += sample * share);
            }
            self.mix_squares = sum_of(&mix, |x| x * x);
        }
    }

    pub(crate) fn channels(&self) -> Vec<ChannelLevel> {
        let count = self.heard.0.max(1) as f64;
        let level = |(channel, totals): (usize, &Totals)| ChannelLevel {
            channel,
            rms_dbfs: Power(2.0 * totals.squares / count).db(),
            peak_dbfs: Db::from_amplitude(totals.peak.into()),
            dc_offset: totals.sum / count,
            clipped: totals.clipped,
        };
        (1..).zip(&self.channels).map(level).collect()
    }

    /// The loudest of several channels, unless all are silent. The first of equals wins.
    pub(crate) fn leader(&self) -> Option<Channel> {
        let squares = self.channels.iter().map(|totals| totals.squares).enumerate();
        let (index, loudest) = squares.min_by(|a, b| b.1.total_cmp(&a.1))?;
        (self.channels.len() > 1 && loudest > 0.0).then_some(Channel::Index(index))
    }

    /// That channel, when the mix lies 5 dB or more below it.
    pub(crate) fn cancelled_mix(&self) -> Option<Channel> {
        let loudest = self.channels.iter().map(|totals| totals.squares).fold(0.0, f64::max);
        self.leader().filter(|_| loudest >= self.mix_squares * Db(CANCELLED_DB).power().0)
    }
}

/// The levels of a span.
pub(crate) struct SpanLevels {
    levels: Levels,
    next: Frame,
}

impl SpanLevels {
    pub(crate) fn new(format: Format, start: Frame) -> Self {
        Self { levels: Levels::new(format), next: start }
    }
}

impl Measurement for SpanLevels {
    type Result = Levels;

    fn add(&mut self, _: &Compute, tape: &Tape, end: Frame) {
        self.levels.add(tape, Span::new(self.next, end));
        self.next = end;
    }

    fn needed_from(&self) -> Frame {
        self.next
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Levels {
        self.add(compute, tape, end);
        self.levels
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    sum: f64,
    squares: f64,
    peak: f32,
    clipped: u64,
}

impl Totals {
    #[inline(always)]
    fn of(samples: &[f32], encoding: Encoding) -> Self {
        // Finite magnitudes are in the same order as their bits, and an integer maximum vectorises.
        let peak = f32::from_bits(samples.iter().fold(0, |peak, sample| peak.max(sample.abs().to_bits())));
        let (floor, ceiling) = (encoding.floor(), encoding.ceiling());
        let may_clip = if peak >= ceiling { samples } else { &[] };
        let clipped = may_clip.iter().filter(|&&x| x <= floor || x >= ceiling).count() as u64;
        Self { sum: sum_of(samples, |x| x), squares: sum_of(samples, |x| x * x), peak, clipped }
    }

    fn add(&mut self, more: Self) {
        self.sum += more.sum;
        self.squares += more.squares;
        self.peak = self.peak.max(more.peak);
        self.clipped += more.clipped;
    }
}

/// The sum of `term` over `samples`, in double precision.
#[inline(always)]
fn sum_of(samples: &[f32], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = samples.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for block in blocks {
        sums.iter_mut().zip(block).for_each(|(sum, &sample)| *sum += term(sample.into()));
    }
    sums.into_iter().chain(rest.iter().map(|&sample| term(sample.into()))).sum()
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::tape::GapCause;
    use crate::units::SampleRate;

    fn levels_of(tape: &Tape) -> Levels {
        let mut levels = Levels::new(tape.format());
        levels.add(tape, tape.span());
        levels
    }

    #[test]
    fn a_gap_does_not_lower_the_level() {
        let tape = Tape::new(Format::float(8000, 1));
        tape.append(&[0.5; 21], Instant::now());
        tape.append_gap(Frames(200_000), GapCause::Overrun);
        tape.append(&[0.5; 13], Instant::now());
        let level = levels_of(&tape).channels()[0];
        assert_eq!((level.rms_dbfs, level.dc_offset), (Power(0.5).db(), 0.5));
        assert_eq!(level.peak_dbfs, Power(0.25).db());
    }

    #[test]
    fn clipping_is_counted_at_each_encodings_own_extremes() {
        let samples = [32_767, -32_768, -32_767, 32_256, -32_124, 32_123].map(|x| x as f32 / 32_768.0);
        let cases =
            [(Encoding::Float, 1), (Encoding::Integer(16), 2), (Encoding::ALaw, 4), (Encoding::MuLaw, 5)];
        for (encoding, clipped) in cases {
            let tape = Tape::new(Format::new(SampleRate(8000), 1, encoding).unwrap());
            tape.append(&samples, Instant::now());
            assert_eq!(levels_of(&tape).channels()[0].clipped, clipped, "{encoding:?}");
        }
    }

    #[test]
    fn the_mix_counts_as_cancelled_from_5_db_below_the_loudest_channel() {
        let offered = |frame: &[f32]| levels_of(&Tape::of(8000, frame.len(), frame)).cancelled_mix();
        // The mix of 1 and x lies 5 dB below 1 at x = 0.1247.
        assert_eq!(offered(&[0.12, 1.0]), Some(Channel::Index(1)));
        assert_eq!(offered(&[0.13, 1.0]), None);
        assert_eq!(offered(&[0.5, -0.5]), Some(Channel::Index(0)));
        assert_eq!(offered(&[0.0, 0.0]), None);
        assert_eq!(offered(&[0.5]), None);
    }
}

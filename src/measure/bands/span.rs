//! The low, mid and high levels of a span, whose powers add up to its RMS level.

use serde::Serialize;

use super::powers::BandPowers;
use crate::backend::Compute;
use crate::calibration::ResponseCurve;
use crate::dsp::Grid;
use crate::measure::Measurement;
use crate::measure::cursor::{Ends, Extent, WindowCursor};
use crate::measure::loudest::Greatest;
use crate::settings::{AnalysisSettings, Channel, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Db, Frame, Frames, Hz, Power, SampleRate};

/// The bands' names, from the lowest up.
pub(crate) const NAMES: [&str; 3] = ["low", "mid", "high"];

/// One band's level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct BandLevel {
    pub(crate) name: &'static str,
    pub(crate) from_hz: Hz,
    pub(crate) to_hz: Hz,
    /// `None` when the band lies wholly above Nyquist, or the span wholly in a gap.
    pub(crate) dbfs: Option<Db>,
}

impl BandLevel {
    pub(super) fn of(edges: [Hz; 4], powers: Option<[f64; 3]>) -> [Self; 3] {
        std::array::from_fn(|band| {
            let (from_hz, to_hz) = (edges[band], edges[band + 1]);
            let dbfs = powers.filter(|_| from_hz < to_hz).map(|powers| Power(powers[band]).db());
            Self { name: NAMES[band], from_hz, to_hz, dbfs }
        })
    }
}

impl Greatest for BandLevel {
    fn greater(self, other: Self) -> Self {
        Self { dbfs: self.dbfs.greater(other.dbfs), ..self }
    }
}

/// Sums the band powers of every window that overlaps a span, with zeros outside it.
pub(crate) struct Bands {
    channel: Channel,
    edges: [Hz; 4],
    powers: BandPowers,
    hop: Frames,
    cursor: WindowCursor,
    sums: [f64; 3],
}

impl Bands {
    /// The bands of the span that begins at `start`.
    pub(crate) fn new(settings: &AnalysisSettings, rate: SampleRate, start: Frame) -> Self {
        let transform = settings.transform(rate);
        let grid = Grid { size: Frames::of(transform.size), hop: even_hop(transform) };
        Self {
            channel: settings.channel,
            edges: settings.crossovers.edges(rate),
            powers: BandPowers::new(transform, rate, settings.crossovers),
            hop: grid.hop,
            cursor: WindowCursor::new(grid, Ends::Overlapping, start, NAMES.len()),
            sums: [0.0; 3],
        }
    }

    /// These bands, with a microphone's response undone.
    pub(crate) fn corrected(mut self, response: Option<&ResponseCurve>) -> Self {
        self.powers.correct(response);
        self
    }

    fn sum(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        let signal = Signal::from_tape(tape, self.channel).within(self.cursor.audio(extent));
        while let Some(windows) = self.cursor.next_run(extent) {
            // Adding window by window makes the sums the same however the audio was cut.
            for powers in self.powers.each(compute, signal, windows) {
                self.sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
            }
        }
    }
}

impl Measurement for Bands {
    type Result = [BandLevel; 3];

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.sum(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    /// Gaps count for nothing.
    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> [BandLevel; 3] {
        self.sum(compute, tape, Extent::Final(end));
        let heard = tape.heard_in(self.cursor.audio(Extent::Final(end)));
        let powers = self.sums.map(|sum| sum * self.hop.0 as f64 / heard.0 as f64);
        BandLevel::of(self.edges, (heard > Frames(0)).then_some(powers))
    }
}

/// The longest hop that gives every frame the same weight. It must divide the window's length, or some
/// frames would lie in one window more than others.
pub(crate) fn even_hop(transform: Transform) -> Frames {
    let longest = transform.size / transform.window.overlaps_for_even_weight();
    Frames::of((1..=longest).rev().find(|&hop| transform.size.is_multiple_of(hop)).unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::dsp::Window;
    use crate::dsp::test_signals::noise;
    use crate::tape::{Format, GapCause};

    const RATE: u32 = 48_000;

    fn bands_between(tape: &Tape, settings: &AnalysisSettings, start: i64, end: i64) -> [BandLevel; 3] {
        Bands::new(settings, SampleRate(RATE), Frame(start)).finish(&Compute::cpu(), tape, Frame(end))
    }

    /// How far the bands' total lies from the RMS level of `samples`, in dB.
    fn excess(bands: [BandLevel; 3], samples: &[f32]) -> f64 {
        let total: f64 = bands.iter().map(|band| 10_f64.powf(band.dbfs.unwrap().0 / 10.0)).sum();
        let squares: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
        10.0 * (total * samples.len() as f64 / (2.0 * squares)).log10()
    }

    #[test]
    fn an_impulse_anywhere_keeps_its_power_under_every_window_and_size() {
        for window in Window::ALL.into_iter().chain([Window::Kaiser(1.0), Window::Kaiser(40.0)]) {
            for (size, pad) in [(16, 1), (21, 2), (169, 1), (256, 3), (441, 1)] {
                let fft = size.try_into().ok();
                let settings = AnalysisSettings { fft, window, pad, ..Default::default() };
                for position in [0, 1, 7, 40, 99] {
                    let mut samples = [0.0; 100];
                    samples[position] = 1.0;
                    let bands = bands_between(&Tape::of(RATE, 1, &samples), &settings, 0, 100);
                    let excess = excess(bands, &samples);
                    assert!(excess.abs() < 0.005, "{window}, {size}, at {position}: {excess} dB");
                }
            }
        }
    }

    #[test]
    fn a_selection_reads_as_a_file_of_the_same_audio() {
        let (samples, settings) = (noise(20_000), AnalysisSettings::default());
        assert_eq!(
            bands_between(&Tape::of(RATE, 1, &samples), &settings, 777, 9000),
            bands_between(&Tape::of(RATE, 1, &samples[777..9000]), &settings, 0, 9000 - 777)
        );
    }

    #[test]
    fn the_levels_do_not_depend_on_how_a_stream_is_cut() {
        let (samples, settings) = (noise(150_000), AnalysisSettings::default());
        let whole = bands_between(&Tape::of(RATE, 1, &samples), &settings, 0, 150_000);
        for block in [61, 1024, 70_001] {
            let (tape, compute) = (Tape::new(Format::float(RATE, 1)), Compute::cpu());
            let mut bands = Bands::new(&settings, SampleRate(RATE), Frame(0));
            for samples in samples.chunks(block) {
                tape.append(samples, Instant::now());
                bands.add(&compute, &tape, tape.span().end);
                tape.forget_before(bands.needed_from());
            }
            assert_eq!(bands.finish(&compute, &tape, Frame(150_000)), whole, "{block}");
        }
    }

    #[test]
    fn a_gap_is_not_counted_as_silence() {
        let (samples, settings) = (noise(10_000), AnalysisSettings::default());
        let tape = Tape::new(Format::float(RATE, 1));
        tape.append(&samples[..4000], Instant::now());
        tape.append_gap(Frames(30_000), GapCause::Stalled);
        tape.append(&samples[4000..], Instant::now());
        assert!(excess(bands_between(&tape, &settings, 0, 40_000), &samples).abs() < 1e-4);
        assert_eq!(bands_between(&tape, &settings, 5000, 6000).map(|band| band.dbfs), [None; 3]);
    }
}

//! The mean power spectrum of a span.

use super::cursor::{Ends, Extent, WindowCursor};
use super::loudest::Greatest;
use super::mean::Mean;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Grid, Pool, Window, Windows};
use crate::measure::Measurement;
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Span};

/// The mean power of each bin.
#[derive(Clone, Debug)]
pub(crate) struct MeanSpectrum {
    /// Its window is shorter than the one asked for if the audio was.
    pub(crate) transform: Transform,
    pub(crate) powers: Vec<f64>,
}

impl Greatest for MeanSpectrum {
    fn greater(self, other: Self) -> Self {
        Self { powers: self.powers.greater(other.powers), ..self }
    }
}

/// Hands out the windows that an average counts: those that lie wholly inside a span and touch no gap.
pub(super) struct WholeWindows {
    transform: Transform,
    channel: Channel,
    cursor: WindowCursor,
    has_fitted: bool,
    /// Until a window fits: the longest stretch without a gap, up to a window's length.
    longest: Vec<f32>,
    /// A longer stretch can't start before this frame.
    searched: Frame,
}

impl WholeWindows {
    /// The windows of the span that begins at `start`.
    pub(super) fn new(transform: Transform, hop: Frames, channel: Channel, start: Frame) -> Self {
        let grid = Grid { size: Frames::of(transform.size), hop };
        let cursor = WindowCursor::new(grid, Ends::Inside, start, transform.length);
        Self { transform, channel, cursor, has_fitted: false, longest: Vec::new(), searched: start }
    }

    /// Gives `take` a job for each new run of windows up to `end`.
    pub(super) fn advance(&mut self, tape: &Tape, end: Frame, mut take: impl FnMut(Job<'_>)) {
        let (signal, size) = (Signal::from_tape(tape, self.channel), self.transform.size);
        while let Some(run) = self.cursor.next_run(Extent::SoFar(end)) {
            for stretch in tape.stretches(run.span(size)) {
                let windows = inside(run, size, stretch);
                if windows.count > 0 {
                    self.has_fitted = true;
                    take(Job::new(self.transform, signal, windows));
                }
            }
        }
        if !self.has_fitted {
            for stretch in tape.stretches(Span::new(self.searched, end)) {
                let length = stretch.length().count().min(size);
                if length > self.longest.len() {
                    self.longest.resize(length, 0.0);
                    signal.read(stretch.start, &mut self.longest);
                }
            }
        }
        self.searched = self.searched.max(end - Frames::of(size));
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.cursor.needed_from().min(self.searched)
    }

    /// When no window has fitted, a shorter one laid over as much unbroken audio as there is.
    pub(super) fn stand_in(&self) -> Option<Job<'_>> {
        let size = self.longest.len();
        let window = if size < FftSize::MIN { Window::Rectangular } else { self.transform.window };
        let windows = Windows { start: Frame(0), hop: Frames(1), count: 1 };
        (!self.has_fitted && size > 0).then(|| {
            Job::new(Transform { size, window, ..self.transform }, Signal::from_slice(&self.longest), windows)
        })
    }
}

/// Averages a span's [`WholeWindows`] in power.
pub(crate) struct Average {
    windows: WholeWindows,
    mean: Mean,
    /// That of the windows in the mean.
    transform: Transform,
    count: usize,
    values: Values,
}

impl Average {
    /// The average of the span that begins at `start`.
    pub(crate) fn new(transform: Transform, hop: Frames, channel: Channel, start: Frame) -> Self {
        Self::with_mean(
            Mean::decaying(transform.bin_count(), 1.0),
            WholeWindows::new(transform, hop, channel, start),
        )
    }

    /// An average that may forget, and so must be fed by [`Self::add_each`].
    pub(super) fn with_mean(mean: Mean, windows: WholeWindows) -> Self {
        Self { transform: windows.transform, windows, mean, count: 0, values: Values::default() }
    }

    /// Takes in the audio window by window, and shows each one's powers to `watch`.
    pub(super) fn add_each(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        extent: Extent,
        mut watch: impl FnMut(&[f64]),
    ) {
        let mut powers = Vec::new();
        let mut take = |job: Job<'_>| {
            compute.run(&job, &mut self.values);
            self.transform = job.transform;
            for column in self.values.columns() {
                powers.clear();
                powers.extend(column);
                self.mean.add(&powers);
                self.count += 1;
                watch(&powers);
            }
        };
        self.windows.advance(tape, extent.end(), &mut take);
        if let (Extent::Final(_), Some(job)) = (extent, self.windows.stand_in()) {
            take(job);
        }
    }

    pub(super) fn window_count(&self) -> usize {
        self.count
    }

    /// `None` until there is a window.
    pub(super) fn spectrum(&self) -> Option<MeanSpectrum> {
        (self.count > 0).then(|| MeanSpectrum { transform: self.transform, powers: self.mean.powers() })
    }
}

impl Measurement for Average {
    /// `None` if the span lies wholly in a gap.
    type Result = Option<MeanSpectrum>;

    /// The device pools the windows, so that only their mean comes back.
    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.windows.advance(tape, end, |job| {
            let count = job.windows.count;
            compute.run(&job.pooled(count, Pool::Mean), &mut self.values);
            self.mean.add_mean(self.values.column(0), count);
            self.count += count;
        });
    }

    fn needed_from(&self) -> Frame {
        self.windows.needed_from()
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Option<MeanSpectrum> {
        self.add(compute, tape, end);
        self.add_each(compute, tape, Extent::Final(end), |_| {});
        self.spectrum()
    }
}

/// The windows of `run`, each `size` frames long, that lie wholly in `stretch`.
pub(super) fn inside(run: Windows, size: usize, stretch: Span) -> Windows {
    let hop = run.hop.count();
    let latest_start = (stretch.end - run.start).count().checked_sub(size);
    run.part((stretch.start - run.start).count().div_ceil(hop)..latest_start.map_or(0, |last| last / hop + 1))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;
    use std::time::Instant;

    use num_complex::Complex64;

    use super::*;
    use crate::dsp::test_signals::noise;
    use crate::tape::{Format, GapCause};

    const LENGTH: usize = 64;

    /// Streams `samples` in blocks, forgetting what may be forgotten. NaN stands for a lost frame.
    fn average(samples: &[f32], hop: i64, block: usize) -> Option<Vec<f64>> {
        let (tape, compute) = (Tape::new(Format::float(48_000, 1)), Compute::cpu());
        let transform = Transform { length: LENGTH, ..Transform::plain(32, Window::Hann) };
        let mut average = Average::new(transform, Frames(hop), Channel::Mix, Frame(0));
        for block in samples.chunks(block) {
            for &sample in block {
                match sample.is_nan() {
                    true => tape.append_gap(Frames(1), GapCause::Overrun),
                    false => tape.append(&[sample], Instant::now()),
                }
            }
            average.add(&compute, &tape, tape.span().end);
            tape.forget_before(average.needed_from());
        }
        average.finish(&compute, &tape, tape.span().end).map(|spectrum| spectrum.powers)
    }

    /// A bin's power by its definition.
    fn power(window: &[f32], bin: usize) -> f64 {
        let size = window.len();
        let weight =
            |n: usize| if size < 16 { 1.0 } else { 0.5 - 0.5 * (TAU * n as f64 / size as f64).cos() };
        let term = |n: usize| {
            Complex64::from_polar(f64::from(window[n]) * weight(n), -TAU * (bin * n) as f64 / LENGTH as f64)
        };
        let sides = if bin.is_multiple_of(LENGTH / 2) { 1.0 } else { 2.0 };
        (sides * (0..size).map(term).sum::<Complex64>().norm() / (0..size).map(weight).sum::<f64>()).powi(2)
    }

    #[track_caller]
    fn assert_mean_of(samples: &[f32], hop: i64, windows: &[&[f32]]) {
        for block in [1, 7, 1000] {
            for (bin, found) in average(samples, hop, block).unwrap().into_iter().enumerate() {
                let mean =
                    windows.iter().map(|window| power(window, bin)).sum::<f64>() / windows.len() as f64;
                assert!((found - mean).abs() < 1e-6, "bin {bin}, blocks of {block}: {found} is not {mean}");
            }
        }
    }

    #[test]
    fn only_windows_inside_the_audio_and_clear_of_gaps_count() {
        let mut samples = noise(304);
        samples[96..120].fill(f32::NAN);
        samples[200] = f32::NAN;
        for hop in [5, 8, 50] {
            let all = (0..304_usize).step_by(hop).filter_map(|at| samples.get(at.checked_sub(16)?..at + 16));
            let whole: Vec<_> = all.filter(|window| window.iter().all(|sample| !sample.is_nan())).collect();
            assert_mean_of(&samples, hop as i64, &whole);
        }
    }

    #[test]
    fn when_no_window_fits_one_covers_the_longest_stretch() {
        for count in [1, 2, 15, 16, 31, 32, 40] {
            let samples = noise(count);
            assert_mean_of(&samples, 100, &[&samples[..count.min(32)]]);
        }
        let mut samples = noise(70);
        (samples[20], samples[50]) = (f32::NAN, f32::NAN);
        assert_mean_of(&samples, 8, &[&samples[21..50]]);
        assert_eq!(average(&[f32::NAN; 99], 8, 10), None);
    }
}

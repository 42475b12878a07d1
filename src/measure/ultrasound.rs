//! Whether a recording is one of ultrasound, and not of audible sound at a high sample rate.

use super::cursor::{Ends, Extent, WindowCursor};
use super::{Gauge, Measurement};
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Grid, RowMap, Window};
use crate::settings::{Channel, Transform};
use crate::tape::{Format, Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate};

/// Below the first rate there is no room for ultrasound, and above the second there is no other reason for the rate.
pub(crate) const DOUBTFUL_RATES: [SampleRate; 2] = [SampleRate(88_200), SampleRate(192_000)];
const SIZE: usize = 512;

/// Compares the loudest moments from 1 to 15 kHz and above 18 kHz.
pub(crate) struct UltrasoundGauge {
    cursor: WindowCursor,
    rows: RowMap,
    audible_peak: f64,
    ultrasonic_peak: f64,
    ultrasonic_sum: f64,
    count: usize,
    values: Values,
}

impl Measurement for UltrasoundGauge {
    /// `None` until all of the span has been read.
    type Result = Option<bool>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        while let Some(windows) = self.cursor.next_run(Extent::SoFar(end)) {
            let job = Job::new(
                Transform::plain(SIZE, Window::Hann),
                Signal::from_tape(tape, Channel::Loudest),
                windows,
            );
            compute.run(&job.reduced_to(&self.rows), &mut self.values);
            for mut column in self.values.columns() {
                let [audible, _, ultrasonic] = [(); 3].map(|()| column.next().unwrap_or(0.0));
                self.audible_peak = self.audible_peak.max(audible);
                self.ultrasonic_peak = self.ultrasonic_peak.max(ultrasonic);
                self.ultrasonic_sum += ultrasonic;
                self.count += 1;
            }
        }
    }

    fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    /// Calls come and go, and are about as loud as anything audible. Steady ultrasound must be far louder than
    /// that, since white noise has more power up there too.
    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Option<bool> {
        self.add(compute, tape, end);
        let comes_and_goes = self.ultrasonic_peak * self.count as f64 > 10.0 * self.ultrasonic_sum;
        Some(self.ultrasonic_peak > self.audible_peak * if comes_and_goes { 0.3 } else { 10.0 })
    }
}

impl Gauge for UltrasoundGauge {
    type Settings = ();

    fn start((): &(), Format { rate, .. }: Format, start: Frame) -> Self {
        let transform = Transform::plain(SIZE, Window::Hann);
        let edges = [1e3, 15e3, 18e3, f64::INFINITY].map(|hz| Hz(hz.min(rate.nyquist().0)));
        let grid = Grid { size: Frames::of(SIZE), hop: Frames::of(SIZE / 2) };
        Self {
            cursor: WindowCursor::new(grid, Ends::Inside, start, 3),
            rows: RowMap::bands(transform.bins(rate), &edges, transform.noise_bins()),
            audible_peak: 0.0,
            ultrasonic_peak: 0.0,
            ultrasonic_sum: 0.0,
            count: 0,
            values: Values::default(),
        }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Option<bool> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::test_signals::{noise, sine};

    #[test]
    fn calls_and_a_steady_whistle_are_ultrasound_and_noise_and_music_are_not() {
        // At 192 kHz, these tones are four times as high.
        let (whistle, note) = (sine(10_000.0, 0.1, 96_000), sine(500.0, 0.1, 96_000));
        let call =
            |(n, (call, note)): (usize, (&f32, &f32))| note + if n % 20_000 < 1000 { *call } else { 0.0 };
        let calls = whistle.iter().zip(&note).enumerate().map(call).collect();
        for (samples, expected) in
            [(calls, true), (whistle, true), (noise(96_000), false), (note, false), (vec![0.0; 9], false)]
        {
            let tape = Tape::of(192_000, 1, &samples);
            let gauge = UltrasoundGauge::start(&(), tape.format(), Frame(0));
            assert_eq!(gauge.finish(&Compute::cpu(), &tape, tape.span().end), Some(expected));
        }
    }
}

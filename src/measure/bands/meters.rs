//! The live low, mid and high meters.

use super::powers::BandPowers;
use crate::backend::Compute;
use crate::calibration::ResponseCurve;
use crate::dsp::Grid;
use crate::measure::loudest::Greatest;
use crate::measure::mean::FAST;
use crate::settings::{AnalysisSettings, Channel, Crossovers};
use crate::tape::{Signal, Tape};
use crate::units::{Db, Power, SampleRate, Span};

/// How long a peak is held, in seconds.
const HOLD: f64 = 2.0;
/// How fast it falls afterwards, in dB a second.
const HOLD_FALL: f64 = 20.0;
/// The seconds between changes of the digits, which could not be read if they followed the bar.
const DIGITS_INTERVAL: f64 = 0.25;
/// The most windows in one step, over all channels, so that catching up doesn't delay the picture.
const BATCH: i64 = 512;

/// What one meter shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BandReading {
    pub(crate) bar: Db,
    pub(crate) digits: Db,
    /// The level of the loudest recent window.
    pub(crate) held: Db,
}

impl Greatest for BandReading {
    fn greater(self, other: Self) -> Self {
        let [bar, digits, held] =
            [self.bar, self.digits, self.held].greater([other.bar, other.digits, other.held]);
        Self { bar, digits, held }
    }
}

/// Low, mid and high. A band has no reading in a gap, or when it lies above Nyquist.
pub(crate) type BandReadings = [Option<BandReading>; 3];

/// One band's running state.
#[derive(Clone, Copy, Debug)]
struct Needle {
    mean: f64,
    reading: BandReading,
    held_for: f64,
    digits_age: f64,
}

impl Needle {
    fn new(power: f64) -> Self {
        let level = Power(power).db();
        let reading = BandReading { bar: level, digits: level, held: level };
        Self { mean: power, reading, held_for: 0.0, digits_age: 0.0 }
    }

    /// Takes in a window's power, `seconds` after the last.
    fn follow(&mut self, power: f64, seconds: f64) {
        self.mean += (power - self.mean) * (1.0 - (-seconds / FAST).exp());
        // Digital silence would otherwise take ten seconds to read as such.
        if power == 0.0 && self.mean < 1e-10 {
            self.mean = 0.0;
        }
        self.reading.bar = Power(self.mean).db();
        self.digits_age += seconds;
        if self.digits_age >= DIGITS_INTERVAL {
            (self.reading.digits, self.digits_age) = (self.reading.bar, 0.0);
        }
        self.held_for += seconds;
        if self.held_for > HOLD {
            self.reading.held.0 -= HOLD_FALL * seconds;
        }
        if Power(power).db() >= self.reading.held {
            (self.reading.held, self.held_for) = (Power(power).db(), 0.0);
        }
    }
}

/// Follows every window of a take, whatever the screen is doing.
///
/// The meters always use the default transform. A band's level doesn't depend on the transform,
/// and a window of many seconds would only make them late.
pub(crate) struct Meters {
    channel: Channel,
    rate: SampleRate,
    grid: Grid,
    powers: BandPowers,
    has_width: [bool; 3],
    next_window: i64,
    needles: Option<[Needle; 3]>,
}

impl Meters {
    /// Meters that start from the last second of `tape`.
    pub(crate) fn new(tape: &Tape, channel: Channel, crossovers: Crossovers) -> Self {
        let (rate, defaults) = (tape.format().rate, AnalysisSettings::default());
        let (transform, grid) = (defaults.transform(rate), defaults.grid(rate));
        Self {
            channel,
            rate,
            grid,
            powers: BandPowers::new(transform, rate, crossovers),
            has_width: below_nyquist(crossovers, rate),
            next_window: grid.first_from(tape.span().end - rate.frames_from_seconds(1.0)),
            needles: None,
        }
    }

    /// These meters, with a microphone's response undone.
    pub(crate) fn corrected(mut self, response: Option<&ResponseCurve>) -> Self {
        self.powers.correct(response);
        self
    }

    /// Takes in the windows that have arrived. Returns whether more are waiting.
    pub(crate) fn advance(&mut self, tape: &Tape, compute: &Compute) -> bool {
        let signal = Signal::from_tape(tape, self.channel);
        let ready = self.grid.inside(signal.span());
        let first = self.next_window.max(ready.start);
        let indices = first..ready.end.min(first + (BATCH / tape.format().channels as i64).max(1));
        if indices.is_empty() {
            return false;
        }
        let each = self.powers.each(compute, signal, self.grid.windows(indices.clone()));
        let seconds = self.rate.seconds_from_frames(self.grid.hop);
        for (index, powers) in indices.clone().zip(each) {
            match &mut self.needles {
                _ if tape.has_gap_in(self.grid.span(index)) => self.needles = None,
                Some(needles) => {
                    needles.iter_mut().zip(powers).for_each(|(needle, power)| needle.follow(power, seconds))
                }
                None => self.needles = Some(powers.map(Needle::new)),
            }
        }
        self.next_window = indices.end;
        indices.end < ready.end
    }

    pub(crate) fn readings(&self) -> BandReadings {
        [0, 1, 2]
            .map(|band| self.needles.filter(|_| self.has_width[band]).map(|needles| needles[band].reading))
    }
}

/// Still readings: the mean power of the meters' windows whose centres lie in `centres`, or else of the next one.
pub(crate) fn around(
    centres: Span,
    tape: &Tape,
    channel: Channel,
    crossovers: Crossovers,
    response: Option<&ResponseCurve>,
    compute: &Compute,
) -> BandReadings {
    let (rate, defaults) = (tape.format().rate, AnalysisSettings::default());
    let (transform, grid) = (defaults.transform(rate), defaults.grid(rate));
    let indices = grid.centred_in(centres);
    let windows = grid.windows(indices.start..indices.end.max(indices.start + 1));
    let mut powers = BandPowers::new(transform, rate, crossovers);
    powers.correct(response);
    let (mean, exists) =
        (powers.mean(compute, Signal::from_tape(tape, channel), windows), below_nyquist(crossovers, rate));
    [0, 1, 2].map(|band| mean.filter(|_| exists[band]).map(|powers| Needle::new(powers[band]).reading))
}

fn below_nyquist(crossovers: Crossovers, rate: SampleRate) -> [bool; 3] {
    let edges = crossovers.edges(rate);
    [0, 1, 2].map(|band| edges[band] < edges[band + 1])
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;
    use std::time::Instant;

    use super::*;
    use crate::tape::{Format, GapCause};
    use crate::units::Frames;

    struct Rig(Tape, Meters);

    impl Rig {
        fn new(rate: u32) -> Self {
            let tape = Tape::new(Format::float(rate, 1));
            let meters = Meters::new(&tape, Channel::Mix, Crossovers::default());
            Self(tape, meters)
        }

        /// Plays a 1 kHz sine.
        fn play(&mut self, amplitude: f64, seconds: f64) -> BandReadings {
            let rate = self.0.format().rate;
            let frames = 0..rate.frames_from_seconds(seconds).0;
            let sine = frames.map(|n| (amplitude * (TAU * 1000.0 * n as f64 / rate.hz()).sin()) as f32);
            self.0.append(&sine.collect::<Vec<_>>(), Instant::now());
            while self.1.advance(&self.0, &Compute::cpu()) {}
            self.1.readings()
        }
    }

    #[test]
    fn a_tone_reads_its_level_and_falls_at_the_fast_rate() {
        let mut rig = Rig::new(48_000);
        let mid = rig.play(0.1, 1.0)[1].unwrap();
        assert!([mid.bar, mid.digits, mid.held].iter().all(|level| (level.0 + 20.0).abs() < 0.01), "{mid:?}");
        let (early, late) = (rig.play(0.0, 0.256)[1].unwrap(), rig.play(0.0, 1.024)[1].unwrap());
        assert!(((early.bar.0 - late.bar.0) / 1.024 - 34.7).abs() < 0.1);
        assert!((late.held.0 + 20.0).abs() < 0.01);
        assert!(rig.play(0.0, 2.0)[1].unwrap().digits.is_silence());
    }

    #[test]
    fn a_burst_is_held_though_nobody_looked() {
        let mut rig = Rig::new(48_000);
        rig.0.append(&[0.0; 9600], Instant::now());
        rig.play(1.0, 0.12);
        assert!(rig.play(0.001, 1.5)[1].unwrap().held.0.abs() < 0.01);
    }

    #[test]
    fn a_gap_and_a_band_above_nyquist_have_no_reading() {
        let mut rig = Rig::new(8000);
        assert_eq!(rig.play(0.5, 1.0).map(|band| band.is_some()), [true, true, false]);
        rig.0.append_gap(Frames(800), GapCause::Stalled);
        assert_eq!(rig.play(0.0, 0.0), [None; 3]);
        assert!((rig.play(1.0, 0.2)[1].unwrap().bar.0).abs() < 0.01);
    }
}

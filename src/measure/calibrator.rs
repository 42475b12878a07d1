//! The steady tone of an acoustic calibrator.

use super::average::Average;
use super::levels::Levels;
use crate::backend::Compute;
use crate::dsp::Window;
use crate::measure::{Gauge, Measurement};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Frames, Hz, Power, Span};

/// The frequencies that calibrators give, and the fraction by which one may be off.
const NOMINAL_HZ: [f64; 2] = [250.0, 1000.0];
const TOLERANCE: f64 = 0.04;
/// Handling noise and an input's DC offset lie below this, and don't disturb the tone's level.
const RUMBLE_HZ: f64 = 100.0;
/// The bins on each side of the strongest that belong to the tone.
const LOBE: usize = 4;
/// How far everything else together must lie below the tone.
const CLEAN_DB: f64 = 20.0;
/// The span is cut into parts, whose levels must agree this closely.
const PARTS: i64 = 4;
const STEADY_DB: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tone {
    pub(crate) hz: Hz,
    pub(crate) level: Db,
}

/// Why a span can't be calibrated from.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("audio was lost while listening. Try again")]
    Lost,
    #[error("the input clips. Lower its gain, and try again")]
    Clipped,
    #[error("there is no tone near 1 kHz or 250 Hz. Switch the calibrator on, and check the channel")]
    NoTone,
    #[error("the tone is noisy or distorted. Check the calibrator's fit, or lower the input's gain")]
    Unclean,
    #[error("the tone's level moved by {0:.1} dB. Let it settle, and turn off automatic gain")]
    Unsteady(f64),
}

/// Waits for the whole of a short span, and then judges it.
pub(crate) struct Calibrator {
    channel: Channel,
    start: Frame,
}

impl Gauge for Calibrator {
    type Settings = Channel;

    fn start(&channel: &Channel, _: Format, start: Frame) -> Self {
        Self { channel, start }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Self::Result {
        None
    }
}

impl Measurement for Calibrator {
    /// `None` until the span has ended.
    type Result = Option<Result<Tone, Refusal>>;

    fn add(&mut self, _: &Compute, _: &Tape, _: Frame) {}

    fn needed_from(&self) -> Frame {
        self.start
    }

    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> Self::Result {
        Some(self.judge(compute, tape, Span::new(self.start, end)))
    }
}

impl Calibrator {
    fn judge(&self, compute: &Compute, tape: &Tape, span: Span) -> Result<Tone, Refusal> {
        if tape.has_gap_in(span) {
            return Err(Refusal::Lost);
        }
        let mut levels = Levels::new(tape.format());
        levels.add(tape, span);
        let is_used = |number| !matches!(self.channel, Channel::Index(index) if index + 1 != number);
        if levels.channels().iter().any(|level| is_used(level.channel) && level.clipped > 0) {
            return Err(Refusal::Clipped);
        }
        let length = Frames(span.length().0 / PARTS);
        let part = |index| self.tone_in(compute, tape, Span::at(span.start + length * index, length));
        let tones = (0..PARTS).map(part).collect::<Result<Vec<_>, _>>()?;
        let levels = tones.iter().map(|tone| tone.level.0);
        let spread = levels.clone().fold(f64::MIN, f64::max) - levels.fold(f64::MAX, f64::min);
        if spread > STEADY_DB {
            return Err(Refusal::Unsteady(spread));
        }
        let mean = |of: fn(&Tone) -> f64| tones.iter().map(of).sum::<f64>() / PARTS as f64;
        let power = Power(mean(|tone| tone.level.power().0));
        Ok(Tone { hz: Hz(mean(|tone| tone.hz.0)), level: power.db() })
    }

    fn tone_in(&self, compute: &Compute, tape: &Tape, span: Span) -> Result<Tone, Refusal> {
        let rate = tape.format().rate;
        let size = FftSize::near(0.2, rate, FftSize::MIN, FftSize::MAX).get();
        let average = Average::new(
            Transform::plain(size, Window::BlackmanHarris),
            Frames::of(size / 4),
            self.channel,
            span.start,
        );
        let spectrum = average.finish(compute, tape, span.end).ok_or(Refusal::Lost)?;
        let spacing = spectrum.transform.bins(rate).spacing().0;
        let bins = spectrum.powers.iter().enumerate().skip((RUMBLE_HZ / spacing) as usize);
        let (peak, _) = bins.clone().max_by(|a, b| a.1.total_cmp(b.1)).ok_or(Refusal::NoTone)?;
        let lobe = bins.clone().filter(|(bin, _)| bin.abs_diff(peak) <= LOBE);
        let power: f64 = lobe.clone().map(|(_, power)| power).sum();
        let hz = lobe.map(|(bin, power)| bin as f64 * spacing * power).sum::<f64>() / power;
        let rest = bins.map(|(_, power)| power).sum::<f64>() - power;
        if rest >= power || !NOMINAL_HZ.iter().any(|nominal| (hz / nominal - 1.0).abs() <= TOLERANCE) {
            return Err(Refusal::NoTone);
        }
        if Power(rest / power).db() > Db(-CLEAN_DB) {
            return Err(Refusal::Unclean);
        }
        Ok(Tone { hz: Hz(hz), level: Power(power / spectrum.transform.noise_bins()).db() })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;
    use std::time::Instant;

    use super::*;
    use crate::tape::GapCause;

    fn tape(sample: impl FnMut(f64) -> f64) -> Tape {
        let samples: Vec<_> =
            (0..16_000).map(|n| f64::from(n) / 8000.0).map(sample).map(|x| x as f32).collect();
        Tape::of(8000, 1, &samples)
    }

    fn judge(tape: &Tape) -> Result<Tone, Refusal> {
        Calibrator { channel: Channel::Mix, start: Frame(0) }.judge(&Compute::cpu(), tape, tape.span())
    }

    #[test]
    fn a_tone_between_bins_reads_true_through_rumble() {
        for hz in [251.2, 993.7, 1001.9] {
            let tone = judge(&tape(|t| 0.1 * (TAU * hz * t).sin() + 0.2 * (TAU * 12.0 * t).cos())).unwrap();
            assert!((tone.level.0 + 20.0).abs() < 0.001 && (tone.hz.0 - hz).abs() < 0.01, "{tone:?}");
        }
    }

    #[test]
    fn anything_but_a_clean_and_steady_tone_is_refused() {
        let (sine, mut random) = (|t: f64| (TAU * 997.0 * t).sin(), fastrand::Rng::with_seed(1));
        assert_eq!(judge(&tape(|_| 0.0)), Err(Refusal::NoTone));
        assert_eq!(judge(&tape(|_| random.f64() - 0.5)), Err(Refusal::NoTone));
        assert_eq!(judge(&tape(|t| 0.1 * sine(0.44 * t))), Err(Refusal::NoTone));
        assert_eq!(judge(&tape(|t| (1.1 * sine(t)).clamp(-1.0, 1.0))), Err(Refusal::Clipped));
        assert_eq!(judge(&tape(|t| sine(t).clamp(-0.4, 0.4))), Err(Refusal::Unclean));
        let fading = judge(&tape(|t| 0.5 * 10_f64.powf(-t / 20.0) * sine(t)));
        assert!(matches!(fading, Err(Refusal::Unsteady(db)) if (db - 1.5).abs() < 0.01), "{fading:?}");
        let broken = Tape::new(Format::float(8000, 1));
        broken.append(&[0.1; 8000], Instant::now());
        broken.append_gap(Frames(8), GapCause::Overrun);
        assert_eq!(judge(&broken), Err(Refusal::Lost));
    }
}

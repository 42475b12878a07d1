//! The measurement itself.

use super::meter::Meter;
use super::true_peak::TruePeak;
use super::{Loudness, Point};
use crate::backend::Compute;
use crate::measure::{Gauge, Measurement};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, SampleRate, Span};

/// The K-weighting's shelf lies at 1682 Hz, and its filter is unstable unless Nyquist lies above that.
const LOWEST_RATE: SampleRate = SampleRate(4000);
/// Why audio has no loudness.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unmeasurable {
    #[error("Loudness needs a sample rate of at least {LOWEST_RATE}, and this audio has {0}")]
    Rate(SampleRate),
}

/// Gaps are left out, and the audio on their two sides is joined.
pub(crate) struct LoudnessGauge {
    meters: Result<(Meter, TruePeak), Unmeasurable>,
    position: Frame,
}

impl Measurement for LoudnessGauge {
    type Result = Result<Loudness, Unmeasurable>;

    fn add(&mut self, _: &Compute, tape: &Tape, end: Frame) {
        let span = Span::new(self.position, end);
        self.position = span.end;
        let Ok((meter, peak)) = &mut self.meters else { return };
        for stretch in
            tape.stretches(span.intersect(tape.span())).into_iter().filter(|stretch| !stretch.is_empty())
        {
            meter.add(tape, stretch);
            peak.add(tape, stretch);
        }
    }

    fn needed_from(&self) -> Frame {
        self.position - self.meters.as_ref().map_or(Frames(0), |(_, peak)| peak.memory())
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Self::Result {
        self.add(compute, tape, end);
        self.read(compute, tape, end)
    }
}

impl Gauge for LoudnessGauge {
    type Settings = ();

    fn start((): &(), format: Format, start: Frame) -> Self {
        let meters = match format.rate < LOWEST_RATE {
            true => Err(Unmeasurable::Rate(format.rate)),
            false => Ok((Meter::new(format, start), TruePeak::new(format.rate))),
        };
        Self { meters, position: start }
    }

    fn read(&mut self, _: &Compute, _: &Tape, end: Frame) -> Self::Result {
        let (meter, peak) = self.meters.as_ref().map_err(|reason| *reason)?;
        let loudness = Loudness { true_peak: peak.level(), ..meter.read() };
        let is_in_gap = peak.end() != Some(end);
        Ok(match is_in_gap {
            true => Loudness { present: Point::default(), present_correlation: None, ..loudness },
            false => loudness,
        })
    }
}

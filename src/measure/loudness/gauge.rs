//! The measurement itself.

use ebur128::{EbuR128, Mode};

use super::meter::Meter;
use super::{Loudness, Point};
use crate::backend::Compute;
use crate::measure::average::stretches;
use crate::measure::{Gauge, Measurement};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Frames, SampleRate, Span};

/// The K-weighting's shelf lies at 1682 Hz, and its filter is unstable unless Nyquist lies above that.
const LOWEST_RATE: SampleRate = SampleRate(4000);
/// The frames that the true peak's interpolator remembers.
const INTERPOLATOR_FRAMES: usize = 24;

/// Why audio has no loudness.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unmeasurable {
    #[error("Loudness needs a sample rate of at least {LOWEST_RATE}, and this audio has {0}")]
    Rate(SampleRate),
    #[error("The loudness meter failed: {0}")]
    Meter(#[from] ebur128::Error),
}

/// Gaps are left out, and the audio on their two sides is joined.
pub(crate) struct LoudnessGauge {
    meters: Result<(Meter, TruePeak), Unmeasurable>,
    position: Frame,
}

struct TruePeak {
    meter: EbuR128,
    /// Where the audio so far ends.
    end: Option<Frame>,
}

impl TruePeak {
    fn add(&mut self, span: Span, planes: &[&[f32]]) -> Result<(), ebur128::Error> {
        if self.end.replace(span.end).is_none_or(|end| end == span.start) {
            return self.meter.add_frames_planar_f32(planes);
        }
        // The step where two sides of a gap meet would ring, and read as a peak that the audio never had.
        let (joint, rest): (Vec<_>, Vec<_>) =
            planes.iter().map(|plane| plane.split_at(INTERPOLATOR_FRAMES.min(plane.len()))).unzip();
        self.meter.seed_frames_planar_f32(&joint)?;
        self.meter.add_frames_planar_f32(&rest)
    }

    fn level(&self) -> Option<Db> {
        let peaks = (0..self.meter.channels()).filter_map(|channel| self.meter.true_peak(channel).ok());
        self.end.map(|_| Db::from_amplitude(peaks.fold(0.0, f64::max)))
    }
}

impl Measurement for LoudnessGauge {
    type Result = Result<Loudness, Unmeasurable>;

    fn add(&mut self, _: &mut Compute, tape: &Tape, end: Frame) {
        let span = Span::new(self.position, end);
        self.position = span.end;
        let Ok((meter, peak)) = &mut self.meters else { return };
        let heard = stretches(tape, span);
        // The two take about as long as each other.
        let outcomes = rayon::join(
            || feed(tape, &heard, |span, planes| meter.add(span.start, planes)),
            || feed(tape, &heard, |span, planes| peak.add(span, planes)),
        );
        if let Err(error) = outcomes.0.and(outcomes.1) {
            self.meters = Err(error.into());
        }
    }

    fn needed_from(&self) -> Frame {
        self.position
    }

    fn finish(mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> Self::Result {
        self.add(compute, tape, end);
        self.read(compute, tape, end)
    }
}

impl Gauge for LoudnessGauge {
    type Settings = ();

    fn start((): &(), format: Format, start: Frame) -> Self {
        let meters = || {
            if format.rate < LOWEST_RATE {
                return Err(Unmeasurable::Rate(format.rate));
            }
            let meter = EbuR128::new(format.channels as u32, format.rate.0, Mode::TRUE_PEAK)?;
            Ok((Meter::new(format, start)?, TruePeak { meter, end: None }))
        };
        Self { meters: meters(), position: start }
    }

    fn read(&mut self, _: &mut Compute, _: &Tape, end: Frame) -> Self::Result {
        let (meter, peak) = self.meters.as_ref().map_err(|reason| *reason)?;
        let loudness = Loudness { true_peak: peak.level(), ..meter.read() };
        let is_in_gap = peak.end != Some(end);
        Ok(match is_in_gap {
            true => Loudness { present: Point::default(), present_correlation: None, ..loudness },
            false => loudness,
        })
    }
}

/// Gives `add` each stored piece of `stretches`, channel by channel, until it fails.
fn feed(
    tape: &Tape,
    stretches: &[Span],
    mut add: impl FnMut(Span, &[&[f32]]) -> Result<(), ebur128::Error>,
) -> Result<(), ebur128::Error> {
    let mut outcome = Ok(());
    for &stretch in stretches {
        tape.visit(stretch, |start, planes| {
            let span = Span::at(start, Frames::of(planes.frame_count()));
            outcome = outcome.and_then(|()| add(span, &planes.iter().collect::<Vec<_>>()));
        });
    }
    outcome
}

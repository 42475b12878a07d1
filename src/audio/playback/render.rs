//! Turns a span of tape into frames at an output's rate.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use crate::dsp::{BandPass, Interpolator};
use crate::invalid::Invalid;
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};

const SLOWING: f64 = 10.0;
/// How long each end of a pass fades, in seconds.
const FADE: f64 = 0.005;

/// Left and right.
pub(super) type Stereo = [f32; 2];

/// Where on the tape each output frame lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    span: Span,
    /// The output's rate.
    pub(super) rate: SampleRate,
    /// Tape frames per output frame.
    step: f64,
    /// The output frames in one pass through the span.
    pass: u64,
    is_looped: bool,
}

impl Course {
    /// How many output frames there are, unless they loop.
    pub(super) fn end(self) -> Option<u64> {
        (!self.is_looped).then_some(self.pass)
    }

    /// The tape frame that follows `count` output frames.
    pub(super) fn frame_after(self, count: u64) -> Frame {
        if self.end() == Some(count) { self.span.end } else { self.place(count).0 }
    }

    /// The tape frame at or before output frame `index`, and the fraction of a frame beyond it.
    fn place(self, index: u64) -> (Frame, f64) {
        let offset = (index % self.pass) as f64 * self.step;
        (self.span.start + Frames(offset as i64), offset.fract())
    }

    fn gain(self, index: u64) -> f32 {
        let within = index % self.pass;
        let from_end = within.min(self.pass - 1 - within) as f64;
        let fade = (FADE * self.rate.hz()).min(self.pass as f64 / 4.0);
        if from_end < fade { (FRAC_PI_2 * from_end / fade).sin().powi(2) as f32 } else { 1.0 }
    }
}

/// Filters, resamples and fades. One filter both limits the band and keeps out what would alias.
///
/// The filter reads past the span's ends and the fades come last, so sound outside the band can't click.
pub(super) struct Renderer {
    tape: Arc<Tape>,
    course: Course,
    /// One for both ears, or one for each.
    voices: Vec<(Channel, BandPass)>,
    interpolator: Interpolator,
    rendered: u64,
}

impl Renderer {
    pub(super) fn new(tape: Arc<Tape>, listening: &Listening, rate: SampleRate) -> Result<Self, Invalid> {
        let (format, span) = (tape.format(), listening.span);
        if span.is_empty() {
            return Err(Invalid("there is no audio to play there".to_owned()));
        }
        let step = format.rate.hz() / rate.hz() / if listening.is_slowed { SLOWING } else { 1.0 };
        let pass = (span.length().0 as f64 / step).ceil() as u64;
        let course = Course { span, rate, step, pass, is_looped: listening.is_looped };

        let filter = BandPass::new(playable_band(listening, format.rate, step)?);
        let channels = match listening.channel {
            Some(channel) => {
                channel.check(format.channels)?;
                vec![channel]
            }
            None => (0..format.channels.min(2)).map(Channel::Index).collect(),
        };
        let voices = channels.into_iter().map(|channel| (channel, filter.clone())).collect();
        Ok(Self { tape, course, voices, interpolator: Interpolator::new(), rendered: 0 })
    }

    pub(super) fn course(&self) -> Course {
        self.course
    }
}

impl Iterator for Renderer {
    type Item = Stereo;

    fn next(&mut self) -> Option<Stereo> {
        if self.course.end() == Some(self.rendered) {
            return None;
        }
        let ((frame, fraction), gain) = (self.course.place(self.rendered), self.course.gain(self.rendered));
        self.rendered += 1;
        let mut stereo = [0.0; 2];
        for (ear, (channel, filter)) in self.voices.iter_mut().enumerate() {
            let read = |start, out: &mut [f32]| Signal::from_tape(&self.tape, *channel).read(start, out);
            let value =
                self.interpolator.value(filter.filtered(Interpolator::support(frame), read), fraction);
            stereo[ear..].fill(if value.is_finite() { (gain * value).clamp(-1.0, 1.0) } else { 0.0 });
        }
        Some(stereo)
    }
}

/// The part of the wanted band that the output can carry, in cycles per tape frame.
fn playable_band(listening: &Listening, tape_rate: SampleRate, step: f64) -> Result<[f64; 2], Invalid> {
    let top = Interpolator::BANDWIDTH / step.max(1.0);
    let [a, b] = listening.band.map_or([0.0, top], |band| band.map(|hz| hz.0.max(0.0) / tape_rate.hz()));
    let (low, high) = (a.min(b), a.max(b).min(top));
    if low < high {
        return Ok([low, high]);
    }
    if low < top {
        return Err(Invalid("the band to play has no width".to_owned()));
    }
    let advice = if step > 1.0 && !listening.is_slowed { "; slow it down to hear more" } else { "" };
    Err(Invalid(format!("nothing above {} can be played{advice}", Hz((top * tape_rate.hz()).round()))))
}

/// What to play, and how.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listening {
    pub(crate) span: Span,
    /// `None` is the first two channels, as stereo.
    pub(crate) channel: Option<Channel>,
    /// The lowest and highest frequency to keep, as they are on the tape.
    pub(crate) band: Option<[Hz; 2]>,
    pub(crate) is_looped: bool,
    /// Ten times as slow and as low, which makes ultrasound audible.
    pub(crate) is_slowed: bool,
    /// An id from the catalog of outputs. `None` is the default output.
    pub(crate) output: Option<String>,
}

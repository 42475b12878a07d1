//! What each pixel of a waveform shows.

use std::sync::Arc;

use super::TimeAxis;
use crate::settings::Channel;
use crate::tape::{Envelope, Signal, Tape, TapeId};
use crate::units::{Frame, Frames, Span};

/// With fewer frames to a pixel than this, the samples themselves are drawn.
const FRAMES_FOR_ENVELOPE: f64 = 2.0;

/// One channel's samples in one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WavePixel {
    pub(crate) low: f32,
    pub(crate) high: f32,
    pub(crate) rms: f32,
    pub(crate) is_clipped: bool,
}

impl WavePixel {
    /// The outline of both, with the greater RMS value.
    pub(crate) fn joined(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            rms: self.rms.max(other.rms),
            is_clipped: self.is_clipped || other.is_clipped,
        }
    }

    pub(crate) fn peak(self) -> f32 {
        self.high.max(-self.low)
    }
}

/// Every channel of a stretch of a take.
#[derive(Clone, Debug)]
pub(crate) struct Waveform {
    pub(crate) tape: TapeId,
    /// In a close view it has a pixel for each frame.
    pub(crate) time: TimeAxis,
    /// What the tape held at the time.
    pub(crate) audio: Span,
    /// Whether some of it is missing or remembered, because its samples have yet to be read.
    pub(crate) is_draft: bool,
    channels: usize,
    /// Each pixel's channels in turn.
    pixels: Arc<[Option<WavePixel>]>,
}

impl Waveform {
    /// The waveform along `time`. What an `earlier` one has of the same pixels is not read again.
    pub(crate) fn of(tape: &Tape, time: TimeAxis, is_draft: bool, earlier: Option<&Self>) -> Self {
        let (format, audio) = (tape.format(), tape.span());
        let time = if time.frames_per_pixel < FRAMES_FOR_ENVELOPE { frame_by_frame(time) } else { time };
        let earlier = earlier.filter(|old| {
            !old.is_draft && (old.tape, old.time.frames_per_pixel) == (tape.id(), time.frames_per_pixel)
        });
        // Borders move by less than a pixel, to where the summaries have theirs. Every frame still lies in one pixel.
        let step = Tape::summary_step(time.frames_per_pixel).0;
        let border = |pixel| Frame((time.edge(pixel) / step as f64).round() as i64 * step);
        let mut envelopes = vec![Envelope::EMPTY; format.channels];
        let mut pixels = Vec::with_capacity(time.width * format.channels);
        for pixel in time.pixels() {
            let span = Span::new(border(pixel), border(pixel + 1));
            let known = earlier.filter(|old| old.audio.covers(span) && audio.covers(span));
            if let Some(known) = known.and_then(|old| old.channels_at(pixel)) {
                pixels.extend_from_slice(known);
                continue;
            }
            let heard = tape.heard_in(span.intersect(audio));
            tape.envelopes(span.intersect(audio), is_draft, &mut envelopes);
            pixels.extend(envelopes.iter().map(|envelope| {
                (heard > Frames(0) && !envelope.is_empty()).then(|| WavePixel {
                    low: envelope.low,
                    high: envelope.high,
                    rms: (envelope.squares / heard.0 as f32).sqrt(),
                    is_clipped: envelope.low <= format.encoding.floor()
                        || envelope.high >= format.encoding.ceiling(),
                })
            }));
        }
        Self { tape: tape.id(), time, audio, is_draft, channels: format.channels, pixels: pixels.into() }
    }

    pub(crate) fn channels(&self) -> usize {
        self.channels
    }

    /// Whether each pixel is one sample.
    pub(crate) fn has_samples(&self) -> bool {
        self.time.frames_per_pixel < FRAMES_FOR_ENVELOPE
    }

    fn channels_at(&self, pixel: i64) -> Option<&[Option<WavePixel>]> {
        let index = usize::try_from(pixel - self.time.first_pixel).ok()?;
        self.pixels.get(index * self.channels..(index + 1) * self.channels)
    }

    /// What one channel has in a pixel or, with no channel, what all have together.
    pub(crate) fn at(&self, pixel: i64, channel: Option<usize>) -> Option<WavePixel> {
        let channels = self.channels_at(pixel)?;
        match channel {
            Some(index) => *channels.get(index)?,
            None => channels.iter().flatten().copied().reduce(WavePixel::joined),
        }
    }
}

fn frame_by_frame(time: TimeAxis) -> TimeAxis {
    let [first, last] = [0.0, 1.0].map(|side| time.frame_from_position(side).floor() as i64);
    TimeAxis { frames_per_pixel: 1.0, first_pixel: first - 1, width: (last - first + 3) as usize }
}

/// The last moment before `until` at which the signal rose through its mean, straight after one of its deepest troughs.
///
/// A repeating wave has few such troughs in a period, however often it crosses its mean, and so it stands still.
pub(crate) fn trigger(tape: &Tape, channel: Channel, until: Frame) -> Option<f64> {
    const SEARCHED_SECONDS: f64 = 0.12;
    const TROUGH_DEPTH: f32 = 0.85;
    let searched = tape.format().rate.frames_from_seconds(SEARCHED_SECONDS);
    let span = Span::new(until - searched, until).intersect(tape.span());
    let read = |signal: Signal<'_>| signal.borrow(span, &mut Vec::new()).to_vec();
    let energy = |samples: &Vec<f32>| samples.iter().map(|sample| sample * sample).sum::<f32>();
    let channels = Signal::from_tape(tape, channel).parts().into_iter().map(read);
    // The first of two alike channels stays the trigger.
    let samples =
        channels.reduce(|best, next| if energy(&next) > 2.0 * energy(&best) { next } else { best })?;
    let mean = samples.iter().sum::<f32>() / samples.len() as f32;
    let trough = mean - TROUGH_DEPTH * (mean - samples.iter().copied().fold(mean, f32::min));
    let (mut is_armed, mut found) = (false, None);
    for (frame, &[before, after]) in (span.start.0..).zip(samples.array_windows()) {
        is_armed |= before < trough;
        if is_armed && before < mean && after >= mean {
            is_armed = false;
            found = Some(frame as f64 + f64::from((mean - before) / (after - before)));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;
    use std::time::Instant;

    use super::*;
    use crate::dsp::test_signals::sine;
    use crate::tape::Format;

    fn tape_of(samples: &[f32]) -> Tape {
        let tape = Tape::new(Format::float(48_000, 1)).with_summaries();
        tape.append(samples, Instant::now());
        tape
    }

    #[test]
    fn a_click_of_one_sample_is_in_one_pixel_at_every_zoom() {
        let mut samples = vec![0.0; 1_000_000];
        for click in [0, 65_535, 65_536, 500_001, 999_999] {
            samples[click] = -1.0;
            let tape = tape_of(&samples);
            samples[click] = 0.0;
            for length in (0..46).map(|step| 20.0 * 1.43_f64.powi(step)) {
                let time = TimeAxis::ending_at(click as f64 + 0.4 * length, length, 301);
                let waveform = Waveform::of(&tape, time, false, None);
                let is_click =
                    |&pixel: &i64| waveform.at(pixel, None).is_some_and(|at| at.low == -1.0 && at.is_clipped);
                let [pixel] = waveform.time.pixels().filter(is_click).collect::<Vec<_>>()[..] else {
                    panic!("the click at {click} doesn't show once in {length} frames");
                };
                assert!((pixel as f64 + 0.5 - click as f64 / waveform.time.frames_per_pixel).abs() <= 1.0);
            }
        }
    }

    #[test]
    fn a_growing_take_has_the_waveform_of_the_finished_one() {
        let samples = sine(1000.0, 0.5, 96_000);
        let (tape, time) = (tape_of(&[]), TimeAxis::ending_at(96_000.0, 96_000.0, 200));
        let grown = samples.chunks(7001).fold(None, |earlier, block| {
            tape.append(block, Instant::now());
            Some(Waveform::of(&tape, time, false, earlier.as_ref()))
        });
        let grown = grown.unwrap();
        assert_eq!(grown.pixels, Waveform::of(&tape, time, false, None).pixels);
        assert!((grown.at(50, Some(0)).unwrap().rms - 0.5 / 2_f32.sqrt()).abs() < 1e-5);
    }

    #[test]
    fn a_wave_with_several_crossings_in_a_period_triggers_at_one_phase() {
        let period = 48_000.0 / 110.3;
        let wave = |n: i32| {
            ((TAU * f64::from(n) / period).sin() + 1.2 * (3.0 * TAU * f64::from(n) / period + 1.0).sin())
                as f32
        };
        let tape = tape_of(&(0..48_000).map(wave).collect::<Vec<_>>());
        let phase = |until| trigger(&tape, Channel::Loudest, Frame(until)).unwrap() % period;
        assert!((10_000..48_000).step_by(777).all(|until| (phase(until) - phase(9000)).abs() < 1.0));
        assert_eq!(trigger(&tape_of(&[0.25; 9000]), Channel::Mix, Frame(9000)), None);
    }
}

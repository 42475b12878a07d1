//! Every ring of feedback, with when it began and ended.

use super::feedback::{Listener, prominent};
use super::lobe::Lobe;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Pool, Window, Windows};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
/// The most windows in a job.
const RUN: usize = 256;

/// The seconds for which a ring may pause and still be the same.
const PAUSE: f64 = 0.5;

pub(crate) struct RingLog {
    transform: Transform,
    channel: Channel,
    listener: Listener,
    /// The start of the next window.
    next: Frame,
    pub(crate) rings: Vec<(Span, [Hz; 2])>,
}

impl RingLog {
    pub(crate) fn new(rate: SampleRate, channel: Channel) -> Self {
        let transform = Transform::plain(FftSize::default_for(rate).get(), Window::Hann);
        let seconds = transform.size as f64 / rate.hz();
        let listener = Listener::new(transform.bins(rate).spacing(), seconds, seconds, Some(PAUSE));
        Self { transform, channel, listener, next: Frame(0), rings: Vec::new() }
    }

    /// Goes on to the end of `audio`, which has no gap.
    pub(crate) fn advance(&mut self, compute: &Compute, tape: &Tape, audio: Span) {
        let (size, rate, lobe) =
            (Frames::of(self.transform.size), tape.format().rate, Lobe::new(self.transform));
        if self.next < audio.start {
            self.next = audio.start;
            self.listener.interrupt();
        }
        let (mut values, mut powers, spacing) =
            (Values::default(), Vec::new(), self.transform.bins(rate).spacing().0);
        while let columns @ 1.. = ((audio.end - self.next).0 / size.0 - 1).clamp(0, RUN as i64 / 4) {
            let windows = Windows { start: self.next, hop: Frames(size.0 / 4), count: 4 * columns as usize };
            compute.run(
                &Job::new(self.transform, Signal::from_tape(tape, self.channel), windows)
                    .pooled(4, Pool::Mean),
                &mut values,
            );
            for column in 0..columns as usize {
                self.next += size;
                values.copy_column(column, &mut powers);
                self.listener.add(
                    &prominent(&powers, &lobe),
                    &lobe,
                    rate.seconds_from_frames(self.next - Frame(0)),
                );
                for ring in self.listener.rings.iter().filter(|ring| ring.is_ringing) {
                    let is_same = |(span, [low, high]): &&mut (Span, [Hz; 2])| {
                        (*low..*high).contains(&ring.hz)
                            && span.end + rate.frames_from_seconds(PAUSE) > self.next
                    };
                    // It is known for a ring once it has grown by about this much.
                    let grown = rate.frames_from_seconds(10.0 / ring.growth).max(size * 4);
                    match self.rings.iter_mut().rev().take(8).find(is_same) {
                        Some((span, _)) => span.end = self.next,
                        None => self.rings.push((
                            Span::new(self.next - grown, self.next).intersect(audio),
                            [-3.0, 3.0].map(|bins| Hz((ring.hz.0 + bins * spacing).max(0.0))),
                        )),
                    }
                }
            }
        }
    }
}

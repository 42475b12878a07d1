//! Capture from a real, private sound server, through to the tape.

mod alsa;
mod clock;
mod faults;
mod listing;
mod samples;
#[path = "../../../../tests/support/sound_server.rs"]
pub(crate) mod sound_server;

use std::sync::Arc;
use std::time::Instant;

use self::sound_server::{
    Card, Kind, SoundServer, for_each_server, wait_until, with_server, with_sound_server,
};
use super::open;
use crate::audio::host::{FormatRequest, list};
use crate::audio::{Feed, Retention, Status};
use crate::settings::Channel;
use crate::tape::{Format, GapCause, History, Signal, Tape};
use crate::units::{Frames, Span};

/// Samples that count up from one step of 24 bits, so that each is unique and none is zero.
fn counting(samples: usize) -> Vec<f32> {
    (1..=samples).map(|count| count as f32 / (1 << 23) as f32).collect()
}

/// An input that is being recorded.
pub(in crate::audio) struct Capture {
    feed: Feed,
    tape: Arc<Tape>,
}

impl Capture {
    pub(in crate::audio) fn start(input: &str) -> Self {
        Self::start_as(input, FormatRequest::default())
    }

    fn start_as(input: &str, request: FormatRequest) -> Self {
        let choice = input.parse().unwrap();
        let feed = Feed::spawn(
            move || open(&choice, request),
            Retention::History(History::new(Default::default())),
            || {},
        );
        wait_until("the input opens", || feed.status() != Status::Opening);
        assert_eq!(feed.status(), Status::Running);
        Self { tape: feed.new_takes().remove(0), feed }
    }

    /// The whole tape, interleaved, with zeros in its gaps.
    pub(in crate::audio) fn samples(&self) -> Vec<f32> {
        let mut samples = Vec::new();
        self.tape.visit(self.tape.span(), |first, planes| {
            samples.resize(first.0 as usize * self.tape.format().channels, 0.0);
            samples.extend((0..planes.frame_count()).flat_map(|n| planes.iter().map(move |plane| plane[n])));
        });
        samples
    }

    /// The first channel's last sample, and when it arrived.
    pub(in crate::audio) fn newest(&self) -> (f32, Instant) {
        let ((end, arrived), mut sample) = (self.tape.latest(), [0.0]);
        Signal::from_tape(&self.tape, Channel::Index(0)).read(end - Frames(1), &mut sample);
        (sample[0], arrived)
    }

    /// Waits for the end of `signal`, and checks that all of it is on the tape, in one piece.
    fn assert_receives(&self, signal: &[f32]) {
        let mut end = None;
        wait_until("the signal ends", || {
            self.wait_for_seconds(0.1);
            end = self.samples().iter().rposition(|sample| Some(sample) == signal.last());
            end.is_some()
        });
        let received = &self.samples()[..=end.unwrap()];
        assert!(received.len().is_multiple_of(self.tape.format().channels), "the last channel is elsewhere");
        assert!(received.ends_with(signal), "the tape differs from the signal");
    }

    /// Waits until the tape is this much longer, in frames or in gaps.
    pub(in crate::audio) fn wait_for_seconds(&self, seconds: f64) {
        let end = self.tape.span().end + self.tape.format().rate.frames_from_seconds(seconds);
        wait_until("the tape grows", || self.tape.span().end >= end);
    }

    fn wait_for_reason(&self, reason: &str) {
        wait_until(reason, || self.feed.status() == Status::Waiting(reason.to_owned()));
    }

    /// Checks that the same take goes on, with what `sink` plays.
    fn assert_resumes(&self, server: &mut SoundServer, sink: &Card) {
        wait_until("the input resumes", || self.feed.status() == Status::Running);
        server.play(sink, &counting(9600));
        self.assert_receives(&counting(9600));
        assert!(self.feed.new_takes().is_empty());
    }

    fn gap_causes(&self) -> Vec<GapCause> {
        self.tape.gaps().iter().map(|gap| gap.cause).collect()
    }
}

//! The points of one channel that have been measured. The window, pictures and tables all get their pitch here.

use std::collections::HashMap;
use std::ops::Range;

use super::tracker::Tracker;
use super::{Contour, Pitch};
use crate::backend::Compute;
use crate::dsp::{Grid, Windows};
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, SampleRate, Span};

pub(crate) struct PitchTrack {
    tracker: Tracker,
    channel: Channel,
    /// By their centres.
    points: HashMap<Frame, Option<Pitch>>,
}

impl PitchTrack {
    pub(crate) fn new(rate: SampleRate, channel: Channel) -> Self {
        Self { tracker: Tracker::new(rate), channel, points: HashMap::new() }
    }

    /// The grid with about a point for each pixel, or the finest. Its points are among those of every finer one.
    pub(crate) fn grid(&self, frames_per_pixel: f64) -> Grid {
        self.tracker.grid_for(frames_per_pixel)
    }

    /// Measures up to `most` of the `points` that aren't known yet, the newest first. Returns how many.
    pub(crate) fn measure(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        audio: Span,
        points: Windows,
        most: usize,
    ) -> usize {
        let (signal, half) =
            (Signal::from_tape(tape, self.channel).within(audio), Frames(self.tracker.grid().size.0 / 2));
        let centre = |index: usize| points.start + points.hop * index as i64 + half;
        let (mut end, mut measured) = (points.count, 0);
        loop {
            let is_known = |index: &usize| self.points.contains_key(&centre(*index));
            let mut run = (0..end)
                .rev()
                .skip_while(is_known)
                .take_while(|index| !is_known(index))
                .take(most - measured);
            let Some(last) = run.next() else { return measured };
            end = run.last().unwrap_or(last);
            let pitches = self.tracker.track(compute, tape, signal, points.part(end..last + 1));
            measured += pitches.len();
            self.points.extend((end..).map(centre).zip(pitches));
        }
    }

    pub(crate) fn at(&self, centre: Frame) -> Option<Pitch> {
        *self.points.get(&centre)?
    }

    pub(crate) fn contour(&self, grid: Grid, indices: Range<i64>) -> Contour {
        let point = |frame| Some((frame, self.at(frame)?.hz));
        Contour { hop: grid.hop, points: indices.map(|index| grid.centre(index)).filter_map(point).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.points.len()
    }

    /// Forgets every point but those of `grid` that lie in `span`.
    pub(crate) fn keep_only(&mut self, grid: Grid, span: Span) {
        self.points.retain(|frame, _| frame.0 % grid.hop.0 == 0 && (span.start..span.end).contains(frame));
    }
}

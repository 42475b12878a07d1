//! The pitch of what is in view, worked out in short slices and remembered.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::dsp::Grid;
use crate::engine::request::{FrameRequest, Moment, PitchRequest};
use crate::engine::snapshot::{PitchReading, Snapshot};
use crate::engine::takes::Takes;
use crate::measure::pitch::PitchTrack;
use crate::plot::TimeAxis;
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Span};

/// The frames that one step's points may depend on, counted point by point. They take a few milliseconds.
const SLICE: usize = 1 << 17;
/// The most points to remember for one lane. Beyond this, those out of view are forgotten.
const REMEMBERED: usize = 1 << 15;
/// The readout of the present moves on every this many points, so that its digits can be read.
const READOUT_STRIDE: i64 = 5;

#[derive(Default)]
pub(super) struct PitchTask(Vec<TakePitch>);

impl Task for PitchTask {
    fn follow(&mut self, request: &FrameRequest) {
        let mut earlier = std::mem::take(&mut self.0);
        for wanted in &request.pitch {
            let known = earlier.extract_if(.., |take| take.request.tape == wanted.tape).next();
            let mut take = known.unwrap_or_else(|| TakePitch::new(wanted));
            take.request.clone_from(wanted);
            take.lanes.retain(|channel, _| wanted.lanes.contains(channel));
            take.reading.contours.retain(|channel, _| wanted.lanes.contains(channel));
            self.0.push(take);
        }
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, _: Duration) -> bool {
        self.0
            .iter_mut()
            .any(|take| takes.tape(take.request.tape).is_some_and(|tape| take.step(tape, compute)))
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.pitch = self.0.iter().map(|take| take.reading.clone()).collect();
    }

    fn forget(&mut self) {
        self.0.iter_mut().for_each(|take| *take = TakePitch::new(&take.request));
    }
}

struct TakePitch {
    request: PitchRequest,
    reading: PitchReading,
    lanes: HashMap<Channel, PitchTrack>,
}

impl TakePitch {
    fn new(request: &PitchRequest) -> Self {
        let reading = PitchReading { tape: request.tape, ..PitchReading::default() };
        Self { request: request.clone(), reading, lanes: HashMap::new() }
    }

    /// Serves the readout, then a slice of the first unfinished line.
    fn step(&mut self, tape: &Tape, compute: &Compute) -> bool {
        let request = &self.request;
        self.reading.readout = None;
        let new_track = |channel| PitchTrack::new(tape.format().rate, channel);

        if let Some((channel, moment)) = request.readout {
            let track = self.lanes.entry(channel).or_insert_with(|| new_track(channel));
            let grid = track.grid(0.0);
            self.reading.readout = moment.index(grid, tape).and_then(|index| {
                track.measure(compute, tape, tape.span(), grid.windows(index..index + 1), 1);
                track.at(grid.centre(index))
            });
        }
        request.lanes.iter().any(|&channel| {
            let track = self.lanes.entry(channel).or_insert_with(|| new_track(channel));
            let grid = track.grid(request.time.frames_per_pixel);
            let (indices, most) = (in_view(grid, request.time, tape), (SLICE / grid.size.count()).max(1));
            let measured = track.measure(compute, tape, tape.span(), grid.windows(indices.clone()), most);
            if track.count() > REMEMBERED {
                track.keep_only(grid, Span::new(grid.centre(indices.start), grid.centre(indices.end)));
            }
            self.reading.contours.insert(channel, Arc::new(track.contour(grid, indices)));
            measured == most
        })
    }
}

impl Moment {
    /// The number of its point, once that can be measured.
    fn index(self, grid: Grid, tape: &Tape) -> Option<i64> {
        let ready = ready(grid, tape);
        let index = match self {
            Self::Present => (ready.end - 1) / READOUT_STRIDE * READOUT_STRIDE,
            Self::At(frame) => (frame.0 + grid.hop.0 / 2) / grid.hop.0,
        };
        ready.contains(&index).then_some(index)
    }
}

/// The points that later audio can't change.
fn ready(grid: Grid, tape: &Tape) -> Range<i64> {
    let (is_finished, audio) = (tape.is_finished(), tape.span());
    let with_lead_in = Span::new(audio.start - grid.size, audio.end);
    let end = if is_finished { grid.centred_in(audio).end } else { grid.inside(with_lead_in).end };
    grid.first_from(audio.start)..end
}

/// The points that are ready along `time`, and one beyond each edge.
fn in_view(grid: Grid, time: TimeAxis, tape: &Tape) -> Range<i64> {
    let [left, right] = [0.0, 1.0].map(|side| Frame(time.frame_from_position(side) as i64));
    let (shown, ready) = (grid.centred_in(Span::new(left - grid.hop, right + grid.hop)), ready(grid, tape));
    shown.start.max(ready.start)..shown.end.min(ready.end)
}

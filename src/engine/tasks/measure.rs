//! Takes a gauge through its audio, a short slice at a time.

use std::any::Any;
use std::time::{Duration, Instant};

use super::measure_request::{AnyGauge, Priority};
use super::task::Task;
use super::{MeasureRequest, Reading};
use crate::backend::Compute;
use crate::engine::request::FrameRequest;
use crate::engine::snapshot::Snapshot;
use crate::engine::takes::Takes;
use crate::tape::{Hold, Tape};
use crate::units::{Frame, Frames, Span};

/// The least and the most frames in a slice.
const SLICE_FRAMES: [f64; 2] = [1024.0, 1_048_576.0];
/// The frames a second that a gauge is taken to manage, until it has shown its own pace.
const FIRST_PACE: f64 = 1e6;
/// The seconds before the playhead at which a measurement that follows it begins.
const PLAYHEAD_LEAD_IN: f64 = 2.0;
/// The seconds of live audio from one reading to the next.
const LIVE_INTERVAL: f64 = 0.035;
/// The time from one reading to the next while there is audio to catch up with.
const CATCHING_UP_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct MeasureTask {
    pub(super) request: MeasureRequest,
    run: Option<GaugeRun>,
    /// Where the finished measurement ends.
    finished_at: Option<Frame>,
    /// What the tape had lost when the run began.
    lost_from: Option<Frame>,
    playhead: Option<Frame>,
    reading: Reading<dyn Any + Send + Sync>,
}

struct GaugeRun {
    gauge: Box<dyn AnyGauge>,
    hold: Hold,
    start: Frame,
    position: Frame,
    /// In frames a second.
    pace: f64,
    /// The position and the time of the last reading.
    read: Option<(Frame, Instant)>,
    /// Whether a reading is due. It has a turn of its own, since it may take as long as a slice.
    is_due: bool,
}

impl MeasureTask {
    pub(super) fn new(request: MeasureRequest) -> Self {
        Self {
            request,
            run: None,
            finished_at: None,
            lost_from: None,
            playhead: None,
            reading: Reading::default(),
        }
    }
}

impl Task for MeasureTask {
    fn priority(&self) -> Priority {
        self.request.priority
    }

    fn follows_input(&self, takes: &Takes) -> bool {
        let MeasureRequest { tape, until, follows_playhead, .. } = self.request;
        until.is_none() && !follows_playhead && takes.live().is_some_and(|live| live.tape.id() == tape)
    }

    /// Another request is another task, so only the playhead can change.
    fn follow(&mut self, request: &FrameRequest) {
        self.playhead = request.playhead.filter(|_| self.request.follows_playhead);
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, time: Duration) -> bool {
        let request = &self.request;
        let Some(tape) = takes.tape(request.tape) else { return false };
        // A gauge can't take back the audio that it has counted.
        if std::mem::replace(&mut self.lost_from, tape.lost_from()) != self.lost_from {
            (self.run, self.finished_at) = (None, None);
        }
        // A timeline may grow after it was finished.
        let last = request.until.map_or(tape.span().end, |until| until.min(tape.span().end));
        if self.finished_at.is_some_and(|end| end >= last) {
            return false;
        }
        let has_ended = tape.is_finished() && self.playhead.is_none();
        let mut audio = tape.span();
        let mut from = request.from;
        if let Some(playhead) = self.playhead {
            let lead_in = tape.format().rate.frames_from_seconds(PLAYHEAD_LEAD_IN);
            audio.end = playhead.clamp(audio.start, audio.end);
            from = playhead - lead_in;
            // It has jumped, or a loop has begun again.
            self.run.take_if(|run| audio.end < run.position || run.position + lead_in < from);
        }
        // Audio that has been cleared away would read as silence.
        self.run.take_if(|run| run.hold.start() < audio.start);
        let run = self.run.get_or_insert_with(|| {
            let start = from.max(audio.start);
            GaugeRun {
                gauge: request.start(tape.format(), start),
                hold: tape.hold(start),
                start,
                position: start,
                pace: FIRST_PACE,
                read: None,
                is_due: false,
            }
        });
        let end = request.until.map_or(audio.end, |until| until.min(audio.end)).max(run.start);
        if self.playhead.is_some() && end == run.start {
            self.reading = Reading::default();
            return false;
        }
        let is_whole = has_ended || request.until.is_some_and(|until| until <= audio.end);
        let interval = tape.format().rate.frames_from_seconds(LIVE_INTERVAL).max(Frames(1));

        if is_whole && run.position == end {
            self.finished_at = Some(end);
            self.reading = Reading {
                result: self.run.take().map(|run| run.gauge.into_result(compute, tape, end)),
                progress: None,
            };
            return false;
        }
        if std::mem::take(&mut run.is_due) {
            self.reading.result = Some(run.gauge.result_so_far(compute, tape, run.position));
            run.read = Some((run.position, Instant::now()));
            return run.position < end;
        }
        let has_caught_up =
            run.read.is_none_or(|(read, _)| read == run.position) && self.reading.progress.is_none();
        if !is_whole && has_caught_up && end < run.position + interval {
            return false;
        }
        run.advance(tape, end, compute, time);
        let is_far_behind = run.position + interval * 30 < end;
        self.reading.progress =
            is_far_behind.then(|| (run.position - run.start).0 as f32 / (end - run.start).0 as f32);
        run.is_due =
            run.position == end || run.read.is_none_or(|(_, at)| at.elapsed() > CATCHING_UP_INTERVAL);
        true
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.measurements.push((self.request.clone(), self.reading.clone()));
    }
}

impl GaugeRun {
    fn advance(&mut self, tape: &Tape, end: Frame, compute: &Compute, time: Duration) {
        let slice = (self.pace * time.as_secs_f64()).clamp(SLICE_FRAMES[0], SLICE_FRAMES[1]);
        let (started, target) = (Instant::now(), self.position + Frames(slice as i64));
        tape.load(Span::new(self.position, target.min(end)));
        self.position = target.min(end);
        self.hold.advance(self.gauge.advance(compute, tape, self.position).min(self.position));
        // Long windows make some slices cheap and others dear, so the pace rises slowly and falls at once.
        let pace = slice / started.elapsed().as_secs_f64().max(1e-6);
        if target <= end {
            self.pace = pace.clamp(self.pace / 4.0, self.pace * 1.25);
        }
    }
}

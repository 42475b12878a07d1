//! Runs the tasks by priority, under one deadline: the live readings, then what is visible, then the rest.

use std::time::{Duration, Instant};

use super::cursor::CursorTask;
use super::live::LiveTask;
use super::measure::MeasureTask;
use super::measure_request::Priority;
use super::persistence::PersistenceTask;
use super::pitch::PitchTask;
use super::task::Task;
use super::tiles::TilesTask;
use super::waveform::WaveformTask;
use crate::backend::Compute;
use crate::engine::request::FrameRequest;
use crate::engine::snapshot::Snapshot;
use crate::engine::takes::Takes;

/// How long a step takes while audio arrives, and so about how long the meters wait at most.
const LIVE_STEP: Duration = Duration::from_millis(5);
/// How long it takes otherwise. A GPU waits between slices, so longer ones finish a view sooner.
pub(crate) const STEP: Duration = Duration::from_millis(10);
/// No task is started with less time than this.
const LEAST_SLICE: Duration = Duration::from_millis(2);

pub(in crate::engine) struct Scheduler {
    live: LiveTask,
    /// The tasks of the picture, which are always there.
    fixed: [Box<dyn Task>; 5],
    measurements: Vec<MeasureTask>,
    /// The task whose turn is next.
    next: usize,
    /// Whether the last step ran the other tasks, and they have more to do.
    was_busy: bool,
    /// Whether any task has work under way that is more than following the live input.
    has_news: bool,
}

impl Default for Scheduler {
    fn default() -> Self {
        let fixed: [Box<dyn Task>; 5] = [
            Box::<WaveformTask>::default(),
            Box::<TilesTask>::default(),
            Box::<CursorTask>::default(),
            Box::<PitchTask>::default(),
            Box::<PersistenceTask>::default(),
        ];
        Self {
            live: LiveTask::default(),
            fixed,
            measurements: Vec::new(),
            next: 0,
            was_busy: false,
            has_news: false,
        }
    }
}

impl Scheduler {
    /// A measurement goes on where it was if it is still asked for.
    pub(in crate::engine) fn follow(&mut self, request: &FrameRequest) {
        self.measurements.retain(|task| request.measurements.contains(&task.request));
        for wanted in &request.measurements {
            if self.measurements.iter().all(|task| task.request != *wanted) {
                self.measurements.push(MeasureTask::new(wanted.clone()));
            }
        }
        self.has_news = true;
        self.live.follow(request);
        self.measurements.iter_mut().for_each(|task| task.follow(request));
        self.fixed.iter_mut().for_each(|task| task.follow(request));
    }

    pub(in crate::engine) fn reset_peak(&mut self) {
        self.live.reset_peak();
    }

    pub(in crate::engine) fn forget(&mut self) {
        self.fixed.iter_mut().for_each(|task| task.forget());
    }

    pub(in crate::engine) fn has_news(&self) -> bool {
        self.has_news
    }

    /// Returns whether more is left to do.
    pub(in crate::engine) fn step(&mut self, takes: &Takes, compute: &Compute) -> bool {
        let (started, seen) = (Instant::now(), self.live.end());
        let time = if takes.live().is_some() { LIVE_STEP } else { STEP };
        let live_is_behind = self.live.step(takes, compute, time);
        // New readings go out at once, and don't wait for the slices of a busy engine.
        if std::mem::take(&mut self.was_busy) && self.live.end() != seen {
            return true;
        }
        self.has_news = false;
        self.was_busy = [Priority::Visible, Priority::Background]
            .into_iter()
            .any(|priority| self.run(priority, started + time, takes, compute));
        tracing::trace!(took = ?started.elapsed(), self.was_busy, "step");
        live_is_behind || self.was_busy
    }

    /// Gives each task of one priority its turn, as far as the time goes. The next step starts where this stops.
    fn run(&mut self, priority: Priority, deadline: Instant, takes: &Takes, compute: &Compute) -> bool {
        let measurements = self.measurements.iter_mut().map(|task| task as &mut dyn Task);
        let mut tasks: Vec<&mut dyn Task> =
            self.fixed.iter_mut().map(|task| &mut **task as &mut dyn Task).chain(measurements).collect();
        let (count, mut is_busy) = (tasks.len(), false);
        let turns = (self.next..self.next + count)
            .map(|turn| turn % count)
            .filter(|&index| tasks[index].priority() == priority);
        for (turn, index) in Vec::from_iter(turns).into_iter().enumerate() {
            let left = deadline.saturating_duration_since(Instant::now());
            if left < LEAST_SLICE && (turn > 0 || priority == Priority::Background) {
                self.next = index;
                self.has_news = true;
                return true;
            }
            let has_more = tasks[index].step(takes, compute, left.max(LEAST_SLICE));
            is_busy |= has_more;
            self.has_news |= has_more && !tasks[index].follows_input(takes);
        }
        is_busy
    }

    pub(in crate::engine) fn publish(&self, snapshot: &mut Snapshot) {
        self.live.publish(snapshot);
        self.fixed.iter().for_each(|task| task.publish(snapshot));
        self.measurements.iter().for_each(|task| task.publish(snapshot));
    }
}

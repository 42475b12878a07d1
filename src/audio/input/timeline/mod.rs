//! Sets an input's blocks against the wall clock, so that frames which never arrive become gaps.
//!
//! A late block proves no loss: after a stall, a sound server sends everything that it queued. Late blocks are
//! held until the input has either caught up or clearly won't.

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use super::tap::Block;
use crate::audio::Event;
use crate::tape::{Format, GapCause};
use crate::units::Frames;

/// How far behind the clock a block may be and count as punctual.
const JITTER: Duration = Duration::from_millis(100);
/// How long a late input may go without gaining on the clock.
const CATCH_UP: Duration = Duration::from_millis(400);
/// How far the input's clock may run fast or slow, as a fraction.
const DRIFT: f64 = 0.01;
/// The ticks without a block that make a stall. Counting ticks leaves out time when this process was stopped.
const STALL_TICKS: u32 = 10;
/// The same for a first block, which an idle output may hold back for 2 s.
const START_TICKS: u32 = 50;

/// An event that owns its samples.
#[derive(Debug)]
pub(super) enum Entry {
    Frames { samples: Vec<f32>, arrived: Instant },
    Other(Event<'static>),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The take has no frames yet, and starts with the first.
    Starting,
    Flowing,
    InGap(GapCause),
}

/// When a late input last gained on the clock, and how late it then was.
struct Progress {
    at: Instant,
    lateness: Duration,
}

pub(super) struct Timeline {
    name: String,
    format: Format,
    state: State,
    /// The time up to which frames and gaps account for the input.
    reached: Instant,
    late: Vec<Block>,
    progress: Progress,
    quiet_ticks: u32,
    reason: Option<String>,
    has_warned: bool,
    entries: VecDeque<Entry>,
}

impl Timeline {
    pub(super) fn new(name: String, format: Format, now: Instant) -> Self {
        Self {
            name,
            format,
            state: State::Starting,
            reached: now,
            late: Vec::new(),
            progress: Progress { at: now, lateness: Duration::ZERO },
            quiet_ticks: 0,
            reason: None,
            has_warned: false,
            entries: VecDeque::from([Entry::Other(Event::Format(format))]),
        }
    }

    pub(super) fn has_entries(&self) -> bool {
        !self.entries.is_empty()
    }

    pub(super) fn pop(&mut self) -> Option<Entry> {
        self.entries.pop_front()
    }

    /// The input is open again. Another rate or layout starts a new take.
    pub(super) fn reopen(&mut self, format: Format, now: Instant) {
        self.quiet_ticks = 0;
        if (format.rate, format.channels) != (self.format.rate, self.format.channels) {
            (self.format, self.state, self.reached) = (format, State::Starting, now);
            self.say(Event::Format(format));
        }
    }

    /// Starts a gap, which lasts until the next block.
    pub(super) fn interrupt(&mut self, cause: GapCause, reason: String) {
        self.settle_late_blocks();
        self.state = State::InGap(cause);
        self.wait(reason);
    }

    /// Lets time pass: notices a stall, and lengthens a gap.
    pub(super) fn tick(&mut self, now: Instant) {
        self.quiet_ticks = self.quiet_ticks.saturating_add(1);
        let patience = if self.state == State::Starting { START_TICKS } else { STALL_TICKS };
        if self.quiet_ticks >= patience && !matches!(self.state, State::InGap(_)) {
            self.interrupt(GapCause::Stalled, format!("{} has stopped delivering audio", self.name));
        }
        if let State::InGap(cause) = self.state {
            self.gap_until(now, cause, Frames(0));
        }
    }

    pub(super) fn receive(&mut self, block: Block) {
        self.quiet_ticks = 0;
        self.reason = None;
        let start = block.arrived.checked_sub(self.duration_of(&block)).unwrap_or(block.arrived);
        match (self.state, block.interruption) {
            (State::Starting, _) => self.reached = start,
            (State::Flowing, None) => return self.receive_in_flow(block),
            (State::InGap(cause), _) | (State::Flowing, Some(cause)) => {
                self.settle_late_blocks();
                // The loss is certain, so it is marked even if the clock doesn't show it.
                self.gap_until(start, cause, Frames(1));
            }
        }
        self.state = State::Flowing;
        self.accept(block);
    }

    fn receive_in_flow(&mut self, block: Block) {
        let (arrived, is_first) = (block.arrived, self.late.is_empty());
        self.late.push(block);
        let lateness = arrived.saturating_duration_since(self.reached + self.late_duration());
        if lateness <= JITTER {
            self.accept_late_blocks();
        } else if is_first || lateness + JITTER < self.progress.lateness {
            self.progress = Progress { at: arrived, lateness };
        } else if arrived >= self.progress.at + CATCH_UP {
            self.settle_late_blocks();
        }
    }

    /// Gives up waiting for the late blocks to catch up, and marks what is missing.
    fn settle_late_blocks(&mut self) {
        let (Some(first), Some(last)) = (self.late.first(), self.late.last()) else { return };
        let (held, end) = (self.late_duration(), last.arrived);
        if held > end - first.arrived + JITTER {
            // They hold a backlog from a queue that overflowed. Where it did is unknown, so all of it goes.
            self.late.clear();
            self.gap_until(end, GapCause::Overrun, Frames(0));
        } else {
            self.gap_until(end.checked_sub(held).unwrap_or(end), GapCause::Stalled, Frames(0));
            self.accept_late_blocks();
        }
    }

    fn accept_late_blocks(&mut self) {
        for block in mem::take(&mut self.late) {
            self.accept(block);
        }
    }

    fn accept(&mut self, mut block: Block) {
        let duration = self.duration_of(&block);
        let (slowest, fastest) = (duration.mul_f64(1.0 + DRIFT), duration.mul_f64(1.0 - DRIFT));
        self.reached = block.arrived.clamp(self.reached + fastest, self.reached + slowest);
        if block.overrun > Frames(0) {
            self.say(Event::Gap { lost: block.overrun, cause: GapCause::Overrun });
        }
        for sample in block.samples.iter_mut().filter(|sample| !sample.is_finite()) {
            *sample = 0.0;
            if !mem::replace(&mut self.has_warned, true) {
                let warning = format!("{} sent samples that are infinite or NaN; they read as 0", self.name);
                self.say(Event::Warning(warning));
            }
        }
        self.entries.push_back(Entry::Frames { samples: block.samples, arrived: block.arrived });
    }

    fn gap_until(&mut self, end: Instant, cause: GapCause, at_least: Frames) {
        let seconds = end.saturating_duration_since(self.reached).as_secs_f64();
        let lost = self.format.rate.frames_from_seconds(seconds).max(at_least);
        if lost > Frames(0) {
            self.reached += self.duration(lost);
            self.say(Event::Gap { lost, cause });
        }
    }

    fn wait(&mut self, reason: String) {
        if self.reason.as_ref() != Some(&reason) {
            self.reason = Some(reason.clone());
            self.say(Event::Waiting(reason));
        }
    }

    fn say(&mut self, event: Event<'static>) {
        self.entries.push_back(Entry::Other(event));
    }

    fn late_duration(&self) -> Duration {
        self.late.iter().map(|block| self.duration_of(block)).sum()
    }

    fn duration_of(&self, block: &Block) -> Duration {
        self.duration(block.overrun + Frames::of(block.samples.len() / self.format.channels))
    }

    fn duration(&self, length: Frames) -> Duration {
        Duration::from_secs_f64(self.format.rate.seconds_from_frames(length))
    }
}

#[cfg(test)]
mod tests;

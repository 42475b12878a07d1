//! Telling from late blocks whether frames were lost, where, and how many.
//!
//! A backlog arrives faster than it plays, so its lateness falls. After a loss, blocks arrive at their usual pace
//! and stay late by exactly what was lost.

/// How long lateness must go without falling before it is believed, in seconds.
const CONFIRMATION: f64 = 0.5;
/// The same when the host has reported a break, so that only the length is in doubt.
const SHORT_CONFIRMATION: f64 = 0.3;
/// The same when the lateness is never steady.
const LONG_CONFIRMATION: f64 = 2.0;
/// A steady lateness is met this many times, this many seconds apart. A backlog passes it once between stalls.
const STEADY_VISITS: usize = 3;
const VISIT_SPACING: f64 = 0.075;
/// How far apart two latenesses may be and count as the same. For a small lateness it is less.
const LEVEL_HEIGHT: f64 = 0.02;
/// The most that the wait for one block counts towards any of these. A stall shows nothing.
const LONGEST_WAIT: f64 = 0.1;

/// A lasting rise in lateness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    /// The first block after it.
    pub(super) block: usize,
    pub(super) seconds: f64,
}

/// The blocks since the last punctual one.
pub(super) struct Arrivals(Vec<Arrival>);

struct Arrival {
    /// The seconds for which the input had been watched.
    watched: f64,
    lateness: f64,
}

/// The blocks that are as late as the least late one, give or take.
struct Level {
    lateness: f64,
    first: usize,
    last: usize,
    visits: usize,
}

impl Arrivals {
    /// Takes when each block arrived and how late it was, in seconds.
    pub(super) fn new(blocks: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut watched, mut previous) = (0.0, f64::NEG_INFINITY);
        let arrival = |(arrived, lateness): (f64, f64)| {
            watched += (arrived - previous).min(LONGEST_WAIT);
            previous = arrived;
            Arrival { watched, lateness }
        };
        Self(blocks.map(arrival).collect())
    }

    /// The step at a break that the host reported before the first block. `is_final` means that no more will come.
    pub(super) fn reported_step(&self, is_final: bool) -> Option<Step> {
        let level = self.lowest_level(0)?;
        let is_sure = is_final || self.watched_since(level.first) >= SHORT_CONFIRMATION;
        is_sure.then_some(Step { block: 0, seconds: level.lateness })
    }

    /// The first step that the arrivals themselves prove.
    pub(super) fn proven_step(&self, is_final: bool) -> Option<Step> {
        let mut block = 0;
        while let Some(level) = self.lowest_level(block) {
            if !is_final && self.watched_since(level.first) < CONFIRMATION {
                break;
            }
            if level.visits >= STEADY_VISITS && (is_final || !self.is_catching_up()) {
                return Some(Step { block, seconds: level.lateness });
            }
            // These came too early to have followed any later step.
            block = level.last + 1;
        }
        let level = self.lowest_level(0)?;
        let is_sure = self.watched_since(level.first) >= LONG_CONFIRMATION && !self.is_catching_up();
        is_sure.then_some(Step { block: 0, seconds: level.lateness })
    }

    /// Whether lateness has kept falling of late, if only between stalls.
    fn is_catching_up(&self) -> bool {
        const PARTS: usize = 8;
        let mut lowest = [f64::INFINITY; PARTS];
        for (block, arrival) in self.0.iter().enumerate() {
            let age = (self.watched_since(block) / LONG_CONFIRMATION * PARTS as f64) as usize;
            if let Some(lowest) = lowest.get_mut(age) {
                *lowest = lowest.min(arrival.lateness);
            }
        }
        lowest.array_windows().filter(|[later, earlier]| later + LEVEL_HEIGHT < *earlier).count() >= 3
    }

    fn lowest_level(&self, from: usize) -> Option<Level> {
        let lateness = self.0[from..].iter().map(|arrival| arrival.lateness).min_by(f64::total_cmp)?;
        let highest = lateness + (lateness / 8.0).clamp(LEVEL_HEIGHT / 10.0, LEVEL_HEIGHT);
        let blocks: Vec<_> =
            (from..self.0.len()).filter(|&block| self.0[block].lateness <= highest).collect();
        let mut visits: Vec<_> = blocks.iter().map(|&block| self.0[block].watched).collect();
        visits.dedup_by(|later, earlier| *later - *earlier < VISIT_SPACING);
        Some(Level { lateness, first: *blocks.first()?, last: *blocks.last()?, visits: visits.len() })
    }

    fn watched_since(&self, block: usize) -> f64 {
        self.0.last().map_or(0.0, |newest| newest.watched - self.0[block].watched)
    }
}

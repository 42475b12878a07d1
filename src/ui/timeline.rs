//! Which moment is at the right edge of the picture.

use crate::plot::LayerKey;
use crate::tape::Tape;

/// How far behind the input the picture runs, in seconds, beyond what the analysis needs. It hides jitter.
const MARGIN: f64 = 0.025;
/// The most seconds that the picture waits for a long window. Beyond this, the unfinished part shows as blank.
const LONGEST_WAIT: f64 = 0.25;
/// How quickly the picture's clock is pulled towards the input's, per second.
const PULL: f64 = 2.0;

/// Follows the sample clock smoothly, though audio arrives in blocks.
#[derive(Default)]
pub(super) struct Timeline {
    tape: Option<u64>,
    /// The frame that is arriving now.
    now: f64,
    /// The frame at the right edge.
    end: f64,
    is_paused: bool,
}

impl Timeline {
    pub(super) fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub(super) fn toggle_pause(&mut self) {
        self.is_paused = !self.is_paused;
    }

    /// Moves on by `seconds`, and returns the frame at the right edge. A new take ends a pause.
    pub(super) fn advance(&mut self, tape: &Tape, key: &LayerKey, seconds: f64) -> f64 {
        let (rate, (latest, arrived)) = (tape.format().rate.hz(), tape.latest());
        if self.tape != Some(tape.id()) {
            *self = Self { tape: Some(tape.id()), ..Self::default() };
        }
        let target = latest.0 as f64 + arrived.elapsed().as_secs_f64().min(0.1) * rate;
        let expected = self.now + seconds * rate;
        let error = target - expected;
        self.now = match error.abs() < 0.1 * rate {
            true => (expected + error * (PULL * seconds).min(1.0)).max(self.now),
            false => target.max(self.now),
        };
        if !self.is_paused {
            let wait = (key.transform.size / 2) as f64 + (key.hop.0 * key.group as i64) as f64;
            self.end = self.now - wait.min(LONGEST_WAIT * rate) - MARGIN * rate;
        }
        self.end
    }
}

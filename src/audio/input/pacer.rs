//! Keeps cpal's thread from spinning on ALSA's `pulse` device.
//!
//! That device counts a half-read fragment as whole when it says that a period is ready. cpal then finds less
//! than a period and asks again at once, until the next fragment comes. Resting until then costs no audio,
//! because the server queues seconds of it.

use std::time::{Duration, Instant};

/// A callback that comes this long after the last one returned had to wait for its frames.
const WAITED: Duration = Duration::from_micros(300);
/// How long after its frames are expected the thread wakes.
const MARGIN: Duration = Duration::from_millis(1);
/// Rests are this much shorter than the audio, so that the thread never falls behind the input.
const HASTE: f64 = 0.99;

pub(super) struct Pacer {
    /// When the next period should be ready.
    due: Instant,
    /// When the last callback returned.
    returned: Instant,
    last_waited: bool,
}

impl Pacer {
    pub(super) fn new(now: Instant) -> Self {
        Self { due: now, returned: now, last_waited: false }
    }

    /// Ends a callback that started at `called` and brought `period` of audio.
    pub(super) fn rest(&mut self, called: Instant, period: Duration) {
        std::thread::sleep(self.next_due(called, period).saturating_duration_since(Instant::now()));
        self.returned = Instant::now();
    }

    fn next_due(&mut self, called: Instant, period: Duration) -> Instant {
        let waited = called.saturating_duration_since(self.returned) > WAITED;
        self.due += period.mul_f64(HASTE);
        // One wait may be a stall of this thread, with a backlog behind it. Two in a row show the input's pace.
        if waited && self.last_waited {
            self.due = self.due.max(called + period + MARGIN);
        }
        self.last_waited = waited;
        self.due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Duration = Duration::from_millis(10);

    #[test]
    fn the_thread_rests_through_most_of_each_period_and_catches_up_after_a_stall() {
        let start = Instant::now();
        let mut pacer = Pacer::new(start);
        let mut spinning = Duration::ZERO;
        for block in 1..=1000 {
            let ready = start + PERIOD * block;
            let stall = if block == 500 { Duration::from_secs(1) } else { Duration::ZERO };
            let called = ready.max(pacer.returned) + stall;
            spinning += ready.saturating_duration_since(pacer.returned);
            assert!((500..=600).contains(&block) || called - ready <= 2 * MARGIN, "block {block} is late");
            pacer.returned = pacer.next_due(called, PERIOD).max(called);
        }
        assert!(spinning < PERIOD * 1000 / 50, "{spinning:?}");
    }
}

//! How much of an output's audio has reached the ear.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::units::SampleRate;

/// A clock that the callback sets without locking, and that runs on between callbacks. It counts output frames.
pub(in crate::audio) struct Playhead {
    epoch: Instant,
    /// The frames that the driver has been given.
    given: AtomicU64,
    /// The bits of an `f64`: the seconds after `epoch` at which frame 0 would have sounded, had the output never paused.
    origin: AtomicU64,
    /// The latest reading, which keeps a change of latency from turning the clock back.
    heard: AtomicU64,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { epoch: Instant::now(), given: 0.into(), origin: 0.into(), heard: 0.into() }
    }
}

impl Playhead {
    /// Notes that the driver got `count` more frames, of which the first will sound after `latency`.
    pub(super) fn advance(&self, count: u64, latency: Duration, rate: SampleRate) {
        let given = self.given.load(Ordering::Relaxed);
        let origin = (self.epoch.elapsed() + latency).as_secs_f64() - given as f64 / rate.hz();
        self.origin.store(origin.to_bits(), Ordering::Relaxed);
        self.given.store(given + count, Ordering::Release);
    }

    pub(super) fn heard(&self, rate: SampleRate) -> u64 {
        let given = self.given.load(Ordering::Acquire);
        let seconds =
            self.epoch.elapsed().as_secs_f64() - f64::from_bits(self.origin.load(Ordering::Relaxed));
        let heard = ((seconds * rate.hz()) as u64).min(given);
        self.heard.fetch_max(heard, Ordering::Relaxed).max(heard)
    }
}

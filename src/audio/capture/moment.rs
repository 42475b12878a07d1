//! A clock that goes on while the machine sleeps, which `Instant` does not.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

static ORIGIN: LazyLock<(Instant, boot_time::Instant)> =
    LazyLock::new(|| (Instant::now(), boot_time::Instant::now()));

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moment {
    pub(super) instant: Instant,
    /// The seconds since the first moment, asleep or awake.
    pub(super) seconds: f64,
    /// How many of them the machine slept.
    pub(super) slept: f64,
}

impl Moment {
    pub(super) fn now() -> Self {
        let (awake_origin, origin) = *ORIGIN;
        let instant = Instant::now();
        let seconds = origin.elapsed().as_secs_f64();
        Self { instant, seconds, slept: seconds - (instant - awake_origin).as_secs_f64() }
    }

    /// The wall clock at the moment that had these `seconds`.
    pub(super) fn wall_clock_at(seconds: f64) -> SystemTime {
        SystemTime::now() - Duration::from_secs_f64((Self::now().seconds - seconds).max(0.0))
    }
}

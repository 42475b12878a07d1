//! The time of day at each frame of a take.
//!
//! A sound card's clock drifts from the wall clock by up to some seconds a night, so one starting time won't do.

use std::time::{Duration, SystemTime};

use crate::units::{Frame, SampleRate};

/// How far the wall clock may stray from the count of frames before that is noted.
const TOLERANCE: Duration = Duration::from_millis(20);

/// Frames whose time is known. Those between them follow at the nominal rate.
#[derive(Debug)]
pub(super) struct Clock {
    rate: SampleRate,
    /// In order, and never empty.
    anchors: Vec<(Frame, SystemTime)>,
    /// Whether it has ever been told the time, as only a live take's is.
    pub(super) is_set: bool,
}

impl Clock {
    /// A clock whose frame 0 is now, until it is told better.
    pub(super) fn new(rate: SampleRate) -> Self {
        Self { rate, anchors: vec![(Frame(0), SystemTime::now())], is_set: false }
    }

    /// Notes the time at `frame`, which is no earlier than any frame noted before.
    pub(super) fn set(&mut self, frame: Frame, time: SystemTime) {
        self.is_set = true;
        let error = time.duration_since(self.time_at(frame)).unwrap_or_else(|early| early.duration());
        if error > TOLERANCE {
            self.anchors.push((frame, time));
        }
    }

    pub(super) fn time_at(&self, frame: Frame) -> SystemTime {
        let frame = frame.max(Frame(0));
        let (anchor, time) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= frame) - 1];
        let since = Duration::try_from_secs_f64(self.rate.seconds_from_frames(frame - anchor));
        since.ok().and_then(|since| time.checked_add(since)).unwrap_or(time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_stays_right_through_a_night_on_a_card_that_runs_200_ppm_fast() {
        let mut clock = Clock::new(SampleRate(48_000));
        let start = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        let frame_at = |second: u64| Frame((second as f64 * 48_009.6) as i64);
        let night = 0..10 * 3600;
        night.clone().for_each(|second| clock.set(frame_at(second), start + Duration::from_secs(second)));
        for second in night.step_by(97) {
            let found = clock.time_at(frame_at(second)).duration_since(start).unwrap().as_secs_f64();
            assert!((found - second as f64).abs() < 0.021, "{found} at {second}");
        }
        // The card gains 7.2 s, and an anchor is kept for each 20 ms of that.
        assert!(clock.anchors.len() <= 362);
    }
}

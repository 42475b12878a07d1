//! What a time axis counts from.

use super::ticks;
use crate::units::SampleRate;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TimeLabels {
    /// From the start of the take.
    #[default]
    Take,
    /// Back from this frame, which is the present.
    BeforeNow(f64),
    /// The time of day, with the take's start this many seconds after a midnight.
    Clock(f64),
}

impl TimeLabels {
    /// The seconds that the axis shows for `frame`.
    pub(crate) fn seconds(self, frame: f64, rate: SampleRate) -> f64 {
        match self {
            Self::Take => frame / rate.hz(),
            Self::BeforeNow(now) => (frame - now) / rate.hz(),
            Self::Clock(start) => start + frame / rate.hz(),
        }
    }

    /// The frame at which the axis shows `seconds`. A time of day stands for the one nearest the frame `near`.
    pub(crate) fn frame(self, seconds: f64, near: f64, rate: SampleRate) -> f64 {
        const DAY: f64 = 86_400.0;
        let ahead = seconds - self.seconds(near, rate);
        let days = if matches!(self, Self::Clock(_)) { (ahead / DAY).round() } else { 0.0 };
        near + (ahead - days * DAY) * rate.hz()
    }

    pub(crate) fn label(self, seconds: f64, decimals: usize) -> String {
        match self {
            Self::Take => ticks::minutes_and_seconds(seconds, decimals),
            Self::BeforeNow(_) if seconds == 0.0 => "now".to_owned(),
            Self::BeforeNow(_) => ticks::duration(seconds, decimals),
            Self::Clock(_) => ticks::time_of_day(seconds, decimals),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_time_of_day_may_lie_past_midnight() {
        let before_midnight = TimeLabels::Clock(86_390.0);
        assert_eq!(before_midnight.frame(5.0, 0.0, SampleRate(1000)), 15_000.0);
        assert_eq!(TimeLabels::Take.frame(5.0, 9e6, SampleRate(1000)), 5000.0);
    }
}

//! Frequency scales, and the axis that lays one along a picture.

use serde::{Deserialize, Serialize};

use crate::units::Hz;

/// How frequencies are spaced along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scale {
    /// Every octave takes the same room
    #[default]
    Log,
    /// Every hertz takes the same room
    Linear,
    /// Even steps of perceived pitch
    Mel,
    /// Even steps of the ear's filter widths
    Erb,
}

impl Scale {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Log => "Log",
            Self::Linear => "Linear",
            Self::Mel => "Mel",
            Self::Erb => "ERB",
        }
    }

    /// Mel, ERB-rate and log scales are all ln(f + knee), up to a factor and an offset that an axis cancels.
    pub(super) fn knee(self) -> Option<f64> {
        match self {
            Self::Linear => None,
            Self::Log => Some(0.0),
            Self::Mel => Some(700.0),
            Self::Erb => Some(1000.0 / 4.37),
        }
    }

    fn warp(self, hz: Hz) -> f64 {
        self.knee().map_or(hz.0, |knee| (hz.0 + knee).ln())
    }

    fn unwarp(self, warped: f64) -> Hz {
        Hz(self.knee().map_or(warped, |knee| warped.exp() - knee))
    }
}

/// A range of frequencies on a scale. Positions run from 0 at `low` to 1 at `high`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FrequencyAxis {
    pub(crate) scale: Scale,
    pub(crate) low: Hz,
    pub(crate) high: Hz,
}

impl FrequencyAxis {
    pub(crate) fn position_from_hz(self, hz: Hz) -> f64 {
        let low = self.scale.warp(self.low);
        (self.scale.warp(hz) - low) / (self.scale.warp(self.high) - low)
    }

    pub(crate) fn hz_from_position(self, position: f64) -> Hz {
        let low = self.scale.warp(self.low);
        self.scale.unwarp(low + position * (self.scale.warp(self.high) - low))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_follow_the_published_scales() {
        let position = |scale, low, hz| {
            let axis = FrequencyAxis { scale, low: Hz(low), high: Hz(8000.0) };
            let position = axis.position_from_hz(Hz(hz));
            assert!((axis.hz_from_position(position).0 - hz).abs() < 1e-9);
            position
        };
        assert!((position(Scale::Log, 80.0, 800.0) - 0.5).abs() < 1e-12);
        assert!((position(Scale::Linear, 0.0, 2000.0) - 0.25).abs() < 1e-12);
        // 1 kHz is 1000 mel and 15.62 ERB; 8 kHz is 2840 mel and 33.29 ERB.
        assert!((position(Scale::Mel, 0.0, 1000.0) - 1000.0 / 2840.0).abs() < 1e-4);
        assert!((position(Scale::Erb, 0.0, 1000.0) - 15.62 / 33.29).abs() < 1e-4);
    }
}

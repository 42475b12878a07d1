//! What a distortion measurement counts.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::calibration::Calibration;
use crate::invalid::Invalid;
use crate::settings::{Channel, FrequencyRange, Section};
use crate::units::Hz;

/// The fields have their flags' names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DistortionSettings {
    pub(crate) harmonics: HighestOrder,
    /// The bandwidth.
    pub(crate) freq: FrequencyRange,
}

impl Section for DistortionSettings {
    const KEY: &str = "distortion";
}

impl Default for DistortionSettings {
    fn default() -> Self {
        Self { harmonics: HighestOrder(10), freq: FrequencyRange::AUDIBLE }
    }
}

impl DistortionSettings {
    /// The part of the bandwidth that lies below `nyquist`.
    pub(crate) fn band(self, nyquist: Hz) -> [Hz; 2] {
        self.freq.get().map(|edge| Hz(edge.0.min(nyquist.0)))
    }
}

/// The order of the last harmonic that counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub(crate) struct HighestOrder(usize);

impl HighestOrder {
    pub(crate) const LIMITS: RangeInclusive<usize> = 2..=1000;

    pub(crate) fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for HighestOrder {
    type Error = Invalid;

    fn try_from(order: usize) -> Result<Self, Invalid> {
        let (low, high) = Self::LIMITS.into_inner();
        let refusal = || Invalid(format!("the last harmonic is a whole number from {low} to {high}"));
        Self::LIMITS.contains(&order).then_some(Self(order)).ok_or_else(refusal)
    }
}

impl FromStr for HighestOrder {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.trim().parse().unwrap_or(0).try_into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DistortionRecipe {
    pub(crate) settings: DistortionSettings,
    pub(crate) channel: Channel,
    /// Only its response matters.
    pub(crate) calibration: Calibration,
    /// Whether to follow the latest tone. If not, the strongest is averaged.
    pub(crate) is_live: bool,
}

//! The choices of the Spectrum tab.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::dsp::Weighting;
use crate::invalid::Invalid;
use crate::settings::{Section, Tilt};

/// How a live spectrum forgets.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Averaging {
    /// Older sound counts less and less, with this time constant
    #[default]
    Exponential,
    /// Everything within this time counts the same
    Linear,
    /// Everything since the last reset counts the same
    Endless,
}

/// The time constant or the length of an average, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct AveragingTime(f64);

impl AveragingTime {
    pub(crate) const LIMITS: RangeInclusive<f64> = 0.01..=3600.0;

    pub(crate) fn seconds(self) -> f64 {
        self.0
    }
}

impl Default for AveragingTime {
    fn default() -> Self {
        Self(1.0)
    }
}

impl TryFrom<f64> for AveragingTime {
    type Error = Invalid;

    fn try_from(seconds: f64) -> Result<Self, Invalid> {
        let refusal = || Invalid("the averaging time runs from 10 ms to an hour".to_owned());
        Self::LIMITS.contains(&seconds).then_some(Self(seconds)).ok_or_else(refusal)
    }
}

/// How many smoothing bands fit in an octave. 0 is no smoothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Smoothing(u32);

impl Smoothing {
    pub(crate) const ALL: [Self; 7] = [Self(0), Self(1), Self(3), Self(6), Self(12), Self(24), Self(48)];

    /// The width of a band.
    pub(crate) fn octaves(self) -> Option<f64> {
        (self.0 > 0).then(|| 1.0 / f64::from(self.0))
    }
}

impl TryFrom<u32> for Smoothing {
    type Error = Invalid;

    fn try_from(fraction: u32) -> Result<Self, Invalid> {
        let refusal = || Invalid("smoothing is 1, 3, 6, 12, 24 or 48, or 0 for none".to_owned());
        Self::ALL.contains(&Self(fraction)).then_some(Self(fraction)).ok_or_else(refusal)
    }
}

impl fmt::Display for Smoothing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { f.write_str("Off") } else { write!(f, "1/{}", self.0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SpectrumSettings {
    pub(crate) averaging: Averaging,
    pub(crate) seconds: AveragingTime,
    pub(crate) percentiles: bool,
    /// Whether the peak hold is shown. It is always measured.
    pub(crate) hold: bool,
    pub(crate) smoothing: Smoothing,
    pub(crate) weighting: Weighting,
    /// Whether levels are per hertz.
    pub(crate) density: bool,
    /// It tilts the lines, and changes no reading.
    pub(crate) slope: Tilt,
    /// Whether a smooth, filled curve lies behind the average.
    pub(crate) filled: bool,
    /// Whether traces are moved to the level of the first line.
    pub(crate) match_levels: bool,
}

impl Default for SpectrumSettings {
    fn default() -> Self {
        Self {
            averaging: Averaging::default(),
            seconds: AveragingTime::default(),
            percentiles: false,
            hold: false,
            smoothing: Smoothing::default(),
            weighting: Weighting::default(),
            density: false,
            slope: Tilt::default(),
            filled: true,
            match_levels: false,
        }
    }
}

impl Section for SpectrumSettings {
    const KEY: &str = "spectrum";
}

#[cfg(test)]
mod tests {
    use super::SpectrumSettings;

    #[test]
    fn saved_choices_are_checked() {
        let read = |text: &str| toml::from_str::<SpectrumSettings>(text);
        assert!(["seconds = 0", "seconds = nan", "smoothing = 5"].iter().all(|text| read(text).is_err()));
    }
}

//! The choices of the loudness meter.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::invalid::Invalid;
use crate::settings::Section;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LoudnessSettings {
    pub(crate) target: Target,
}

impl Section for LoudnessSettings {
    const KEY: &str = "loudness";
}

/// The integrated loudness that a mix should have, in LUFS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Target(f64);

impl Target {
    pub(crate) const LIMITS: RangeInclusive<f64> = -60.0..=0.0;
    pub(crate) const PRESETS: [(&str, Self); 4] = [
        ("Streaming", Self(-14.0)),
        ("Podcast", Self(-16.0)),
        ("EBU R 128", Self(-23.0)),
        ("ATSC A/85", Self(-24.0)),
    ];

    pub(crate) fn lufs(self) -> f64 {
        self.0
    }
}

impl Default for Target {
    fn default() -> Self {
        Self(-23.0)
    }
}

impl TryFrom<f64> for Target {
    type Error = Invalid;

    fn try_from(lufs: f64) -> Result<Self, Invalid> {
        let (low, high) = Self::LIMITS.into_inner();
        let refusal = || Invalid(format!("a loudness target runs from {low} to {high} LUFS"));
        Self::LIMITS.contains(&lufs).then_some(Self(lufs)).ok_or_else(refusal)
    }
}

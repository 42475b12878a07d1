//! The choices of the fractional-octave analyser.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::calibration::Calibration;
use crate::dsp::Weighting;
use crate::invalid::Invalid;
use crate::measure::loudest::HasChannel;
use crate::settings::{Channel, Precision, Section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OctavesSettings {
    pub(crate) fraction: Fraction,
    pub(crate) weighting: Weighting,
    pub(crate) timing: Timing,
}

impl Section for OctavesSettings {
    const KEY: &str = "octaves";
}

/// How a band's power is followed through time.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Timing {
    /// A time constant of 125 ms
    #[default]
    Fast,
    /// A time constant of 1 s
    Slow,
    /// The mean power
    Leq,
    /// The greatest Fast level
    Maximum,
}

/// The bands in an octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Fraction(u32);

impl Fraction {
    pub(crate) const ALL: [Self; 6] = [Self(1), Self(3), Self(6), Self(12), Self(24), Self(48)];

    pub(crate) fn get(self) -> u32 {
        self.0
    }

    fn refusal() -> Invalid {
        Invalid("an octave has 1, 3, 6, 12, 24 or 48 bands".to_owned())
    }
}

impl Default for Fraction {
    fn default() -> Self {
        Self(3)
    }
}

impl TryFrom<u32> for Fraction {
    type Error = Invalid;

    fn try_from(count: u32) -> Result<Self, Invalid> {
        Self::ALL.into_iter().find(|fraction| fraction.0 == count).ok_or_else(Self::refusal)
    }
}

impl FromStr for Fraction {
    type Err = Invalid;

    /// Takes `3` or `1/3`.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let count = text.trim().strip_prefix("1/").unwrap_or(text.trim());
        count.parse::<u32>().map_err(|_| Self::refusal())?.try_into()
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1/{} octave", self.0)
    }
}

/// What is measured, and how.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OctavesRecipe {
    pub(crate) fraction: Fraction,
    pub(crate) weighting: Weighting,
    pub(crate) calibration: Calibration,
    pub(crate) channel: Channel,
    pub(crate) precision: Precision,
    /// Live, only windows that lie inside the audio and touch no gap count, since a cut would spread each tone
    /// over the other bands. Otherwise every window that overlaps the span does, so that no energy is lost.
    pub(crate) is_live: bool,
    /// Whether only Leq is wanted, which takes far less work.
    pub(crate) is_only_leq: bool,
}

impl HasChannel for OctavesRecipe {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

//! SKELETON.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OctavesSettings {}

/// The bands in an octave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Fraction(u32);

impl std::str::FromStr for Fraction {
    type Err = super::Invalid;

    fn from_str(text: &str) -> Result<Self, super::Invalid> {
        text.parse().map(Self).map_err(|_| super::Invalid("SKELETON".to_owned()))
    }
}

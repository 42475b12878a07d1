//! The two frequencies that divide the spectrum into low, mid and high.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Transform, parse_hz, parse_pair};
use crate::dsp::RowMap;
use crate::invalid::Invalid;
use crate::units::{Hz, SampleRate};

/// Two ascending frequencies above 0 Hz.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Hz; 2]")]
pub(crate) struct Crossovers([Hz; 2]);

impl Crossovers {
    pub(crate) fn get(self) -> [Hz; 2] {
        self.0
    }

    /// The edges of the three bands. A band wholly above Nyquist has two equal edges.
    pub(crate) fn edges(self, rate: SampleRate) -> [Hz; 4] {
        [0.0, self.0[0].0, self.0[1].0, f64::INFINITY].map(|hz| Hz(hz.min(rate.nyquist().0)))
    }

    /// The map from a transform's bins to the powers of the three bands.
    pub(crate) fn rows(self, transform: Transform, rate: SampleRate) -> RowMap {
        RowMap::bands(transform.bins(rate), &self.edges(rate), transform.noise_bins())
    }
}

impl Default for Crossovers {
    fn default() -> Self {
        Self([Hz(250.0), Hz(4000.0)])
    }
}

impl TryFrom<[Hz; 2]> for Crossovers {
    type Error = Invalid;

    fn try_from([low, high]: [Hz; 2]) -> Result<Self, Invalid> {
        if 0.0 < low.0 && low < high && high.0.is_finite() {
            return Ok(Self([low, high]));
        }
        Err(Invalid("the crossovers are two ascending frequencies above 0 Hz".to_owned()))
    }
}

impl FromStr for Crossovers {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        parse_pair(text, parse_hz)?.try_into()
    }
}

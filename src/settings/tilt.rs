//! A slope that evens out a picture's colours, and changes no reading.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::invalid::Invalid;
use crate::units::Hz;

/// What is added to a level before it is coloured, in dB for each octave above 1 kHz.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Tilt(f64);

impl Tilt {
    pub(crate) const STEEPEST: f64 = 12.0;

    pub(crate) fn get(self) -> f64 {
        self.0
    }

    pub(crate) fn is_flat(self) -> bool {
        self.0 == 0.0
    }

    /// The slope ends at 10 Hz, since a linear axis reaches down without end in octaves.
    pub(crate) fn db_at(self, hz: Hz) -> f64 {
        self.0 * (hz.0.max(10.0) / 1000.0).log2()
    }
}

impl TryFrom<f64> for Tilt {
    type Error = Invalid;

    fn try_from(slope: f64) -> Result<Self, Invalid> {
        match slope.abs() <= Self::STEEPEST {
            true => Ok(Self(slope)),
            false => Err(Invalid(format!("the tilt runs from -{0} to {0} dB an octave", Self::STEEPEST))),
        }
    }
}

impl FromStr for Tilt {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let number = text.replace('−', "-");
        let number =
            number.trim_end_matches(|c: char| c.is_alphabetic() || "/ ".contains(c)).trim().parse::<f64>();
        number.map_err(|_| Invalid(format!("{text:?} is not a tilt such as 3 or 4.5dB")))?.try_into()
    }
}

impl fmt::Display for Tilt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+} dB/oct", (self.0 * 100.0).round() / 100.0)
    }
}

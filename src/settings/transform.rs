//! The shape of one windowed transform.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::dsp::{Bins, Window};
use crate::invalid::Invalid;
use crate::units::SampleRate;

/// A window length that users may choose: 16 to 1048576, with no prime factor above 13.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub(crate) struct FftSize(usize);

impl FftSize {
    pub(crate) const MIN: usize = 16;
    pub(crate) const MAX: usize = 1 << 20;

    /// The power of two nearest 85 ms, within 256 to 8192.
    pub(crate) fn default_for(rate: SampleRate) -> Self {
        Self::near(0.085, rate, 256, 8192)
    }

    /// The power of two from `least` to `most` that is nearest `seconds`.
    pub(crate) fn near(seconds: f64, rate: SampleRate, least: usize, most: usize) -> Self {
        let octave = (seconds * rate.hz()).log2().round() as u32;
        Self(1 << octave.min(most.min(Self::MAX).ilog2()).max(least.max(Self::MIN).ilog2()))
    }

    pub(crate) fn get(self) -> usize {
        self.0
    }

    pub(crate) fn is_supported(length: usize) -> bool {
        let without = |mut rest: usize, prime: usize| {
            while rest.is_multiple_of(prime) {
                rest /= prime;
            }
            rest
        };
        (Self::MIN..=Self::MAX).contains(&length)
            && [2, 3, 5, 7, 11, 13].into_iter().fold(length, without) == 1
    }
}

impl TryFrom<usize> for FftSize {
    type Error = Invalid;

    fn try_from(size: usize) -> Result<Self, Invalid> {
        if Self::is_supported(size) {
            return Ok(Self(size));
        }
        let below = (Self::MIN..size.min(Self::MAX + 1)).rev().find(|&n| Self::is_supported(n));
        let above = (size..=Self::MAX).find(|&n| Self::is_supported(n));
        Err(Invalid(match (below, above) {
            (Some(below), Some(above)) => {
                format!(
                    "{size} has a prime factor above 13; the nearest supported lengths are {below} and {above}"
                )
            }
            (None, _) => format!("{size} is below the shortest supported length, {}", Self::MIN),
            (_, None) => format!("{size} is above the longest supported length, {}", Self::MAX),
        }))
    }
}

impl FromStr for FftSize {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let size: usize =
            text.trim().parse().map_err(|_| Invalid(format!("{text:?} is not a whole number")))?;
        size.try_into()
    }
}

/// The floating-point type that a transform is computed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Precision {
    /// Single precision
    #[default]
    F32,
    /// Double precision
    F64,
}

/// `size` frames are tapered by `window`, then padded with zeros to `length`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transform {
    pub(crate) size: usize,
    pub(crate) length: usize,
    pub(crate) window: Window,
    pub(crate) precision: Precision,
}

impl Transform {
    /// Single precision, with no padding.
    pub(crate) fn plain(size: usize, window: Window) -> Self {
        Self { size, length: size, window, precision: Precision::F32 }
    }

    /// The number of bins, from DC up to Nyquist.
    pub(crate) fn bin_count(self) -> usize {
        self.length / 2 + 1
    }

    pub(crate) fn bins(self, rate: SampleRate) -> Bins {
        Bins { rate, length: self.length }
    }

    /// The window's noise bandwidth, in bins of the padded transform.
    pub(crate) fn noise_bins(self) -> f64 {
        self.window.noise_bandwidth(self.size) * self.length as f64 / self.size as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_size_is_near_85_ms() {
        let sizes =
            [220, 8000, 44_100, 48_000, 96_000, 384_000].map(|hz| FftSize::default_for(SampleRate(hz)).get());
        assert_eq!(sizes, [256, 512, 4096, 4096, 8192, 8192]);
    }

    #[test]
    fn a_refusal_names_the_nearest_length_on_each_side() {
        assert!("44100".parse::<FftSize>().is_ok());
        assert!("4097".parse::<FftSize>().unwrap_err().0.ends_with("4096 and 4116"));
        assert!("15".parse::<FftSize>().unwrap_err().0.ends_with("16"));
        assert!("99999999999".parse::<FftSize>().unwrap_err().0.ends_with("1048576"));
    }
}

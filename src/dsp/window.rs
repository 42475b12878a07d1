//! Window functions. All are periodic.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::invalid::Invalid;

/// The taper that samples are multiplied by before a transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Window {
    /// The usual choice: narrow, with sidelobes that fall quickly.
    #[default]
    Hann,
    /// No taper.
    Rectangular,
    /// Sidelobes at −43 dB.
    Hamming,
    /// Sidelobes at −58 dB.
    Blackman,
    /// Four terms, with sidelobes at −92 dB.
    BlackmanHarris,
    /// Nuttall4c, with sidelobes at −98 dB.
    Nuttall,
    /// HFT144D, which reads a tone's level within 0.003 dB wherever it lies between bins.
    FlatTop,
    /// Kaiser's window with this β, from 0 to 40.
    Kaiser(f64),
    /// A Gaussian whose standard deviation is an eighth of the length.
    Gaussian,
}

impl Window {
    /// Every window, with Kaiser's at its default β.
    pub(crate) const ALL: [Self; 9] = [
        Self::Hann,
        Self::Rectangular,
        Self::Hamming,
        Self::Blackman,
        Self::BlackmanHarris,
        Self::Nuttall,
        Self::FlatTop,
        Self::Kaiser(3.0 * PI),
        Self::Gaussian,
    ];
    pub(crate) const MAX_BETA: f64 = 40.0;

    /// The name as the command line and the settings file spell it.
    fn key(self) -> String {
        self.label().to_lowercase().replace(' ', "-")
    }

    /// The name as the window shows it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Hann => "Hann",
            Self::Rectangular => "Rectangular",
            Self::Hamming => "Hamming",
            Self::Blackman => "Blackman",
            Self::BlackmanHarris => "Blackman-Harris",
            Self::Nuttall => "Nuttall",
            Self::FlatTop => "Flat top",
            Self::Kaiser(_) => "Kaiser",
            Self::Gaussian => "Gaussian",
        }
    }

    /// The value at `phase`, which runs from 0 at the first frame to 1 just after the last.
    fn at(self, phase: f64) -> f64 {
        let cosines = |terms: &[f64]| -> f64 {
            (0..).zip(terms).map(|(k, a)| a * (f64::from(k) * TAU * (phase - 0.5)).cos()).sum()
        };
        let from_centre = 2.0 * phase - 1.0;
        match self {
            Self::Rectangular => 1.0,
            Self::Hann => cosines(&[0.5, 0.5]),
            Self::Hamming => cosines(&[0.54, 0.46]),
            Self::Blackman => cosines(&[0.42, 0.5, 0.08]),
            Self::BlackmanHarris => cosines(&[0.35875, 0.48829, 0.14128, 0.01168]),
            Self::Nuttall => cosines(&[0.3635819, 0.4891775, 0.1365995, 0.0106411]),
            Self::FlatTop => {
                cosines(&[1.0, 1.96760033, 1.57983607, 0.81123644, 0.22583558, 0.02773848, 0.0009036])
            }
            Self::Kaiser(beta) => bessel_i0(beta * (1.0 - from_centre * from_centre).sqrt()),
            Self::Gaussian => (-8.0 * from_centre * from_centre).exp(),
        }
    }

    /// The window over `size` frames, scaled to sum to 2.
    ///
    /// With that scale, |X|² of a full-scale sine on a bin is 1.
    pub(crate) fn coefficients(self, size: usize) -> Vec<f64> {
        let mut values: Vec<f64> = (0..size).map(|n| self.at(n as f64 / size as f64)).collect();
        let scale = 2.0 / values.iter().sum::<f64>();
        values.iter_mut().for_each(|value| *value *= scale);
        values
    }

    /// The derivative of [`Self::coefficients`], per frame, with the steps at the ends of a window that has them.
    pub(crate) fn slopes(self, size: usize) -> Vec<f64> {
        const STEP: f64 = 1e-6;
        let phases = (0..size).map(|n| n as f64 / size as f64);
        let scale = 2.0 / phases.clone().map(|phase| self.at(phase)).sum::<f64>();
        let slope = |phase: f64| {
            let (before, after) = ((phase - STEP).max(0.0), phase + STEP);
            scale * (self.at(after) - self.at(before)) / (after - before) / size as f64
        };
        let mut slopes: Vec<f64> = phases.map(slope).collect();
        slopes[0] += scale * self.at(0.0);
        slopes[size - 1] -= scale * self.at(1.0);
        slopes
    }

    /// The equivalent noise bandwidth, in bins of an unpadded transform.
    pub(crate) fn noise_bandwidth(self, size: usize) -> f64 {
        size as f64 * self.coefficients(size).iter().map(|w| w * w).sum::<f64>() / 4.0
    }

    /// How many windows must overlap for their squares to sum to a constant, so that every frame weighs
    /// the same. The square of a sum of K cosines has 2K − 1, and needs as many.
    pub(crate) fn overlaps_for_even_weight(self) -> usize {
        match self {
            Self::Rectangular | Self::Hann | Self::Hamming => 4,
            Self::Blackman | Self::BlackmanHarris | Self::Nuttall => 8,
            Self::FlatTop | Self::Kaiser(_) | Self::Gaussian => 16,
        }
    }
}

/// The modified Bessel function of the first kind and order 0, by its power series.
fn bessel_i0(x: f64) -> f64 {
    let terms = (1..).scan(1.0, |term: &mut f64, k| {
        *term *= (x / (2.0 * f64::from(k))).powi(2);
        Some(*term)
    });
    1.0 + terms.take_while(|&term| term > 1e-18).sum::<f64>()
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kaiser(beta) => write!(f, "kaiser:{beta}"),
            other => f.write_str(&other.key()),
        }
    }
}

impl FromStr for Window {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = text.trim().to_lowercase();
        if let Some(beta) = text.strip_prefix("kaiser:") {
            let beta = beta.trim().parse().ok().filter(|beta| (0.0..=Self::MAX_BETA).contains(beta));
            return beta
                .map(Self::Kaiser)
                .ok_or(Invalid(format!("Kaiser's beta runs from 0 to {}", Self::MAX_BETA)));
        }
        let found = Self::ALL.into_iter().find(|window| window.key() == text);
        found.ok_or_else(|| Invalid(format!("the windows are {}", Self::ALL.map(Self::key).join(", "))))
    }
}

impl TryFrom<String> for Window {
    type Error = Invalid;
    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

/// How much a Hann window overlaps itself. `lag` is a fraction of its length.
pub(crate) fn hann_autocorrelation(lag: f64) -> f64 {
    (1.0 - lag) * (2.0 + (TAU * lag).cos()) / 3.0 + (TAU * lag).sin() / TAU
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;

    /// Noise bandwidth in bins and the error half a bin off in dB, from Heinzel, Rüdiger and Schilling (2002).
    const PUBLISHED: [(Window, f64, f64); 6] = [
        (Window::Rectangular, 1.0, -3.9224),
        (Window::Hann, 1.5, -1.4236),
        (Window::Hamming, 1.3628, -1.7514),
        (Window::BlackmanHarris, 2.0044, -0.8256),
        (Window::Nuttall, 1.9761, -0.8506),
        (Window::FlatTop, 4.5386, 0.0),
    ];

    #[test]
    fn windows_match_their_published_figures() {
        for (window, bandwidth, scalloping) in PUBLISHED {
            assert!((window.noise_bandwidth(4096) - bandwidth).abs() < 1e-4, "{window}");
            let turned = (0..).zip(window.coefficients(4096));
            let response: Complex64 =
                turned.map(|(n, w)| Complex64::from_polar(w / 2.0, PI * f64::from(n) / 4096.0)).sum();
            assert!((20.0 * response.norm().log10() - scalloping).abs() < 0.0022, "{window}");
        }
        assert!((Window::Kaiser(4.0 * PI).noise_bandwidth(4096) - 2.054).abs() < 0.002);
    }

    #[test]
    fn names_round_trip_in_any_letter_case() {
        for window in Window::ALL {
            assert_eq!(window.to_string().to_uppercase().parse(), Ok(window));
        }
        assert_eq!("kaiser".parse(), Ok(Window::Kaiser(3.0 * PI)));
        assert!("kaiser:nan".parse::<Window>().is_err());
    }
}

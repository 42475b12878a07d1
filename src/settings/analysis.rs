//! The settings that decide a measurement's numbers.

use serde::{Deserialize, Serialize};

use super::{Channel, Crossovers, FftSize, Precision, Transform};
use crate::dsp::{Grid, Window};
use crate::invalid::Invalid;
use crate::units::{Frames, SampleRate};

/// The distance from one window to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Step {
    /// The percentage of a window that the next one shares.
    Overlap(f64),
    /// A number of frames.
    Hop(u32),
}

/// What to analyse and how. [`Self::check`] tests the fields that can't be judged alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AnalysisSettings {
    /// `None` follows the sample rate.
    pub(crate) fft: Option<FftSize>,
    /// How long a window that follows the sample rate is. `None` is the default size.
    pub(crate) fft_seconds: Option<f64>,
    pub(crate) step: Step,
    pub(crate) window: Window,
    pub(crate) pad: usize,
    pub(crate) precision: Precision,
    pub(crate) channel: Channel,
    pub(crate) crossovers: Crossovers,
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        Self {
            fft: None,
            fft_seconds: None,
            step: Step::Overlap(75.0),
            window: Window::Hann,
            pad: 1,
            precision: Precision::F32,
            channel: Channel::Loudest,
            crossovers: Crossovers::default(),
        }
    }
}

impl AnalysisSettings {
    pub(crate) const MAX_PAD: usize = 16;

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        let length = self.fft.map_or(0, FftSize::get).saturating_mul(self.pad);
        let fault = match self.step {
            _ if !(1..=Self::MAX_PAD).contains(&self.pad) => {
                format!("padding runs from 1 to {}", Self::MAX_PAD)
            }
            _ if length > FftSize::MAX => {
                format!("the padded transform length, {length}, is above the limit of {}", FftSize::MAX)
            }
            _ if self.fft_seconds.is_some_and(|seconds| !(0.0..=60.0).contains(&seconds)) => {
                "a window lasts up to 60 seconds".to_owned()
            }
            Step::Overlap(percent) if !(0.0..100.0).contains(&percent) => {
                "the overlap is a percentage from 0 to below 100".to_owned()
            }
            Step::Hop(0) => "the hop is at least 1 frame".to_owned(),
            _ => return Ok(()),
        };
        Err(Invalid(fault))
    }

    /// The window's length when none is chosen.
    pub(crate) fn automatic_size(&self, rate: SampleRate) -> FftSize {
        let longest = FftSize::MAX / self.pad.max(1);
        self.fft_seconds
            .map_or(FftSize::default_for(rate), |seconds| FftSize::near(seconds, rate, 32, longest))
    }

    pub(crate) fn transform(&self, rate: SampleRate) -> Transform {
        let size = self.fft.unwrap_or(self.automatic_size(rate)).get();
        Transform { size, length: size * self.pad, window: self.window, precision: self.precision }
    }

    pub(crate) fn grid(&self, rate: SampleRate) -> Grid {
        let size = self.transform(rate).size;
        let hop = match self.step {
            Step::Overlap(percent) => (size as f64 * (1.0 - percent / 100.0)).round().max(1.0) as i64,
            Step::Hop(frames) => frames.into(),
        };
        Grid { size: Frames::of(size), hop: Frames(hop) }
    }

    /// The percentage of a window that the next one shares.
    pub(crate) fn overlap_percent(&self, rate: SampleRate) -> f64 {
        let grid = self.grid(rate);
        match self.step {
            Step::Overlap(percent) => percent,
            Step::Hop(_) => (100.0 * (1.0 - grid.hop.0 as f64 / grid.size.0 as f64)).max(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_may_not_pass_the_longest_transform() {
        let settings = AnalysisSettings { fft: "524288".parse().ok(), pad: 2, ..Default::default() };
        assert_eq!(settings.check(), Ok(()));
        assert!(AnalysisSettings { pad: 3, ..settings }.check().unwrap_err().0.contains("1048576"));
    }

    #[test]
    fn the_default_grid_at_48_khz_is_4096_by_1024() {
        let grid = AnalysisSettings::default().grid(SampleRate(48_000));
        assert_eq!(grid, Grid { size: Frames(4096), hop: Frames(1024) });
    }
}

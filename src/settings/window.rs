//! What the window shows around the spectrogram.

use serde::{Deserialize, Serialize};

/// What the plot holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PlotKind {
    #[default]
    Spectrogram,
    Waveform,
    Both,
}

impl PlotKind {
    pub(crate) const ALL: [Self; 3] = [Self::Spectrogram, Self::Waveform, Self::Both];
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WindowSettings {
    pub(crate) plot: PlotKind,
    /// Whether the waveform's height goes with its level in dB, and not with its amplitude.
    pub(crate) waveform_db: bool,
    pub(crate) side_spectrum: bool,
    /// The width and height of an exported picture, in pixels.
    pub(crate) picture_size: [usize; 2],
}

impl Default for WindowSettings {
    fn default() -> Self {
        Self {
            plot: PlotKind::default(),
            waveform_db: false,
            side_spectrum: true,
            picture_size: [1920, 1080],
        }
    }
}

//! What a figure shows.

use std::sync::Arc;

use super::Margins;
use super::layout::Layout;
use crate::audio::Cue;
use crate::calibration::Calibration;
use crate::invalid::Invalid;
use crate::plot::TimeLabels;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings};
use crate::spectrogram::layer::LayerKey;
use crate::tape::Tape;

/// What a picture shows.
#[derive(Clone, Debug)]
pub(crate) struct FigureSpec {
    pub(crate) tape: Arc<Tape>,
    pub(crate) title: String,
    /// Stacked from the top, on one time axis. They take the place of the channel in `analysis`.
    pub(crate) lanes: Vec<Channel>,
    /// One for each lane, or none at all.
    pub(crate) calibrations: Vec<Calibration>,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    pub(crate) time_labels: TimeLabels,
    pub(crate) annotations: Vec<Cue>,
    /// The width and height of the whole image, in pixels.
    pub(crate) size: [usize; 2],
}

impl FigureSpec {
    /// Checks that the figure can be drawn, and places its parts.
    pub(super) fn layout(&self, margins: Margins) -> Result<Layout, Invalid> {
        self.analysis.check()?;
        self.lanes.iter().try_for_each(|lane| lane.check(self.tape.format().channels))?;
        Layout::new(self.size, self.lanes.len(), margins)
    }

    /// The key of a lane that is `height` pixels high, with a column for each window.
    pub(super) fn key(&self, channel: Channel, height: usize) -> LayerKey {
        LayerKey::of_picture(
            &self.tape,
            &AnalysisSettings { channel, ..self.analysis },
            &self.display,
            height,
        )
    }
}

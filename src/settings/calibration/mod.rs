//! SKELETON.

use crate::units::Hz;

/// What turns a level in dBFS into one that the microphone heard. It is cheap to clone and to compare.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Calibration {
    /// The dB SPL of 0 dBFS.
    pub(crate) spl_offset: Option<f64>,
}

impl Calibration {
    /// What a power at `hz` is multiplied by, to undo the microphone's response.
    pub(crate) fn gain(&self, _hz: Hz) -> f64 {
        1.0
    }

    /// What is added to a phase at `hz`, in degrees, to undo the microphone's response.
    pub(crate) fn phase(&self, _hz: Hz) -> f64 {
        0.0
    }

    /// What is added to a level in dBFS to show it in [`Self::unit`].
    pub(crate) fn offset(&self) -> f64 {
        self.spl_offset.unwrap_or(0.0)
    }

    pub(crate) fn unit(&self) -> &'static str {
        if self.spl_offset.is_some() { "dB SPL" } else { "dBFS" }
    }
}

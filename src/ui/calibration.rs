//! SKELETON.

use super::screen::Scene;
use crate::settings::calibration::Calibration;

impl Scene<'_> {
    /// The calibration of the input and channel on screen.
    pub(super) fn calibration(&self) -> Calibration {
        Calibration::default()
    }
}

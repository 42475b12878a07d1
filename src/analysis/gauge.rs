//! Measurements that can be read while they run.

use std::fmt::Debug;

use super::sweep::Measurement;
use crate::backend::Compute;
use crate::tape::{Format, Tape};
use crate::units::Frame;

/// A measurement that the window follows: live, through a selection or through a file.
pub(crate) trait Gauge: Measurement {
    /// Everything but the audio that its result depends on. A change starts it afresh.
    type Settings: Clone + Debug + PartialEq;

    /// A gauge for the audio from `start` on.
    fn start(settings: &Self::Settings, format: Format, start: Frame) -> Self;

    /// The result so far, once the audio up to `end` has been added.
    fn read(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> Self::Result;
}

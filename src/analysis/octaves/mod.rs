//! SKELETON.

use super::gauge::Gauge;
use super::sweep::Measurement;
use crate::backend::Compute;
use crate::tape::{Format, Tape};
use crate::units::Frame;

pub(crate) struct OctavesGauge;

impl Measurement for OctavesGauge {
    type Result = ();

    fn add(&mut self, _: &mut Compute, _: &Tape, _: Frame) {}

    fn needed_from(&self) -> Frame {
        Frame(i64::MAX)
    }

    fn finish(self, _: &mut Compute, _: &Tape, _: Frame) {}
}

impl Gauge for OctavesGauge {
    type Settings = ();

    fn start((): &(), _: Format, _: Frame) -> Self {
        Self
    }

    fn read(&mut self, _: &mut Compute, _: &Tape, _: Frame) {}
}

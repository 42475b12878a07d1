//! The measurements of the dock's tabs. One that isn't wished for costs nothing.

use std::sync::Arc;

use super::follower::{Follower, Shown, Wish};
use crate::analysis::distortion::DistortionGauge;
use crate::analysis::gauge::Gauge;
use crate::analysis::loudest::PerChannel;
use crate::analysis::loudness::LoudnessGauge;
use crate::analysis::octaves::OctavesGauge;
use crate::analysis::peaks::PeaksGauge;
use crate::analysis::spectra::SpectrumGauge;
use crate::analysis::sweep::Measurement;
use crate::analysis::transfer::TransferGauge;
use crate::backend::Compute;
use crate::tape::Tape;

pub(crate) type WishFor<G> = Option<Wish<<G as Gauge>::Settings>>;
pub(crate) type ShownBy<G> = Shown<<G as Measurement>::Result>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Wishes {
    pub(crate) spectrum: WishFor<PerChannel<SpectrumGauge>>,
    pub(crate) peaks: WishFor<PerChannel<PeaksGauge>>,
    pub(crate) octaves: WishFor<PerChannel<OctavesGauge>>,
    pub(crate) loudness: WishFor<LoudnessGauge>,
    pub(crate) distortion: WishFor<PerChannel<DistortionGauge>>,
    pub(crate) transfer: WishFor<TransferGauge>,
}

#[derive(Clone, Default)]
pub(crate) struct Readings {
    pub(crate) spectrum: ShownBy<PerChannel<SpectrumGauge>>,
    pub(crate) peaks: ShownBy<PerChannel<PeaksGauge>>,
    pub(crate) octaves: ShownBy<PerChannel<OctavesGauge>>,
    pub(crate) loudness: ShownBy<LoudnessGauge>,
    pub(crate) distortion: ShownBy<PerChannel<DistortionGauge>>,
    pub(crate) transfer: ShownBy<TransferGauge>,
}

#[derive(Default)]
pub(super) struct Gauges {
    spectrum: Follower<PerChannel<SpectrumGauge>>,
    peaks: Follower<PerChannel<PeaksGauge>>,
    octaves: Follower<PerChannel<OctavesGauge>>,
    loudness: Follower<LoudnessGauge>,
    distortion: Follower<PerChannel<DistortionGauge>>,
    transfer: Follower<TransferGauge>,
}

impl Gauges {
    pub(super) fn want(&mut self, wishes: Wishes) {
        self.spectrum.want(wishes.spectrum);
        self.peaks.want(wishes.peaks);
        self.octaves.want(wishes.octaves);
        self.loudness.want(wishes.loudness);
        self.distortion.want(wishes.distortion);
        self.transfer.want(wishes.transfer);
    }

    /// Returns whether more is left to do.
    pub(super) fn step(&mut self, tape: &Arc<Tape>, compute: &mut Compute) -> bool {
        self.spectrum.step(tape, compute)
            | self.peaks.step(tape, compute)
            | self.octaves.step(tape, compute)
            | self.loudness.step(tape, compute)
            | self.distortion.step(tape, compute)
            | self.transfer.step(tape, compute)
    }

    pub(super) fn readings(&self) -> Readings {
        Readings {
            spectrum: self.spectrum.shown.clone(),
            peaks: self.peaks.shown.clone(),
            octaves: self.octaves.shown.clone(),
            loudness: self.loudness.shown.clone(),
            distortion: self.distortion.shown.clone(),
            transfer: self.transfer.shown.clone(),
        }
    }
}

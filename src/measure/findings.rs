//! What the window says of a file as a whole.

use super::bandwidth::{Bandwidth, BandwidthSearch};
use super::levels::SpanLevels;
use super::loudest::{Greatest, PerChannel};
use super::{Gauge, Measurement};
use crate::backend::Compute;
use crate::settings::Channel;
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame};

/// What one channel of a file shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Findings {
    pub(crate) bandwidth: Bandwidth,
    /// The greatest sample and the number of clipped ones, over every channel.
    pub(crate) peak: Db,
    pub(crate) clipped: u64,
    /// The loudest of several channels.
    pub(crate) leader: Option<Channel>,
    /// That channel, if the mix lies far below it.
    pub(crate) louder_than_mix: Option<Channel>,
}

pub(crate) struct FindingsGauge {
    search: PerChannel<BandwidthSearch>,
    levels: SpanLevels,
}

impl Measurement for FindingsGauge {
    /// `None` until all of the file has been read.
    type Result = Option<Findings>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.search.add(compute, tape, end);
        self.levels.add(compute, tape, end);
    }

    fn needed_from(&self) -> Frame {
        self.search.needed_from().min(self.levels.needed_from())
    }

    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> Option<Findings> {
        let levels = self.levels.finish(compute, tape, end);
        let bandwidth = self.search.finish(compute, tape, end);
        let channels = levels.channels();
        let peak = channels.iter().map(|channel| channel.peak_dbfs).fold(Db::SILENCE, Db::greater);
        let clipped = channels.iter().map(|channel| channel.clipped).sum();
        Some(Findings {
            bandwidth,
            peak,
            clipped,
            leader: levels.leader(),
            louder_than_mix: levels.cancelled_mix(),
        })
    }
}

impl Gauge for FindingsGauge {
    type Settings = Channel;

    fn start(&channel: &Channel, format: Format, start: Frame) -> Self {
        Self {
            search: BandwidthSearch::start(channel, format, start),
            levels: SpanLevels::new(format, start),
        }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Option<Findings> {
        None
    }
}

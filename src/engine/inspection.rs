//! What is measured of a whole file, in the time that the picture leaves over.

use crate::analysis::bandwidth::{Bandwidth, BandwidthSearch};
use crate::analysis::levels::Levels;
use crate::analysis::loudest::PerChannel;
use crate::analysis::sweep::Measurement;
use crate::backend::Compute;
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};

/// The samples read in one step, over all channels. They take a few milliseconds.
const SLICE: usize = 1 << 18;

/// What one channel of a file shows as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Findings {
    pub(crate) bandwidth: Bandwidth,
    /// The loudest of several channels.
    pub(crate) leader: Option<Channel>,
    /// That channel, if the mix lies far below it.
    pub(crate) louder_than_mix: Option<Channel>,
}

/// Goes once through one channel of a file, as far as it has loaded.
pub(super) struct Inspection {
    /// The tape's id, and the channel.
    pub(super) subject: (u64, Channel),
    pub(super) findings: Option<Findings>,
    /// `None` once it is finished.
    search: Option<PerChannel<BandwidthSearch>>,
    levels: Levels,
    position: Frame,
}

impl Inspection {
    pub(super) fn new(tape: &Tape, channel: Channel) -> Self {
        let (format, position) = (tape.format(), tape.span().start);
        let search = Some(BandwidthSearch::start(channel, format, position));
        Self { subject: (tape.id(), channel), findings: None, search, levels: Levels::new(format), position }
    }

    /// Does one slice of the work. Returns whether more can be done now.
    pub(super) fn step(&mut self, tape: &Tape, compute: &mut Compute) -> bool {
        let Some(search) = &mut self.search else { return false };
        let (is_loaded, end) = (tape.is_finished(), tape.span().end);
        let length = Frames::of(SLICE / tape.format().channels);
        if !is_loaded && end < self.position + length {
            return false;
        }
        let slice = Span::new(self.position, end.min(self.position + length));
        search.add(compute, tape, slice.end);
        self.levels.add(tape, slice);
        self.position = slice.end;
        if let Some(search) = self.search.take_if(|_| is_loaded && slice.end == end) {
            let bandwidth = search.finish(compute, tape, end);
            self.findings = Some(Findings {
                bandwidth,
                leader: self.levels.leader(),
                louder_than_mix: self.levels.cancelled_mix(),
            });
        }
        self.search.is_some()
    }
}

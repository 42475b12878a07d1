//! How a live input is doing: its peak, its clipping, and which channels carry signal.

use super::{ChannelLevel, Levels};
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Db, Frame, Span};

/// The seconds over which channels are judged.
const BLOCK: f64 = 1.0;

/// What the window says about an input.
#[derive(Clone, Debug)]
pub(crate) struct Health {
    /// The greatest sample of any channel since the last reset.
    pub(crate) peak: Db,
    /// The clipped samples of every channel since the last reset.
    pub(crate) clipped: u64,
    /// Each channel's RMS level over the last whole second. Empty before that, and in a gap.
    pub(crate) channels: Vec<Db>,
    /// The loudest of several channels in that second.
    pub(crate) leader: Option<Channel>,
    /// That channel, when the mix has lain 5 dB or more below it for two seconds.
    pub(crate) louder_than_mix: Option<Channel>,
}

impl Default for Health {
    fn default() -> Self {
        Self { peak: Db::SILENCE, clipped: 0, channels: Vec::new(), leader: None, louder_than_mix: None }
    }
}

impl Health {
    /// Whether every sample of the last second was zero.
    pub(crate) fn is_digital_silence(&self) -> bool {
        !self.channels.is_empty() && self.channels.iter().all(|level| level.is_silence())
    }
}

/// Looks at every sample of a take.
pub(crate) struct HealthWatch {
    since_reset: Levels,
    block: Levels,
    block_start: Frame,
    seen: Frame,
    mix_was_low: bool,
    health: Health,
}

impl HealthWatch {
    pub(crate) fn new(tape: &Tape) -> Self {
        let (levels, start) = (|| Levels::new(tape.format()), tape.span().start);
        Self {
            since_reset: levels(),
            block: levels(),
            block_start: start,
            seen: start,
            mix_was_low: false,
            health: Health::default(),
        }
    }

    pub(crate) fn reset_peak(&mut self, tape: &Tape) {
        self.since_reset = Levels::new(tape.format());
    }

    pub(crate) fn advance(&mut self, tape: &Tape) {
        let new = Span::new(self.seen, tape.span().end);
        self.seen = new.end;
        self.since_reset.add(tape, new);
        self.block.add(tape, new);
        let totals = self.since_reset.channels();
        self.health.peak = Db(totals.iter().map(|channel| channel.peak_dbfs.0).fold(Db::SILENCE.0, f64::max));
        self.health.clipped = totals.iter().map(|channel| channel.clipped).sum();

        let block = Span::new(self.block_start, self.seen);
        if tape.format().rate.seconds_from_frames(block.length()) >= BLOCK {
            let levels = std::mem::replace(&mut self.block, Levels::new(tape.format()));
            let channels = if tape.has_gap_in(block) { Vec::new() } else { levels.channels() };
            self.health.channels = channels.iter().map(|channel: &ChannelLevel| channel.rms_dbfs).collect();
            self.health.leader = levels.leader();
            let louder = levels.cancelled_mix();
            self.health.louder_than_mix = louder.filter(|_| self.mix_was_low);
            (self.mix_was_low, self.block_start) = (louder.is_some(), self.seen);
        }
    }

    pub(crate) fn health(&self) -> &Health {
        &self.health
    }
}

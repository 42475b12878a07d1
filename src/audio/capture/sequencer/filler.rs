//! After a stall of its own, PipeWire may run the cycles that it missed all at once. They hold zeros, and are no audio.

use std::time::Duration;

use crate::audio::capture::ring::Block;

/// Finds the blocks of zeros in a burst that follows a stall in mid-sound.
#[derive(Default)]
pub(super) struct Filler {
    /// When the last block arrived.
    arrived: f64,
    had_sound: bool,
    is_in_burst: bool,
    /// Whether the last block came at the usual pace.
    was_on_time: bool,
    /// The share of a cycle that the last filler lacked. The server sends a large cycle in parts, and keeps the last
    /// part until the next cycle.
    missing_share: f64,
}

impl Filler {
    /// `ticks` have passed since the last block. They show whether the stall was the server's: a backlog that
    /// waited for this process is real audio, silent or not.
    pub(super) fn is_filler(&mut self, block: &Block, seconds: f64, cycle: f64, ticks: u32) -> bool {
        let wait = block.arrived.seconds - self.arrived;
        let is_on_time = (0.5..1.9).contains(&(wait / cycle));
        if wait / cycle >= 1.9 {
            let was_watching = f64::from(ticks.saturating_add(1)) * TICK.as_secs_f64() > wait / 2.0;
            self.is_in_burst = was_watching && (self.had_sound || self.is_in_burst);
        } else if is_on_time && self.was_on_time {
            self.is_in_burst = false;
        }
        self.was_on_time = is_on_time;
        self.arrived = block.arrived.seconds;
        self.had_sound = block.samples.iter().any(|&sample| sample != 0.0);
        let is_plain = block.overrun.0 == 0 && block.interruption.is_none();
        let is_due = self.is_in_burst && !is_on_time || self.missing_share > 1e-6;
        let is_filler = is_due && !self.had_sound && is_plain;
        let missing = self.missing_share - seconds / cycle;
        self.missing_share = if is_filler { (missing + 1e-9).rem_euclid(1.0) } else { 0.0 };
        is_filler
    }
}

/// How often [`Sequencer::tick`] is called.
pub(in crate::audio::capture) const TICK: Duration = Duration::from_millis(50);

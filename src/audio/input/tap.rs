//! One open connection to an input, and the blocks that it gives.

use std::fmt::Display;
use std::time::{Duration, Instant};

use super::InputInfo;
use crate::audio::AudioError;
use crate::tape::{Format, GapCause};
use crate::units::Frames;

/// How often an input is asked to deliver.
pub(super) const PERIOD: Duration = Duration::from_millis(10);

/// An open input. It is read on the thread that opened it, and any call may hang, as may dropping it.
pub(super) trait Tap {
    fn format(&self) -> Format;

    /// The next block, or `None` after a while without one. An error ends the connection.
    fn read(&mut self) -> Result<Option<Block>, AudioError>;
}

/// Consecutive frames, and what is missing just before them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Block {
    /// Whole frames, interleaved.
    pub(super) samples: Vec<f32>,
    pub(super) arrived: Instant,
    /// The frames that didn't fit the ring.
    pub(super) overrun: Frames,
    /// A loss that the driver reported without its length.
    pub(super) interruption: Option<GapCause>,
}

#[cfg(any(test, target_os = "linux"))]
impl Block {
    pub(super) fn new(samples: Vec<f32>, arrived: Instant) -> Self {
        Self { samples, arrived, overrun: Frames(0), interruption: None }
    }
}

pub(super) fn unplugged(input: &InputInfo) -> AudioError {
    AudioError::Failed(format!("{} is disconnected", input.name))
}

pub(super) fn cannot_open(input: &InputInfo, reason: impl Display) -> AudioError {
    AudioError::Failed(format!("{} can't be opened: {reason}", input.name))
}

pub(super) fn not_answering() -> AudioError {
    AudioError::Failed("the sound system is not answering".to_owned())
}

//! One way in which a device can run.

use cpal::SupportedStreamConfigRange;

use crate::audio::host::InputInfo;
use crate::tape::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Input,
    /// Capturing what an output plays.
    Loopback,
    Output,
}

impl Direction {
    pub(super) fn of(input: &InputInfo) -> Self {
        if input.is_system_audio() { Self::Loopback } else { Self::Input }
    }
}

/// One way to open a device.
pub(super) struct Mode {
    pub(super) range: SupportedStreamConfigRange,
    /// Whether the card's samples are 24 bits in three bytes, which are widened on the way.
    pub(super) is_packed: bool,
}

impl Mode {
    pub(super) fn plain(range: SupportedStreamConfigRange) -> Self {
        Self { range, is_packed: false }
    }

    pub(super) fn bits(&self) -> u32 {
        if self.is_packed { 24 } else { self.range.sample_format().bits_per_sample() }
    }

    pub(super) fn encoding(&self) -> Encoding {
        if self.range.sample_format().is_float() { Encoding::Float } else { Encoding::Integer(self.bits()) }
    }
}

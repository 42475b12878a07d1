//! Why a file is not read.

use crate::audio::source::AudioError;
use crate::invalid::Invalid;

/// Why the built-in decoders don't take a file.
pub(super) enum Refusal {
    /// It is in this format, which ffmpeg may read.
    Foreign(String),
    /// Its format can't be told, though ffmpeg may know it.
    Unknown,
    /// It is of no use to try ffmpeg.
    Failed(AudioError),
}

impl Refusal {
    pub(super) fn foreign(name: impl Into<String>) -> Self {
        Self::Foreign(name.into())
    }
}

impl From<AudioError> for Refusal {
    fn from(error: AudioError) -> Self {
        Self::Failed(error)
    }
}

impl From<Invalid> for Refusal {
    fn from(limit: Invalid) -> Self {
        Self::Failed(limit.into())
    }
}

pub(super) fn failed(message: impl Into<String>) -> AudioError {
    AudioError::Failed(message.into())
}

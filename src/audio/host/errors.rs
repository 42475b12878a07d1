//! The messages that every host gives.

use std::fmt::Display;

use crate::audio::source::AudioError;

impl From<cpal::Error> for AudioError {
    fn from(error: cpal::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub(in crate::audio) const NOT_ANSWERING: &str = "the sound system is not answering";

pub(in crate::audio) fn cannot_open(name: &str, reason: impl Display) -> AudioError {
    AudioError::Failed(format!("{name} can't be opened: {reason}"))
}

pub(in crate::audio) fn cannot_play(name: &str, reason: impl Display) -> AudioError {
    AudioError::Failed(format!("can't play on \"{name}\": {reason}"))
}

pub(super) fn missing_output(id: Option<&str>) -> AudioError {
    AudioError::Failed(match id {
        Some(id) => format!("the output \"{id}\" is not connected"),
        None => "there is no audio output".to_owned(),
    })
}

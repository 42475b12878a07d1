//! What every decoder has in common.

use std::panic::{self, AssertUnwindSafe};

use symphonia::core::codecs::audio::AudioCodecParameters;

use super::Tracks;
use super::refusal::failed;
use crate::audio::cue::Cue;
use crate::audio::source::AudioError;
use crate::audio::tags::Tags;
use crate::tape::{Format, GapCause};
use crate::units::Frames;

/// One way of getting samples out of a file.
pub(super) trait Decoder {
    /// The length, when it can be told without reading the audio.
    fn length(&self) -> Option<Frames>;

    fn cues(&self) -> Vec<Cue> {
        Vec::new()
    }

    fn tags(&self) -> Tags {
        Tags::default()
    }

    fn tracks(&self) -> Tracks {
        Tracks::default()
    }

    /// What a container says of its codec, if that decodes the audio.
    fn codec(&self) -> Option<&AudioCodecParameters> {
        None
    }

    /// Reads on a little, and leaves any interleaved samples in `samples`, which comes empty.
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError>;
}

/// What came of reading on.
pub(super) struct Decoded {
    /// The frames lost before the samples, and why.
    pub(super) lost: Frames,
    pub(super) cause: GapCause,
    /// The format of the samples, when there are any.
    pub(super) format: Option<Format>,
    pub(super) warning: Option<String>,
    pub(super) is_end: bool,
}

impl Decoded {
    pub(super) fn end(warning: Option<String>) -> Self {
        Self { warning, is_end: true, ..Self::default() }
    }
}

impl Default for Decoded {
    fn default() -> Self {
        Self { lost: Frames(0), cause: GapCause::Damaged, format: None, warning: None, is_end: false }
    }
}

/// Turns a decoder's panic over a malformed file into an error, so that its reader isn't left waiting.
pub(super) fn without_panics<T, E: From<AudioError>>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(failed("the file is malformed in a way that stopped its decoder").into()))
}

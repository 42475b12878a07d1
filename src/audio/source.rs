//! What every kind of audio source has in common.

use std::time::{Instant, SystemTime};

use super::file::Tracks;
use super::{Cue, Tags};
use crate::clock::Clock;
use crate::invalid::Invalid;
use crate::tape::{Format, GapCause, StoredTake};
use crate::units::Frames;

/// A stream of audio: an input, a file or the demo.
pub(crate) trait Source {
    /// The name to show: an input's name or a file's path.
    fn name(&self) -> String;

    /// What tells it from another source of the same name.
    fn id(&self) -> String {
        self.name()
    }

    /// Whether the audio arrives in real time, so that it can't wait for a reader.
    fn is_live(&self) -> bool;

    /// The length, when it can be told beforehand. A damaged file may still end elsewhere.
    fn expected_length(&self) -> Option<Frames> {
        None
    }

    fn cues(&self) -> Vec<Cue> {
        Vec::new()
    }

    fn tags(&self) -> Tags {
        Tags::default()
    }

    /// The clock of a take in `format` that is starting.
    fn clock(&self, format: Format) -> Option<Clock> {
        self.is_live().then(|| Clock::starting_now(format.rate))
    }

    fn tracks(&self) -> Tracks {
        Tracks::default()
    }

    /// All of the audio, if it can be read from any frame. `format` is that of the first take.
    fn in_place(&self, _format: Format, _: Access) -> Option<StoredTake> {
        None
    }

    /// The next thing that happened. A live source returns within about 100 ms, with [`Event::Idle`] if need be.
    fn next(&mut self) -> Result<Event<'_>, AudioError>;
}

/// How a file is going to be read in place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Access {
    /// From start to end, so that searching it first would gain nothing.
    Once,
    Anywhere,
    /// As one file of a timeline, which is open only while it is in use, and may still be being recorded.
    AmongMany,
}

/// One thing that happened to a source.
#[derive(Debug)]
pub(crate) enum Event<'a> {
    /// A take starts. This comes before any frames, and again when the rate or layout changes.
    Format(Format),
    /// Whole frames of finite, interleaved samples, and when the last of them reached the program.
    Frames { samples: &'a [f32], arrived: Instant },
    /// Frames were lost. A gap that is still growing arrives in pieces.
    Gap { lost: Frames, cause: GapCause },
    /// The wall clock at the end of the frames and gaps so far.
    Clock(SystemTime),
    /// The source is waiting for its input, for this reason. The next frames end the wait.
    Waiting(String),
    /// Something that the user should know, which doesn't stop the audio.
    Warning(String),
    /// Nothing happened.
    Idle,
    /// There is no more audio.
    End,
}

/// Why a source can't be opened or can't go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum AudioError {
    /// The system has no audio input at all.
    #[error("there is no audio input")]
    NoInput,
    /// The audio is outside the program's limits.
    #[error(transparent)]
    Unsupported(#[from] Invalid),
    /// Anything else, in words for the user.
    #[error("{0}")]
    Failed(String),
}

/// How a source is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Opening,
    Running,
    /// The input is away for this reason, and will resume when it returns.
    Waiting(String),
    Ended,
    Failed(AudioError),
}

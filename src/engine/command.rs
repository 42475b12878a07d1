//! What the engine is asked to do.

use std::path::PathBuf;

use super::{FrameRequest, Generate, NoticeId, Save};
use crate::audio::Cue;
use crate::audio::file::Location;
use crate::audio::playback::Listening;
use crate::settings::{DeviceChoice, InputSettings};
use crate::tape::TapeId;

pub(crate) enum Command {
    /// Work towards this, in place of what was asked for before.
    Want(Box<FrameRequest>),
    /// Start a new take from this input.
    Capture(InputSettings),
    UseDevice(DeviceChoice),
    /// Start listing audio and compute devices.
    ListDevices,
    /// Load a file or a pipe as a new take.
    Open(Location),
    /// Let go of the file on this tape.
    Close(TapeId),
    ClearHistory,
    /// Delete what is remembered of files' pictures.
    ClearSummaries,
    Listen(TapeId, Listening),
    StopListening,
    Save(Save, PathBuf),
    /// Have the recording carry these, in place of those before.
    SetCues(Vec<Cue>),
    StopRecording,
    Generate(Generate),
    ResetPeak,
    Notify(String),
    Dismiss(NoticeId),
}

//! The system's inputs and outputs, as cpal devices. `docs/capture.md` describes the hosts.
//!
//! A PulseAudio or PipeWire server is a cpal host of our own. Without one, cpal's native host serves.
//! Any call to a device may hang, so none is made on a thread that must go on.

mod catalog;
mod native;
mod priority;
#[cfg(target_os = "linux")]
mod pulse;
mod watcher;

use std::any::Any;
use std::fmt::Display;
use std::time::Duration;

use cpal::{BufferSize, ErrorKind, SampleFormat, StreamConfig};
use serde::{Deserialize, Serialize};

pub(crate) use self::catalog::{Catalog, InputInfo, InputKind, OutputInfo};
pub(crate) use self::native::restore_rates;
pub(super) use self::priority::Priority;
pub(super) use self::watcher::survey_in_time;
pub(crate) use self::watcher::{CatalogWatcher, list};
use super::AudioError;
use crate::settings::Invalid;
use crate::tape::Format;
use crate::units::{Frames, SampleRate};

/// The format to capture or play. What is left out is the device's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FormatRequest {
    pub(crate) rate: Option<SampleRate>,
    pub(crate) channels: Option<usize>,
}

impl FormatRequest {
    pub(super) fn applied_to(self, own: Format) -> Result<Format, Invalid> {
        Format::new(self.rate.unwrap_or(own.rate), self.channels.unwrap_or(own.channels), own.encoding)
    }
}

/// A device, and how to open a stream on it.
pub(super) struct Endpoint {
    pub(super) name: String,
    pub(super) device: cpal::Device,
    pub(super) format: Format,
    /// What the callback sees, which may be wider than the format's encoding.
    pub(super) sample_format: SampleFormat,
    /// The size to ask for when capturing.
    pub(super) buffer: Duration,
    /// The frames in each callback, if the host loses audio in whole multiples of that and doesn't tell.
    pub(super) cycle: Option<Frames>,
    /// How the format falls short of what was asked for.
    pub(super) warning: Option<String>,
    /// What must live as long as the stream.
    pub(super) _guards: Vec<Box<dyn Any>>,
}

impl Endpoint {
    /// Calls `build` with a buffer of this size and, if the device refuses that, with its own.
    pub(super) fn build_with_buffer<T>(
        &self,
        buffer: Duration,
        build: impl Fn(StreamConfig) -> Result<T, cpal::Error>,
    ) -> Result<T, cpal::Error> {
        let config = |buffer_size| StreamConfig {
            channels: self.format.channels as cpal::ChannelCount,
            sample_rate: self.format.rate.0,
            buffer_size,
        };
        let frames = self.format.rate.frames_from_seconds(buffer.as_secs_f64()).count().max(1);
        match build(config(BufferSize::Fixed(frames as cpal::FrameCount))) {
            Err(error) if error.kind() == ErrorKind::UnsupportedConfig => build(config(BufferSize::Default)),
            outcome => outcome,
        }
    }
}

/// Finds `input`, and never another in its place.
pub(super) fn find_input(input: &InputInfo, request: FormatRequest) -> Result<Endpoint, AudioError> {
    #[cfg(target_os = "linux")]
    if pulse::owns(input) {
        return pulse::find_input(input, request);
    }
    native::find_input(input, request)
}

/// Finds the output with this id, and never another in its place, or the default one.
pub(super) fn find_output(id: Option<&str>, request: FormatRequest) -> Result<Endpoint, AudioError> {
    #[cfg(target_os = "linux")]
    if let Some(endpoint) = pulse::find_output(id, request)? {
        return Ok(endpoint);
    }
    native::find_output(id, request)
}

/// Lists the machine's devices, and keeps what makes the next survey cheap.
#[derive(Default)]
struct Surveyor {
    #[cfg(target_os = "linux")]
    server: pulse::Surveyor,
    native: native::Surveyor,
}

impl Surveyor {
    /// Lists the sound server's devices if one is running, since it then owns the hardware.
    fn survey(&mut self) -> Result<Catalog, AudioError> {
        #[cfg(target_os = "linux")]
        if let Some(catalog) = self.server.survey()? {
            return Ok(catalog);
        }
        Ok(self.native.survey())
    }
}

impl From<cpal::Error> for AudioError {
    fn from(error: cpal::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub(super) const NOT_ANSWERING: &str = "the sound system is not answering";

pub(super) fn cannot_open(name: &str, reason: impl Display) -> AudioError {
    AudioError::Failed(format!("{name} can't be opened: {reason}"))
}

pub(super) fn cannot_play(name: &str, reason: impl Display) -> AudioError {
    AudioError::Failed(format!("can't play on \"{name}\": {reason}"))
}

fn missing_input(input: &InputInfo) -> AudioError {
    let state = if input.kind == InputKind::Application { "not playing" } else { "disconnected" };
    AudioError::Failed(format!("{} is {state}", input.name))
}

fn missing_output(id: Option<&str>) -> AudioError {
    AudioError::Failed(match id {
        Some(id) => format!("the output \"{id}\" is not connected"),
        None => "there is no audio output".to_owned(),
    })
}

//! A device that has been found, and the format to open it in.

use std::any::Any;
use std::time::Duration;

use cpal::{BufferSize, ErrorKind, SampleFormat, StreamConfig};
use serde::{Deserialize, Serialize};

use crate::invalid::Invalid;
use crate::tape::Format;
use crate::units::{Frames, SampleRate};

/// The format to capture or play. What is left out is the device's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FormatRequest {
    pub(crate) rate: Option<SampleRate>,
    pub(crate) channels: Option<usize>,
}

impl FormatRequest {
    pub(in crate::audio) fn applied_to(self, own: Format) -> Result<Format, Invalid> {
        Format::new(self.rate.unwrap_or(own.rate), self.channels.unwrap_or(own.channels), own.encoding)
    }
}

/// A device, and how to open a stream on it.
pub(in crate::audio) struct Endpoint {
    pub(in crate::audio) name: String,
    pub(in crate::audio) device: cpal::Device,
    pub(in crate::audio) format: Format,
    /// What the callback sees, which may be wider than the format's encoding.
    pub(in crate::audio) sample_format: SampleFormat,
    /// The size to ask for when capturing.
    pub(in crate::audio) buffer: Duration,
    /// The frames in each callback, if the host loses audio in whole multiples of that and doesn't tell.
    pub(in crate::audio) cycle: Option<Frames>,
    /// How the format falls short of what was asked for.
    pub(in crate::audio) warning: Option<String>,
    /// What must live as long as the stream.
    pub(in crate::audio) _guards: Vec<Box<dyn Any>>,
}

impl Endpoint {
    /// Calls `build` with a buffer of this size and, if the device refuses that, with its own.
    pub(in crate::audio) fn build_with_buffer<T>(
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

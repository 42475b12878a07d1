//! A running cpal input stream.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, SampleFormat, StreamConfig};

use super::ring::{self, Reader};
use super::tap::{Block, PERIOD, Tap};
use crate::audio::AudioError;
use crate::tape::Format;
use crate::units::Frames;

/// How long the reader may be away before frames are lost.
const RING_SECONDS: f64 = 4.0;
/// The most samples in the ring, whatever the format: 64 MiB.
const MAX_RING_SAMPLES: usize = 1 << 24;
/// How long a read waits for the callback.
const READ_PATIENCE: Duration = Duration::from_millis(30);

/// What an overrun in the driver does to a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnXrun {
    CarryOn,
    #[cfg(target_os = "linux")]
    Fail,
}

/// A cpal stream and the ring that its callback fills.
pub(super) struct Stream {
    format: Format,
    reader: Reader,
    failure: Receiver<cpal::Error>,
    _stream: cpal::Stream,
}

impl Stream {
    /// Starts a stream with a short period, or else with the device's own.
    pub(super) fn start(
        device: &Device,
        format: Format,
        sample_format: SampleFormat,
        on_xrun: OnXrun,
    ) -> Result<Self, cpal::Error> {
        let period = format.rate.frames_from_seconds(PERIOD.as_secs_f64()).count().max(1);
        let start = |buffer_size| {
            let channels = format.channels as cpal::ChannelCount;
            let config = StreamConfig { channels, sample_rate: format.rate.0, buffer_size };
            Self::start_with(device, config, format, sample_format, on_xrun)
        };
        start(BufferSize::Fixed(period as cpal::FrameCount)).or_else(|error| match error.kind() {
            ErrorKind::UnsupportedConfig => start(BufferSize::Default),
            _ => Err(error),
        })
    }

    fn start_with(
        device: &Device,
        config: StreamConfig,
        format: Format,
        sample_format: SampleFormat,
        on_xrun: OnXrun,
    ) -> Result<Self, cpal::Error> {
        let longest = Frames::of(MAX_RING_SAMPLES / format.channels);
        let capacity = format.rate.frames_from_seconds(RING_SECONDS).min(longest);
        let (mut writer, reader) = ring::ring(capacity, format.channels);
        let (fail, failure) = mpsc::sync_channel(1);
        let xrun = Arc::new(AtomicBool::new(false));
        let (xrun_seen, reading_thread) = (Arc::clone(&xrun), thread::current());

        let on_data = move |data: &cpal::Data, _: &cpal::InputCallbackInfo| {
            if xrun_seen.swap(false, Ordering::AcqRel) {
                writer.note_xrun();
            }
            writer.write(data);
        };
        let on_error = move |error: cpal::Error| match error.kind() {
            ErrorKind::RealtimeDenied => {}
            ErrorKind::Xrun if on_xrun == OnXrun::CarryOn => xrun.store(true, Ordering::Release),
            // A broken stream repeats its error until it is dropped. The first is enough.
            _ => {
                let _ = fail.try_send(error);
                reading_thread.unpark();
            }
        };
        let stream = device.build_input_stream_raw(config, sample_format, on_data, on_error, None)?;
        stream.play()?;
        Ok(Self { format, reader, failure, _stream: stream })
    }
}

impl Tap for Stream {
    fn format(&self) -> Format {
        self.format
    }

    fn read(&mut self) -> Result<Option<Block>, AudioError> {
        let block = self.reader.read().or_else(|| {
            thread::park_timeout(READ_PATIENCE);
            self.reader.read()
        });
        // Checked last, because frames that follow an error may be another device's.
        match self.failure.try_recv() {
            Ok(error) => Err(AudioError::Failed(error.to_string())),
            Err(_) => Ok(block),
        }
    }
}

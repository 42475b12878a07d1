//! A running cpal input stream.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, SampleFormat, StreamConfig};

use super::pacer::Pacer;
use super::ring::{self, Reader, Writer};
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

/// What lies behind a cpal device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Driver {
    Native,
    /// ALSA's `pulse` plug-in. cpal recovers from its xruns with a new stream on any source, so they are fatal.
    PulsePlugIn,
}

/// What runs on cpal's thread. It never allocates, locks, logs or panics.
pub(super) struct Callback {
    format: Format,
    writer: Writer,
    /// Set when the driver reports that it lost frames.
    xrun: Arc<AtomicBool>,
    pacer: Option<Pacer>,
}

impl Callback {
    /// The callback, and the other end of its ring, for the calling thread to read.
    pub(super) fn new(format: Format, driver: Driver) -> (Self, Reader) {
        let longest = Frames::of(MAX_RING_SAMPLES / format.channels);
        let capacity = format.rate.frames_from_seconds(RING_SECONDS).min(longest);
        let (writer, reader) = ring::ring(capacity, format.channels);
        let pacer = (driver == Driver::PulsePlugIn).then(|| Pacer::new(Instant::now()));
        (Self { format, writer, xrun: Arc::default(), pacer }, reader)
    }

    pub(super) fn run(&mut self, data: &cpal::Data) {
        let called = Instant::now();
        if self.xrun.swap(false, Ordering::AcqRel) {
            self.writer.note_xrun();
        }
        self.writer.write(data);
        if let Some(pacer) = &mut self.pacer {
            let seconds = self.format.rate.seconds_from_frames(Frames::of(data.len() / self.format.channels));
            pacer.rest(called, Duration::from_secs_f64(seconds));
        }
    }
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
        driver: Driver,
    ) -> Result<Self, cpal::Error> {
        let period = format.rate.frames_from_seconds(PERIOD.as_secs_f64()).count().max(1);
        // cpal asks for a buffer of two periods, which the plug-in cuts into three.
        let period = if driver == Driver::PulsePlugIn { period * 3 / 2 } else { period };
        let start = |buffer_size| {
            let channels = format.channels as cpal::ChannelCount;
            let config = StreamConfig { channels, sample_rate: format.rate.0, buffer_size };
            Self::start_with(device, config, format, sample_format, driver)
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
        driver: Driver,
    ) -> Result<Self, cpal::Error> {
        let (mut callback, reader) = Callback::new(format, driver);
        let (fail, failure) = mpsc::sync_channel(1);
        let (xrun, reading_thread) = (Arc::clone(&callback.xrun), thread::current());
        let on_data = move |data: &cpal::Data, _: &cpal::InputCallbackInfo| callback.run(data);
        let on_error = move |error: cpal::Error| match error.kind() {
            ErrorKind::RealtimeDenied => {}
            ErrorKind::Xrun if driver == Driver::Native => xrun.store(true, Ordering::Release),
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

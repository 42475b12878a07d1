//! A cpal output of any layout.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::callback::{Callback, Supply};
use super::host::host;
use super::playhead::Playhead;
use crate::audio::input::FormatRequest;
use crate::units::SampleRate;

/// How long a player that was just dropped may need to let go of a sound card.
const HANDOVER: Duration = Duration::from_millis(200);
/// How long an output may take no audio before it counts as failed.
const PATIENCE: Duration = Duration::from_secs(5);

pub(in crate::audio) struct Output {
    device: Device,
    name: String,
    config: StreamConfig,
    sample_format: SampleFormat,
}

impl Output {
    /// The output with this id, and never another in its place, or the default one.
    pub(in crate::audio) fn find(id: Option<&str>, format: FormatRequest) -> Result<Self, String> {
        let host = host();
        let device = match id {
            None => host.default_output_device().ok_or("there is no audio output")?,
            Some(id) => (id.parse().ok().and_then(|id| host.device_by_id(&id)))
                .ok_or_else(|| format!("the output \"{id}\" is not connected"))?,
        };
        let name =
            device.description().map_or_else(|_| "the output".to_owned(), |found| found.name().to_owned());
        let own = once_free(|| device.default_output_config()).map_err(|error| failure(&name, error))?;
        let config = StreamConfig {
            sample_rate: format.rate.map_or(own.sample_rate(), |rate| rate.0),
            channels: format.channels.map_or(own.channels(), |count| count as cpal::ChannelCount),
            ..own.config()
        };
        Ok(Self { device, name, config, sample_format: own.sample_format() })
    }

    pub(in crate::audio) fn id(&self) -> Option<String> {
        self.device.id().ok().map(|id| id.to_string())
    }

    pub(in crate::audio) fn name(&self) -> &str {
        &self.name
    }

    pub(in crate::audio) fn rate(&self) -> SampleRate {
        SampleRate(self.config.sample_rate)
    }

    pub(in crate::audio) fn channels(&self) -> usize {
        self.config.channels.into()
    }

    pub(in crate::audio) fn failure(&self, cause: impl Display) -> String {
        failure(&self.name, cause)
    }

    /// Starts a stream whose callbacks cover `period` seconds, or else the device's own. The driver holds two.
    ///
    /// For each attempt, `connect` makes the callback's supply and the caller's end of it.
    pub(in crate::audio) fn start<S: Supply, End>(
        &self,
        period: f64,
        playhead: &Arc<Playhead>,
        connect: impl Fn() -> (S, End),
    ) -> Result<(Stream, End), String> {
        let start_with = match self.sample_format {
            SampleFormat::U8 => Self::start_with::<u8, S>,
            SampleFormat::I16 => Self::start_with::<i16, S>,
            SampleFormat::I24 => Self::start_with::<cpal::I24, S>,
            SampleFormat::I32 => Self::start_with::<i32, S>,
            _ => Self::start_with::<f32, S>,
        };
        let attempt = |buffer_size| {
            let (supply, end) = connect();
            Ok((start_with(self, buffer_size, supply, playhead)?, end))
        };
        let period = BufferSize::Fixed((period * self.rate().hz()) as cpal::FrameCount);
        let started = once_free(|| attempt(period)).or_else(|error| match error.kind() {
            ErrorKind::UnsupportedConfig => attempt(BufferSize::Default),
            _ => Err(error),
        });
        started.map_err(|error| self.failure(error))
    }

    fn start_with<T: SizedSample + FromSample<f64>, S: Supply>(
        &self,
        buffer_size: BufferSize,
        supply: S,
        playhead: &Arc<Playhead>,
    ) -> Result<Stream, cpal::Error> {
        let mut callback = Callback::new(supply, self.channels(), self.rate(), Arc::clone(playhead));
        let on_data = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
            callback.run(out, info.timestamp().playback.duration_since(info.timestamp().callback));
        };
        let (fail, failure) = mpsc::sync_channel(1);
        let on_error = move |error: cpal::Error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied | ErrorKind::DeviceChanged)
            {
                let _ = fail.try_send(error);
            }
        };
        let config = StreamConfig { buffer_size, ..self.config };
        let stream = self.device.build_output_stream(config, on_data, on_error, None)?;
        stream.play()?;
        let (playhead, rate) = (Arc::clone(playhead), self.rate());
        Ok(Stream { _stream: stream, failure, playhead, rate, moved: (0, Instant::now()) })
    }
}

fn failure(name: &str, cause: impl Display) -> String {
    format!("can't play on \"{name}\": {cause}")
}

/// Tries `open` a second time if the device is busy.
fn once_free<T>(open: impl Fn() -> Result<T, cpal::Error>) -> Result<T, cpal::Error> {
    open().or_else(|error| match error.kind() {
        ErrorKind::DeviceBusy => {
            thread::sleep(HANDOVER);
            open()
        }
        _ => Err(error),
    })
}

/// An output that is running. Dropping it closes it, which may hang.
pub(in crate::audio) struct Stream {
    _stream: cpal::Stream,
    failure: Receiver<cpal::Error>,
    playhead: Arc<Playhead>,
    rate: SampleRate,
    /// Where the playhead last moved to, and when.
    moved: (u64, Instant),
}

impl Stream {
    /// How long a stream should stay open after its end, since a driver may understate its latency.
    pub(in crate::audio) const AFTERMATH: Duration = Duration::from_millis(100);

    /// How many frames have been heard, or why no more will be.
    pub(in crate::audio) fn heard(&mut self) -> Result<u64, String> {
        if let Ok(error) = self.failure.try_recv() {
            return Err(error.to_string());
        }
        match self.playhead.heard(self.rate) {
            heard if heard > self.moved.0 => self.moved = (heard, Instant::now()),
            _ if self.moved.1.elapsed() > PATIENCE => return Err("it is not answering".to_owned()),
            _ => {}
        }
        Ok(self.moved.0)
    }
}

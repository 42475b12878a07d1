//! An output of cpal's own hosts: ALSA without a sound server, WASAPI and Core Audio.

use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use super::callback::{Callback, Supply};
use super::output::absence;
use crate::audio::AudioError;
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// How long a player that was just dropped may need to let go of a sound card.
const HANDOVER: Duration = Duration::from_millis(200);

pub(super) struct Card(Box<Device>);

impl Card {
    /// The output with this id, or the default one.
    pub(super) fn find(id: Option<&str>) -> Result<Self, String> {
        let host = cpal::default_host();
        let device = match id {
            None => host.default_output_device(),
            Some(id) => id.parse().ok().and_then(|id| host.device_by_id(&id)),
        };
        device.map(|device| Self(Box::new(device))).ok_or_else(|| absence(id))
    }

    pub(super) fn name(&self) -> String {
        self.0.description().map_or_else(|_| "the output".to_owned(), |found| found.name().to_owned())
    }

    pub(super) fn format(&self) -> Result<Format, AudioError> {
        let own = once_free(|| self.0.default_output_config()).map_err(failed)?;
        let encoding = match own.sample_format() {
            integer @ (SampleFormat::U8 | SampleFormat::I16 | SampleFormat::I24 | SampleFormat::I32) => {
                Encoding::Integer(integer.bits_per_sample())
            }
            _ => Encoding::Float,
        };
        Ok(Format::new(SampleRate(own.sample_rate()), own.channels().into(), encoding)?)
    }

    /// Starts a stream with this period, or else with the device's own. Each attempt takes a new callback.
    pub(super) fn start<S: Supply, End>(
        &self,
        format: Format,
        period: f64,
        connect: impl Fn() -> (Callback<S>, End),
        fail: &SyncSender<String>,
    ) -> Result<(Stream, End), AudioError> {
        let start_with = match format.encoding {
            Encoding::Integer(8) => Self::start_with::<u8, S>,
            Encoding::Integer(16) => Self::start_with::<i16, S>,
            Encoding::Integer(24) => Self::start_with::<cpal::I24, S>,
            Encoding::Integer(32) => Self::start_with::<i32, S>,
            _ => Self::start_with::<f32, S>,
        };
        let attempt = |buffer_size| {
            let (channels, (callback, end)) = (format.channels as cpal::ChannelCount, connect());
            let config = StreamConfig { channels, sample_rate: format.rate.0, buffer_size };
            Ok((start_with(self, config, callback, fail.clone())?, end))
        };
        let period = BufferSize::Fixed((period * format.rate.hz()) as cpal::FrameCount);
        let started = once_free(|| attempt(period)).or_else(|error| match error.kind() {
            ErrorKind::UnsupportedConfig => attempt(BufferSize::Default),
            _ => Err(error),
        });
        started.map_err(failed)
    }

    fn start_with<T: SizedSample + FromSample<f64>, S: Supply>(
        &self,
        config: StreamConfig,
        mut callback: Callback<S>,
        fail: SyncSender<String>,
    ) -> Result<Stream, cpal::Error> {
        let on_data = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
            callback.run(out, info.timestamp().playback.duration_since(info.timestamp().callback));
        };
        let on_error = move |error: cpal::Error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied | ErrorKind::DeviceChanged)
            {
                let _ = fail.try_send(error.to_string());
            }
        };
        let stream = self.0.build_output_stream(config, on_data, on_error, None)?;
        stream.play().map(|()| stream)
    }
}

fn failed(error: cpal::Error) -> AudioError {
    AudioError::Failed(error.to_string())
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

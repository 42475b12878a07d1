//! A cpal output, and the ring that leads to it.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::Shared;
use super::render::Stereo;
use crate::units::SampleRate;

/// The seconds of audio in one callback. The driver holds two.
const PERIOD: f64 = 0.025;
/// How far ahead of the output the audio is rendered, in seconds.
const RING_SECONDS: f64 = 0.5;
/// How long a player that was just dropped may need to let go of a sound card.
const HANDOVER: Duration = Duration::from_millis(200);

pub(super) struct Output {
    device: Device,
    name: String,
    config: StreamConfig,
    sample_format: SampleFormat,
}

/// cpal gives a sound server two seconds to answer and then turns to ALSA, so a busy one is asked again.
fn host() -> cpal::Host {
    #[cfg(target_os = "linux")]
    if let Some(server) = (0..3).find_map(|_| cpal::host_from_id(cpal::HostId::PulseAudio).ok()) {
        return server;
    }
    cpal::default_host()
}

impl Output {
    /// The output with this id, and never another in its place, or the default one.
    pub(super) fn find(id: Option<&str>) -> Result<Self, String> {
        let host = host();
        let device = match id {
            None => host.default_output_device().ok_or("there is no audio output")?,
            Some(id) => (id.parse().ok().and_then(|id| host.device_by_id(&id)))
                .ok_or_else(|| format!("the output \"{id}\" is not connected"))?,
        };
        let name =
            device.description().map_or_else(|_| "the output".to_owned(), |found| found.name().to_owned());
        let own = once_free(|| device.default_output_config()).map_err(|error| failure(&name, error))?;
        Ok(Self { device, name, config: own.config(), sample_format: own.sample_format() })
    }

    pub(super) fn rate(&self) -> SampleRate {
        SampleRate(self.config.sample_rate)
    }

    pub(super) fn failure(&self, cause: impl Display) -> String {
        failure(&self.name, cause)
    }

    /// Starts a stream with a short period, or else with the device's own. It is silent until it is fed.
    pub(super) fn start(&self, shared: &Arc<Shared>) -> Result<(Stream, Queue), String> {
        let start_with = match self.sample_format {
            SampleFormat::U8 => Self::start_with::<u8>,
            SampleFormat::I16 => Self::start_with::<i16>,
            SampleFormat::I24 => Self::start_with::<cpal::I24>,
            SampleFormat::I32 => Self::start_with::<i32>,
            _ => Self::start_with::<f32>,
        };
        let period = BufferSize::Fixed((PERIOD * self.rate().hz()) as cpal::FrameCount);
        let started = once_free(|| start_with(self, period, shared)).or_else(|error| match error.kind() {
            ErrorKind::UnsupportedConfig => start_with(self, BufferSize::Default, shared),
            _ => Err(error),
        });
        started.map_err(|error| self.failure(error))
    }

    fn start_with<T: SizedSample + FromSample<f32>>(
        &self,
        buffer_size: BufferSize,
        shared: &Arc<Shared>,
    ) -> Result<(Stream, Queue), cpal::Error> {
        let (rate, channels) = (self.rate(), self.config.channels.into());
        let (producer, ring) = HeapRb::new(rate.frames_from_seconds(RING_SECONDS).count()).split();
        let mut callback = Callback { ring, channels, rate, shared: Arc::clone(shared) };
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
        Ok((stream, Queue { ring: producer, failure }))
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

/// The player's end of a stream.
pub(super) struct Queue {
    ring: HeapProd<Stereo>,
    failure: Receiver<cpal::Error>,
}

impl Queue {
    /// Takes as many of `frames` as fit, or gives the error that broke the stream.
    pub(super) fn top_up(&mut self, frames: impl Iterator<Item = Stereo>) -> Result<(), cpal::Error> {
        self.ring.push_iter(frames.take(self.ring.vacant_len()));
        self.failure.try_recv().map_or(Ok(()), Err)
    }
}

/// What runs on cpal's thread. It never allocates, locks, logs or panics.
struct Callback {
    ring: HeapCons<Stereo>,
    channels: usize,
    rate: SampleRate,
    shared: Arc<Shared>,
}

impl Callback {
    /// Fills the first two channels of `out`, whose first frame will sound after `latency`.
    fn run<T: SizedSample + FromSample<f32>>(&mut self, out: &mut [T], latency: Duration) {
        out.fill(T::EQUILIBRIUM);
        if self.shared.is_stopped.load(Ordering::Relaxed) {
            return;
        }
        let mut count = 0;
        for frame in out.chunks_exact_mut(self.channels) {
            let Some([left, right]) = self.ring.try_pop() else { break };
            match frame {
                [first, second, ..] => (*first, *second) = (T::from_sample(left), T::from_sample(right)),
                mono => mono.fill(T::from_sample((left + right) / 2.0)),
            }
            count += 1;
        }
        if count > 0 {
            self.shared.playhead.advance(count, latency, self.rate);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_callback_fits_stereo_to_any_layout_and_falls_silent_without_allocating() {
        for (channels, expected) in [(1, [12_288, 0, 0, 0]), (4, [16_384, 8192, 0, 0])] {
            let (mut producer, ring) = HeapRb::new(4).split();
            let mut callback = Callback { ring, channels, rate: SampleRate(8000), shared: Arc::default() };
            producer.try_push([0.5, 0.25]).unwrap();
            let mut out = [1_i16; 4];
            assert_eq!(allocation_counter::measure(|| callback.run(&mut out, Duration::ZERO)).count_total, 0);
            assert_eq!(out, expected);

            producer.try_push([0.5, 0.25]).unwrap();
            callback.shared.is_stopped.store(true, Ordering::Relaxed);
            callback.run(&mut out, Duration::ZERO);
            assert_eq!(out, [0; 4]);
        }
    }
}

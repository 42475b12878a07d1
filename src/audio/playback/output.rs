//! An audio output of any layout, and a cpal stream on it.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::callback::{Callback, Supply};
use super::playhead::Playhead;
use crate::audio::host::{self, Endpoint, FormatRequest, Priority};
use crate::audio::source::AudioError;
use crate::units::SampleRate;

/// How long an output may take no audio before it counts as failed.
const TIMEOUT: Duration = Duration::from_secs(5);

pub(in crate::audio) struct Output(Endpoint);

impl Output {
    /// The output with this id, and never another in its place, or the default one.
    pub(in crate::audio) fn find(id: Option<&str>, request: FormatRequest) -> Result<Self, AudioError> {
        host::find_output(id, request).map(Self)
    }

    pub(in crate::audio) fn name(&self) -> &str {
        &self.0.name
    }

    pub(in crate::audio) fn rate(&self) -> SampleRate {
        self.0.format.rate
    }

    pub(in crate::audio) fn channels(&self) -> usize {
        self.0.format.channels
    }

    pub(in crate::audio) fn failure(&self, cause: impl Display) -> AudioError {
        host::cannot_play(self.name(), cause)
    }

    /// Starts a stream that holds two periods, each of `period` seconds.
    ///
    /// For each attempt, `connect` makes the callback's supply and the caller's end of it.
    pub(in crate::audio) fn start<S: Supply, End>(
        &self,
        period: f64,
        playhead: &Arc<Playhead>,
        connect: impl Fn() -> (S, End),
    ) -> Result<(Stream, End), AudioError> {
        let build = match self.0.sample_format {
            SampleFormat::I8 => Self::build::<i8, S>,
            SampleFormat::U8 => Self::build::<u8, S>,
            SampleFormat::I16 => Self::build::<i16, S>,
            SampleFormat::U16 => Self::build::<u16, S>,
            SampleFormat::I24 => Self::build::<cpal::I24, S>,
            SampleFormat::I32 => Self::build::<i32, S>,
            SampleFormat::U32 => Self::build::<u32, S>,
            SampleFormat::F64 => Self::build::<f64, S>,
            _ => Self::build::<f32, S>,
        };
        let (fail, failure) = mpsc::sync_channel(1);
        let started = self.0.build_with_buffer(Duration::from_secs_f64(period), |config| {
            let (supply, end) = connect();
            let callback = Callback::new(supply, self.0.format, Arc::clone(playhead));
            Ok((build(self, config, callback, fail.clone())?, end))
        });
        let (_stream, end) = started.map_err(|error| self.failure(error))?;
        let playhead = Arc::clone(playhead);
        Ok((Stream { _stream, failure, playhead, rate: self.rate(), moved: (0, Instant::now()) }, end))
    }

    fn build<T: SizedSample + FromSample<f64>, S: Supply>(
        &self,
        config: StreamConfig,
        mut callback: Callback<S>,
        fail: SyncSender<AudioError>,
    ) -> Result<cpal::Stream, cpal::Error> {
        let mut priority = Priority::default();
        let on_data = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
            priority.raise();
            callback.run(out, info.timestamp().playback.duration_since(info.timestamp().callback));
        };
        let on_error = move |error: cpal::Error| match error.kind() {
            ErrorKind::Xrun | ErrorKind::RealtimeDenied | ErrorKind::DeviceChanged => {}
            _ => drop(fail.try_send(error.into())),
        };
        let stream = self.0.device.build_output_stream(config, on_data, on_error, None)?;
        stream.play().map(|()| stream)
    }
}

/// An output that is running. Dropping it closes it, which may hang.
pub(in crate::audio) struct Stream {
    _stream: cpal::Stream,
    failure: Receiver<AudioError>,
    playhead: Arc<Playhead>,
    rate: SampleRate,
    /// Where the playhead last moved to, and when.
    moved: (u64, Instant),
}

impl Stream {
    /// How long a stream should stay open after its end, since a driver may understate its latency.
    pub(in crate::audio) const LINGER: Duration = Duration::from_millis(100);

    /// How many frames have been heard, or why no more will be.
    pub(in crate::audio) fn heard(&mut self) -> Result<u64, AudioError> {
        if let Ok(error) = self.failure.try_recv() {
            return Err(error);
        }
        match self.playhead.heard(self.rate) {
            heard if heard > self.moved.0 => self.moved = (heard, Instant::now()),
            _ if self.moved.1.elapsed() > TIMEOUT => {
                return Err(AudioError::Failed("it is not answering".to_owned()));
            }
            _ => {}
        }
        Ok(self.moved.0)
    }
}

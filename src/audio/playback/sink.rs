//! An output of a PulseAudio or PipeWire server, fed through the server's own socket.
//!
//! cpal can't choose a stream's channel map, so the server would remix an interface's channels or drop them.
//! Nor can it keep a stream from being moved to some loudspeaker when its output is unplugged.

use std::sync::mpsc::{self, SyncSender, TryRecvError};
use std::thread;
use std::time::{Duration, SystemTime};

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    Command, CreatePlaybackStreamReply, LatencyParams, PlaybackLatency, PlaybackStreamParams, Prop, Props,
    SampleFormat, SampleSpec, ServerInfo, SinkInfo, SinkInfoList,
};

use super::callback::{Callback, Supply};
use crate::audio::AudioError;
use crate::audio::input::pulse::{self, Connection, Packet};
use crate::tape::Format;

const SAMPLE_BYTES: usize = size_of::<f32>();
const FLOAT: SampleFormat =
    if cfg!(target_endian = "big") { SampleFormat::Float32Be } else { SampleFormat::Float32Le };

pub(super) struct Sink(Box<SinkInfo>);

impl Sink {
    /// The sink with this id, or the default one. `None` means that no server is running.
    pub(super) fn find(id: Option<&str>) -> Result<Option<Self>, AudioError> {
        let Some(mut server) = Connection::open()? else { return Ok(None) };
        let defaults: ServerInfo = server.ask(&Command::GetServerInfo)?;
        let sinks: SinkInfoList = server.ask(&Command::GetSinkInfoList)?;
        let sink = sinks.into_iter().find(|sink| match id {
            Some(id) => pulse::id_from_name(&sink.name) == id,
            None => defaults.default_sink_name.as_ref() == Some(&sink.name),
        });
        Ok(Some(Self(Box::new(sink.ok_or_else(|| AudioError::Failed(super::output::absence(id)))?))))
    }

    pub(super) fn name(&self) -> String {
        pulse::label(&self.0.description, &self.0.name)
    }

    pub(super) fn format(&self) -> Result<Format, AudioError> {
        Ok(pulse::format_of(self.0.sample_spec)?)
    }

    /// Feeds a stream from a thread of its own, until the result is dropped or `fail` is told why not.
    pub(super) fn start<S: Supply>(
        &self,
        format: Format,
        period: f64,
        callback: Callback<S>,
        fail: SyncSender<String>,
    ) -> Result<mpsc::Sender<()>, AudioError> {
        let own = self.format()?.channels;
        if format.channels > own {
            return Err(AudioError::Failed(format!("it has no {} channels, only {own}", format.channels)));
        }
        let mut server = Connection::open()?.ok_or_else(pulse::not_running)?;
        let stream = server.ask(&Command::CreatePlaybackStream(self.parameters(format, period)))?;
        let (alive, dropped) = mpsc::channel();
        thread::spawn(move || {
            let is_wanted = || dropped.try_recv() == Err(TryRecvError::Empty);
            feed(server, &stream, callback, is_wanted).or_else(|error| fail.try_send(error.to_string()))
        });
        Ok(alive)
    }

    fn parameters(&self, format: Format, period: f64) -> PlaybackStreamParams {
        let bytes = |seconds| {
            (format.rate.frames_from_seconds(seconds).count().max(1) * format.channels * SAMPLE_BYTES) as u32
        };
        let mut props = Props::new();
        props.set(Prop::MediaName, c"Playback");
        PlaybackStreamParams {
            // Floats hold the dithered integers of a sink of up to 24 bits exactly.
            sample_spec: SampleSpec {
                format: FLOAT,
                channels: format.channels as u8,
                sample_rate: format.rate.0,
            },
            channel_map: pulse::channel_map(&self.0.channel_map, format.channels),
            sink_index: Some(self.0.index),
            buffer_attr: BufferAttr {
                target_length: bytes(2.0 * period),
                minimum_request_length: bytes(period / 2.0),
                ..BufferAttr::default()
            },
            flags: StreamFlags {
                no_move: true,
                no_remix_channels: format.channels > 1,
                adjust_latency: true,
                ..StreamFlags::default()
            },
            props,
            ..PlaybackStreamParams::default()
        }
    }
}

/// Answers each of the server's requests for audio.
fn feed<S: Supply>(
    mut server: Connection,
    stream: &CreatePlaybackStreamReply,
    mut callback: Callback<S>,
    is_wanted: impl Fn() -> bool,
) -> Result<(), AudioError> {
    let (channel, spec) = (stream.channel, stream.sample_spec);
    let (frame_bytes, target) =
        (usize::from(spec.channels.max(1)) * SAMPLE_BYTES, stream.buffer_attr.target_length);
    let (mut owed, mut sink_latency) =
        (stream.requested_bytes as usize, Duration::from_micros(stream.stream_latency));
    let mut samples = Vec::<f32>::with_capacity(target as usize / SAMPLE_BYTES);
    while is_wanted() {
        if owed >= frame_bytes {
            samples.resize((owed - owed % frame_bytes) / SAMPLE_BYTES, 0.0);
            callback.run(
                &mut samples,
                sink_latency + spec.bytes_to_duration((target as usize).saturating_sub(owed)),
            );
            server.play(channel, bytemuck::cast_slice(&samples))?;
            server.send(&Command::GetPlaybackLatency(LatencyParams { channel, now: SystemTime::now() }))?;
            owed %= frame_bytes;
        }
        let Some(Packet::Notice(notice)) = server.listen()? else { continue };
        match *notice {
            Command::Request(request) => owed += request.length as usize,
            Command::Reply => {
                sink_latency = Duration::from_micros(server.reply::<PlaybackLatency>()?.sink_usec)
            }
            Command::PlaybackStreamKilled(_) | Command::PlaybackStreamMoved(_) => {
                return Err(AudioError::Failed("it is no longer connected".to_owned()));
            }
            _ => {}
        }
    }
    Ok(())
}

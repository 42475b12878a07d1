//! A playback stream on one of the server's sinks.

use std::time::{Duration, SystemTime};

use cpal::{Error, ErrorKind, StreamConfig};
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    Command, CreatePlaybackStreamReply, LatencyParams, PlaybackLatency, PlaybackStreamParams,
};

use super::connection::{Connection, Packet};
use super::device::Device;
use super::format::{self, SAMPLE_BYTES};
use super::stream::{Callbacks, Stream};

/// The stream has the sink's own channel order, and is never moved to some loudspeaker when its sink goes.
pub(super) fn start(device: &Device, config: StreamConfig, callbacks: Callbacks) -> Result<Stream, Error> {
    // The stream holds two of the periods asked for. PipeWire runs in cycles of a quarter of what it holds.
    let request = format::allowed_period(format::wanted_period(config).div_ceil(2), device, config);
    let params = PlaybackStreamParams {
        sample_spec: format::stream_spec(config),
        channel_map: format::channel_map(device, config.channels.into()),
        sink_index: Some(device.index),
        buffer_attr: BufferAttr {
            target_length: format::bytes_in(4 * request, config),
            minimum_request_length: format::bytes_in(request, config),
            ..BufferAttr::default()
        },
        flags: StreamFlags {
            no_move: true,
            no_remix_channels: config.channels > 1,
            adjust_latency: true,
            ..StreamFlags::default()
        },
        props: format::stream_props(c"Playback", device, config),
        ..PlaybackStreamParams::default()
    };
    let mut connection = Connection::open()?;
    let stream = connection.ask(&Command::CreatePlaybackStream(params))?;
    Stream::spawn(connection, request, callbacks, move |connection, callbacks| {
        serve(&stream, connection, callbacks)
    })
}

/// Answers each of the server's requests for audio.
fn serve(
    stream: &CreatePlaybackStreamReply,
    connection: &mut Connection,
    callbacks: &mut Callbacks,
) -> Result<(), Error> {
    let frame_bytes = usize::from(stream.sample_spec.channels.max(1)) * SAMPLE_BYTES;
    let target = stream.buffer_attr.target_length as usize;
    let mut owed = stream.requested_bytes as usize;
    let mut sink_latency = Duration::from_micros(stream.stream_latency);
    let mut samples = Vec::<f32>::with_capacity(target / SAMPLE_BYTES);
    loop {
        if owed >= frame_bytes {
            samples.resize((owed - owed % frame_bytes) / SAMPLE_BYTES, 0.0);
            let queued = stream.sample_spec.bytes_to_duration(target.saturating_sub(owed));
            callbacks.fill(&mut samples, sink_latency + queued);
            connection.play(stream.channel, bytemuck::cast_slice(&samples))?;
            let question = LatencyParams { channel: stream.channel, now: SystemTime::now() };
            connection.send(&Command::GetPlaybackLatency(question))?;
            owed %= frame_bytes;
        }
        match connection.listen()? {
            Some(Packet::Reply) => {
                if let Ok(latency) = connection.reply::<PlaybackLatency>() {
                    sink_latency = Duration::from_micros(latency.sink_usec);
                }
            }
            Some(Packet::Notice(notice)) => match *notice {
                Command::Request(request) => owed += request.length as usize,
                Command::PlaybackStreamKilled(_) | Command::PlaybackStreamMoved(_) => {
                    return Err(Error::with_message(
                        ErrorKind::DeviceNotAvailable,
                        "it is no longer connected",
                    ));
                }
                _ => {}
            },
            Some(Packet::Audio(_)) | None => {}
        }
    }
}

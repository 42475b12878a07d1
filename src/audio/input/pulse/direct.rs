//! A record stream read from the server itself, for the sources that cpal can't deliver unchanged.
//!
//! cpal can't choose a stream's channel map, so the server remixes any source whose channels it doesn't name.

use std::time::Instant;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    ChannelMap, Command, CreateRecordStreamReply, Prop, Props, RecordStreamParams, SampleFormat, SampleSpec,
    SourceInfo,
};

use super::connection::{Connection, Packet};
use crate::audio::AudioError;
use crate::audio::input::tap::{Block, PERIOD, Tap};
use crate::tape::{Format, GapCause};

const SAMPLE_BYTES: usize = size_of::<f32>();

pub(super) struct Direct {
    server: Connection,
    format: Format,
    /// Bytes that don't make a whole frame yet.
    pending: Vec<u8>,
    interruption: Option<GapCause>,
}

impl Direct {
    pub(super) fn open(
        mut server: Connection,
        source: &SourceInfo,
        format: Format,
    ) -> Result<Self, AudioError> {
        let period = format.rate.frames_from_seconds(PERIOD.as_secs_f64()).count().max(1);
        let mut props = Props::new();
        props.set(Prop::MediaName, c"Analysis");
        let params = RecordStreamParams {
            sample_spec: SampleSpec {
                format: SampleFormat::Float32Le,
                channels: format.channels as u8,
                sample_rate: format.rate.0,
            },
            channel_map: channel_map(&source.channel_map, format.channels),
            source_index: Some(source.index),
            // The queue keeps its default length, which is the longest.
            buffer_attr: BufferAttr {
                fragment_size: (period * format.channels * SAMPLE_BYTES) as u32,
                ..BufferAttr::default()
            },
            flags: StreamFlags { no_move: true, adjust_latency: true, ..StreamFlags::default() },
            props,
            ..RecordStreamParams::default()
        };
        server.ask::<CreateRecordStreamReply>(&Command::CreateRecordStream(params))?;
        Ok(Self { server, format, pending: Vec::new(), interruption: None })
    }

    fn take_whole_frames(&mut self) -> Option<Block> {
        let whole = self.pending.len() - self.pending.len() % (self.format.channels * SAMPLE_BYTES);
        let samples = self.pending[..whole].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let block = Block::new(samples.collect(), Instant::now());
        self.pending.drain(..whole);
        (whole > 0).then(|| Block { interruption: self.interruption.take(), ..block })
    }
}

impl Tap for Direct {
    fn format(&self) -> Format {
        self.format
    }

    fn read(&mut self) -> Result<Option<Block>, AudioError> {
        match self.server.listen()? {
            Some(Packet::Audio(bytes)) => self.pending.extend_from_slice(bytes),
            Some(Packet::Notice(notice)) => match *notice {
                Command::RecordStreamKilled(_) | Command::RecordStreamMoved(_) => {
                    return Err(AudioError::Failed("the sound server ended the stream".to_owned()));
                }
                Command::RecordStreamSuspended(_) => self.interruption = Some(GapCause::Stalled),
                _ => {}
            },
            None => {}
        }
        Ok(self.take_whole_frames())
    }
}

/// The source's own map, a mix for mono, and otherwise as many of the source's channels as are wanted.
pub(in crate::audio) fn channel_map(source: &ChannelMap, channels: usize) -> ChannelMap {
    if channels == 1 && source.num_channels() > 1 {
        return ChannelMap::mono();
    }
    let positions: Vec<_> = source.into_iter().collect();
    ChannelMap::new(positions.into_iter().cycle().take(channels))
}

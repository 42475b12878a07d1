//! A cpal stream on ALSA's `pulse` device, moved to one source and kept there.
//!
//! That device loses nothing while this process is stalled, but it opens on a source of the server's choosing,
//! and the server may move it at any time. So no block is passed on until the server has confirmed, after the
//! block arrived, that the stream is still in its place.

use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use pulseaudio::protocol::{
    ChannelMap, Command, GetSourceInfo, MoveStreamParams, Prop, SourceInfo, SourceOutputInfo,
    SourceOutputInfoList, SourceState,
};

use super::connection::Connection;
use crate::audio::AudioError;
use crate::audio::input::device;
use crate::audio::input::stream::{Driver, Stream};
use crate::audio::input::tap::{Block, PERIOD, Tap};
use crate::tape::{Format, GapCause};

/// The reads dropped after a move. Each follows a pause that lets the old source's queued frames through.
const READS_AFTER_MOVE: u32 = 4;
/// PipeWire moves a stream some time after it agrees to. This is how often to look, and how many times.
const MOVE_POLL: (Duration, u32) = (Duration::from_millis(10), 100);

pub(super) struct Pinned {
    stream: Stream,
    server: Connection,
    /// The server's numbers for the stream and its source.
    stream_index: u32,
    source_index: u32,
    /// For each of the source's channels, its place in the stream's frames.
    order: Vec<usize>,
    reads_to_drop: u32,
    was_suspended: bool,
}

impl Pinned {
    /// Gives `None` if the plug-in is missing or fails, or if the server would remix the source's channels.
    pub(super) fn open(mut server: Connection, source: &SourceInfo, format: Format) -> Option<Self> {
        let (stream, info) = start_stream(&mut server, format)?;
        let order = if format.channels == usize::from(source.sample_spec.channels) {
            channel_order(&source.channel_map, &info.channel_map)?
        } else {
            (0..format.channels).collect()
        };
        let mut pinned = Self {
            stream,
            server,
            stream_index: info.index,
            source_index: source.index,
            order,
            reads_to_drop: 0,
            was_suspended: false,
        };
        if info.source_index != source.index {
            pinned.move_to_source()?;
        }
        Some(pinned)
    }

    fn move_to_source(&mut self) -> Option<()> {
        let (index, device_index) = (Some(self.stream_index), Some(self.source_index));
        let params = MoveStreamParams { index, device_index, device_name: None };
        self.server.tell(&Command::MoveSourceOutput(params)).ok()?;
        self.reads_to_drop = READS_AFTER_MOVE;
        for _ in 0..MOVE_POLL.1 {
            if self.is_in_place().ok()? {
                return Some(());
            }
            thread::sleep(MOVE_POLL.0);
        }
        None
    }

    fn is_in_place(&mut self) -> Result<bool, AudioError> {
        let info: SourceOutputInfo = self.server.ask(&Command::GetSourceOutputInfo(self.stream_index))?;
        Ok(info.source_index == self.source_index)
    }

    fn is_suspended(&mut self) -> Result<bool, AudioError> {
        let which = GetSourceInfo { index: Some(self.source_index), name: None };
        Ok(self.server.ask::<SourceInfo>(&Command::GetSourceInfo(which))?.state == SourceState::Suspended)
    }

    fn reorder(&self, samples: &mut Vec<f32>) {
        if !self.order.is_sorted() {
            let frames = samples.chunks_exact(self.order.len());
            *samples = frames.flat_map(|frame| self.order.iter().map(|&place| frame[place])).collect();
        }
    }
}

impl Tap for Pinned {
    fn format(&self) -> Format {
        self.stream.format()
    }

    fn read(&mut self) -> Result<Option<Block>, AudioError> {
        let Some(mut block) = self.stream.read()? else {
            self.was_suspended |= self.is_suspended()?;
            return Ok(None);
        };
        if !self.is_in_place()? {
            return Err(AudioError::Failed("the sound server moved the stream".to_owned()));
        }
        if self.reads_to_drop > 0 {
            self.reads_to_drop -= 1;
            thread::sleep(PERIOD);
            return Ok(None);
        }
        if std::mem::take(&mut self.was_suspended) {
            block.interruption = Some(GapCause::Stalled);
        }
        self.reorder(&mut block.samples);
        Ok(Some(block))
    }
}

/// Starts a stream, and finds it on the server: it is the one that this process didn't have before.
fn start_stream(server: &mut Connection, format: Format) -> Option<(Stream, SourceOutputInfo)> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let device = device::find(&device::host().ok()?, "alsa:pulse")?;
    let before = own_streams(server)?;
    // The server converts to floats exactly.
    let stream = Stream::start(&device, format, cpal::SampleFormat::F32, Driver::PulsePlugIn).ok()?;
    let info =
        own_streams(server)?.into_iter().find(|new| before.iter().all(|old| old.index != new.index))?;
    Some((stream, info))
}

fn own_streams(server: &mut Connection) -> Option<SourceOutputInfoList> {
    let process = format!("{}\0", std::process::id());
    let mut streams: SourceOutputInfoList = server.ask(&Command::GetSourceOutputInfoList).ok()?;
    streams.retain(|stream| stream.props.get(Prop::ApplicationProcessId) == Some(process.as_bytes()));
    Some(streams)
}

/// Where each of the source's channels lies in the stream, if the stream has them all, each once.
fn channel_order(source: &ChannelMap, stream: &ChannelMap) -> Option<Vec<usize>> {
    let place_of = |wanted| stream.into_iter().position(|position| position == wanted);
    let order: Vec<_> = source.into_iter().map(place_of).collect::<Option<_>>()?;
    (0..order.len()).all(|place| order.contains(&place)).then_some(order)
}

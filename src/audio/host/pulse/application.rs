//! One program's sound: a record stream on each stream that it plays, for as long as that one plays.

use std::ffi::CStr;
use std::time::{Duration, Instant};

use cpal::{Error, ErrorKind, StreamConfig};
use pulseaudio::protocol::{
    Command, CreateRecordStreamReply, Prop, RecordStreamParams, SinkInputInfo, SinkInputInfoList,
    SubscriptionMask,
};

use super::connection::{Connection, Packet};
use super::device::Device;
use super::mix::Mix;
use super::record::{self, FrameBuffer};
use super::stream::{Callbacks, Stream};

/// How often the players are listed when no change is reported. The server may refuse a tap on one that is very new.
const LIST_INTERVAL: Duration = Duration::from_secs(1);

/// The name of the program that plays this stream, unless it is this very process or a part of the server.
pub(super) fn name_of(player: &SinkInputInfo) -> Option<String> {
    let text = |prop| Some(CStr::from_bytes_until_nul(player.props.get(prop)?).ok()?.to_string_lossy());
    let name = text(Prop::ApplicationName).or_else(|| text(Prop::ApplicationProcessBinary))?;
    let process = text(Prop::ApplicationProcessId).and_then(|id| id.parse().ok());
    let is_ours = name == "Hertzfall" && process == Some(std::process::id());
    Some(name.trim().to_owned()).filter(|name| !name.is_empty() && !is_ours)
}

pub(super) fn start(device: &Device, config: StreamConfig, callbacks: Callbacks) -> Result<Stream, Error> {
    let mut connection = Connection::open()?;
    connection.send(&Command::Subscribe(SubscriptionMask::SINK_INPUT))?;
    let list_tag = connection.send(&Command::GetSinkInputInfoList)?;
    let follower =
        Follower { device: device.clone(), config, list_tag, taps: Vec::new(), mix: Mix::new(config) };
    Stream::spawn(connection, record::period(device, config), callbacks, |connection, callbacks| {
        follower.serve(connection, callbacks)
    })
}

/// A record stream on one of the program's streams.
struct Tap {
    /// The server's number for the program's stream.
    player: u32,
    is_paused: bool,
    /// The command that made it.
    tag: u32,
    /// Known once the server has answered that command.
    channel: Option<u32>,
    frames: FrameBuffer,
}

/// It never waits for a reply, so that each is acted on in its place among the audio.
struct Follower {
    device: Device,
    config: StreamConfig,
    /// The newest request for the list of players.
    list_tag: u32,
    taps: Vec<Tap>,
    mix: Mix,
}

impl Follower {
    fn serve(mut self, connection: &mut Connection, callbacks: &mut Callbacks) -> Result<(), Error> {
        let mut listed = Instant::now();
        loop {
            let mut may_have_changed = false;
            let mut is_idle = false;
            match connection.listen()? {
                Some(Packet::Audio { channel, bytes }) => may_have_changed = self.add_audio(channel, bytes),
                Some(Packet::Reply(tag)) if tag == self.list_tag => {
                    self.follow(connection.reply()?, connection)?;
                    is_idle = self.taps.iter().all(|tap| tap.is_paused);
                }
                Some(Packet::Reply(tag)) => self.note_channel(tag, connection),
                Some(Packet::Notice(notice)) => {
                    // A tap is killed when its player ends, and when that moves to another output.
                    if let Command::RecordStreamKilled(channel) = *notice {
                        self.taps.retain(|tap| tap.channel != Some(channel));
                    }
                    may_have_changed = true;
                }
                None => {}
            }
            self.mix.retain(|player| self.taps.iter().any(|tap| tap.player == player && !tap.is_paused));
            callbacks.deliver(&mut self.mix.take());
            if is_idle {
                callbacks.report(Error::new(ErrorKind::DeviceBusy));
            }
            if may_have_changed || listed.elapsed() > LIST_INTERVAL {
                listed = Instant::now();
                self.list_tag = connection.send(&Command::GetSinkInputInfoList)?;
            }
        }
    }

    /// Returns whether the audio came from a player that was thought to be paused.
    fn add_audio(&mut self, channel: u32, bytes: &[u8]) -> bool {
        let Some(tap) = self.taps.iter_mut().find(|tap| tap.channel == Some(channel)) else { return false };
        let samples = tap.frames.push(bytes);
        if tap.is_paused && samples.iter().all(|&sample| sample == 0.0) {
            return false;
        }
        self.mix.add(tap.player, samples);
        std::mem::take(&mut tap.is_paused)
    }

    /// Gives each of the program's streams a tap, and closes the others.
    fn follow(&mut self, mut players: SinkInputInfoList, connection: &mut Connection) -> Result<(), Error> {
        players.retain(|player| name_of(player).as_ref() == Some(&self.device.name));
        let has_ended = |tap: &mut Tap| !players.iter().any(|player| player.index == tap.player);
        for channel in self.taps.extract_if(.., has_ended).filter_map(|tap| tap.channel) {
            connection.send(&Command::DeleteRecordStream(channel))?;
        }
        for player in players {
            if let Some(tap) = self.taps.iter_mut().find(|tap| tap.player == player.index) {
                tap.is_paused = player.corked;
                continue;
            }
            let params = RecordStreamParams {
                direct_on_input_index: Some(player.index),
                ..record::params(&self.device, self.config)
            };
            self.taps.push(Tap {
                player: player.index,
                is_paused: player.corked,
                tag: connection.send(&Command::CreateRecordStream(params))?,
                channel: None,
                frames: FrameBuffer::new(self.config),
            });
        }
        Ok(())
    }

    fn note_channel(&mut self, tag: u32, connection: &Connection) {
        let Some(place) = self.taps.iter().position(|tap| tap.tag == tag) else { return };
        match connection.reply::<CreateRecordStreamReply>() {
            Ok(stream) => self.taps[place].channel = Some(stream.channel),
            // The player has gone already.
            Err(_) => drop(self.taps.remove(place)),
        }
    }
}

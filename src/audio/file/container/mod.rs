//! The containers and bare streams that symphonia splits into packets.

mod choice;
mod flac;
mod fragments;
mod layout;
mod length;
mod mp4;
mod ogg;
mod sbr;
mod skipped;
mod tap;
mod track;
mod trim;

use std::collections::VecDeque;
use std::io::ErrorKind;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::well_known::FORMAT_ID_MKV;
use symphonia::core::packet::Packet;

pub(super) use self::mp4::Description;
use self::tap::Tap;
use self::track::Track;
use super::bytes::{Bytes, unreadable};
use super::decoder::{Decoded, Decoder};
use super::kind::Kind;
use super::refusal::{Refusal, failed};
use super::{Location, Tracks, codec, cut};
use crate::audio::AudioError;
use crate::units::Frames;

/// How many packets are searched for signs of another codec.
const FIRST_PACKETS: usize = 12;
/// After this many faults in a row, a container is not going to find its next packet.
const MAX_FAULTS: usize = 10_000;
/// How long a last packet that doesn't give its length may last.
const LAST_PACKET_SECONDS: f64 = 0.5;
const LATER_STREAM: &str = "a later stream in the file holds no audio that can be read";

pub(super) struct Container {
    reader: Box<dyn FormatReader>,
    kind: Kind,
    track: Track,
    tracks: Tracks,
    tap: Tap,
    /// What was read while opening, or to find where a gap ends.
    ahead: VecDeque<Result<Option<Packet>, Error>>,
    /// Whether the header's length is likely to be that of the whole file.
    is_length_credible: bool,
    /// The length by an Ogg file's last page.
    ogg_length: Option<Frames>,
    /// The warning for a file that was cut short.
    cut: Option<String>,
    /// The latest timestamp of any track so far.
    reached: i64,
}

impl Container {
    pub(super) fn open(mut bytes: Bytes, kind: Kind, location: &Location) -> Result<Self, Refusal> {
        let cut = cut::warning(&bytes)?;
        let is_cut = cut.is_some() || kind == Kind::Mp4 && mp4::is_cut(&bytes)?;
        let is_length_credible = !is_cut && length::is_credible(&bytes, kind)?;
        let edits = if kind == Kind::Mp4 { mp4::edits(&mut bytes)? } else { Vec::new() };
        let is_mp2 = matches!(bytes.peek(2)?, [0xff, 0xfc | 0xfd, ..]);
        let last_page = if kind == Kind::Ogg { ogg::last_timestamp(&bytes)? } else { None };
        let may_need_seeking = bytes.length().is_none() && matches!(kind, Kind::Mp4 | Kind::Other(_));
        let (tap, stream) = Tap::on(bytes, kind, is_cut)?;
        let mut reader = tap::probe(stream).map_err(|error| match error {
            _ if may_need_seeking => Refusal::foreign(format!("this kind of {}", kind.name())),
            Error::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => unreadable(error).into(),
            // ffmpeg writes mono at bit rates that the standard, and symphonia, allow only for stereo.
            _ if is_mp2 => Refusal::foreign("an unusual kind of MP2"),
            _ if kind == Kind::Bare => Refusal::Unknown,
            _ => Refusal::foreign(format!("a damaged or unusual kind of {}", kind.name())),
        })?;
        let (tracks, id) = choice::choose(reader.as_ref(), kind, location)?;
        let track = Track::of(reader.as_mut(), id, kind, &edits)?;
        let ogg_length =
            last_page.filter(|&(id, _)| id == track.id).and_then(|(_, end)| track.length_to(end));
        let ahead = VecDeque::new();
        let mut container =
            Self { reader, kind, track, tracks, tap, ahead, is_length_credible, ogg_length, cut, reached: 0 };
        match container.track.codec() {
            // Symphonia would leave out the upper octave unsaid.
            CODEC_ID_AAC if container.most_packets(sbr::is_in) => Err(Refusal::foreign("HE-AAC")),
            // A container has one name for all three layers of MPEG audio, and a frame's header tells them apart.
            CODEC_ID_MP3 if kind != Kind::Bare && container.most_packets(is_below_layer_3) => {
                Err(Refusal::foreign(format!("MP2 in {}", kind.name())))
            }
            _ => Ok(container),
        }
    }

    /// Whether most of the first packets pass `test`.
    fn most_packets(&mut self, test: fn(&[u8]) -> bool) -> bool {
        while self.ahead.len() < FIRST_PACKETS
            && self.ahead.back().is_none_or(|last| matches!(last, Ok(Some(_))))
        {
            let next = self.own_packet();
            self.ahead.push_back(next);
        }
        let packets = self.ahead.iter().flatten().flatten();
        2 * packets.filter(|packet| test(&packet.data)).count() > self.ahead.len()
    }

    /// A warning, when a Matroska file has ended early and the track's own length doesn't show it.
    fn shortfall(&self) -> Option<String> {
        // Matroska gives one length for all tracks, and in the same ticks.
        let media = self.reader.media_info();
        let tick = media.time_base.filter(|_| self.reader.format_info().format == FORMAT_ID_MKV)?;
        let seconds = |ticks: f64| ticks * f64::from(tick.numer.get()) / f64::from(tick.denom.get());
        let (promised, found) = (seconds(media.duration?.get() as f64), seconds(self.reached as f64));
        (promised > found + LAST_PACKET_SECONDS)
            .then(|| format!("the header promises {promised:.3} s, but the file holds only {found:.3} s"))
    }

    /// If an Ogg page was lost before `first`, moves its page's packets to where that page says they end.
    fn place_after_loss(&mut self, first: &mut Packet) {
        let Tap::Ogg(pages) = &self.tap else { return };
        let Some(page) = pages.take_resumption(self.track.id) else { return };
        let mut rest: Vec<_> = (1..page.packets).map(|_| self.own_packet()).collect();
        let last = rest.iter().flatten().flatten().last().unwrap_or(first);
        let shift = page.end.saturating_sub(last.pts.get().saturating_add_unsigned(last.block_dur().get()));
        for packet in rest.iter_mut().flatten().flatten().chain([first]) {
            packet.pts = packet.pts.get().saturating_add(shift.max(0)).into();
        }
        self.ahead.extend(rest);
        self.track.resume(page.is_after_damage);
    }

    /// A warning about the stream that is over, be it the file's last or not.
    fn closing_warning(&self, is_end: bool) -> Option<String> {
        match &self.tap {
            Tap::Ogg(pages) => pages.warning(self.track.id, is_end),
            _ => self.track.shortfall(),
        }
    }

    /// Goes on with the next stream of a chained Ogg file, or the next of joined FLAC files.
    fn begin_next_stream(&mut self) -> Result<Decoded, AudioError> {
        let warning = self.closing_warning(false);
        self.track =
            Track::of(self.reader.as_mut(), None, self.kind, &[]).map_err(|_| failed(LATER_STREAM))?;
        Ok(Decoded { warning, ..Decoded::default() })
    }

    /// Ends, unless another file was joined to this one.
    fn run_out(&mut self) -> Result<Decoded, AudioError> {
        if let Tap::Flac(part) = &mut self.tap
            && let Some(next) = part.following()?
        {
            *part = next.clone();
            self.reader = tap::probe(tap::in_order(next)).map_err(|_| failed(LATER_STREAM))?;
            return self.begin_next_stream();
        }
        Ok(Decoded::end(self.closing_warning(true).or(self.cut.take()).or_else(|| self.shortfall())))
    }

    /// The track's next packet. Damage is passed over, and shows in the timestamps or the skipped bytes.
    fn own_packet(&mut self) -> Result<Option<Packet>, Error> {
        let (mut fault, mut count) = (None, 0);
        loop {
            let next = self.reader.next_packet();
            if let Ok(Some(packet)) = &next {
                self.reached = self.reached.max(packet.pts.get().saturating_add_unsigned(packet.dur.get()));
            }
            match next {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Err(error @ (Error::DecodeError(_) | Error::Unsupported(_))) if count < MAX_FAULTS => {
                    (fault, count) = (fault.or(Some(error)), count + 1);
                }
                Ok(None) => return fault.map_or(Ok(None), Err),
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return fault.map_or(Ok(None), Err);
                }
                other => return other,
            }
        }
    }
}

fn is_below_layer_3(frame: &[u8]) -> bool {
    matches!(frame, [0xff, second, ..] if second & 0x04 != 0)
}

impl Decoder for Container {
    fn codec(&self) -> Option<&AudioCodecParameters> {
        Some(self.track.parameters())
    }

    fn tracks(&self) -> Tracks {
        self.tracks.clone()
    }

    fn length(&self) -> Option<Frames> {
        self.ogg_length.or(self.track.declared_length().filter(|_| self.is_length_credible))
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        let next = self.ahead.pop_front().unwrap_or_else(|| self.own_packet());
        if !matches!(next, Ok(Some(_)))
            && let Tap::Bare(skipped) = &mut self.tap
            && let Some((last, missing)) = skipped.release()
        {
            self.ahead.push_front(next);
            return self.track.decode(last, missing, samples);
        }
        match next {
            Ok(Some(mut packet)) => {
                self.place_after_loss(&mut packet);
                let due = match &mut self.tap {
                    Tap::Bare(skipped) => skipped.exchange(packet),
                    _ => Some((packet, 0)),
                };
                let Some((packet, missing)) = due else { return Ok(Decoded::default()) };
                self.track.decode(packet, missing, samples)
            }
            Ok(None) => self.run_out(),
            Err(Error::ResetRequired) => self.begin_next_stream(),
            Err(Error::DecodeError(what) | Error::Unsupported(what)) => {
                Ok(Decoded::end(Some(format!("the rest of the file is damaged, and is left out ({what})"))))
            }
            Err(error) => Err(codec::describe(error)),
        }
    }
}

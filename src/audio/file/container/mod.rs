//! The containers and bare streams that symphonia splits into packets.

mod length;
mod mp4;
mod sbr;
mod track;
mod trail;
mod trim;

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Seek, SeekFrom};

use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::{Hint, Probe, ProbeOptions};
use symphonia::core::formats::well_known::FORMAT_ID_MKV;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;

use self::track::Track;
use self::trail::Trail;
use super::bytes::{Bytes, unreadable};
use super::kind::{self, Kind};
use super::{Decoded, Decoder, Refusal, codec, cut, failed};
use crate::audio::AudioError;
use crate::units::Frames;

/// How many stray bytes may come before the audio, tags aside. Any large file has some that look like MPEG.
const PROBE_DEPTH: u32 = 16 << 10;
/// How many packets of AAC are searched for signs of HE-AAC.
const AAC_PACKETS: usize = 12;
/// After this many faults in a row, a container is not going to find its next packet.
const MAX_FAULTS: usize = 10_000;
/// How long a last packet that doesn't give its length may last.
const LAST_PACKET_SECONDS: f64 = 0.5;

pub(super) struct Container {
    reader: Box<dyn FormatReader>,
    kind: Kind,
    track: Track,
    /// The bytes of a bare stream, which has no timestamps to show a loss.
    trail: Option<Trail>,
    /// What was read while opening.
    ahead: VecDeque<Result<Option<Packet>, Error>>,
    /// Whether the header's length is likely to be that of the whole file.
    is_length_credible: bool,
    /// The warning for a file that was cut short.
    cut: Option<String>,
    /// The latest timestamp of any track so far.
    reached: i64,
}

impl Container {
    pub(super) fn open(mut bytes: Bytes, kind: Kind) -> Result<Self, Refusal> {
        let cut = cut::warning(&bytes)?;
        let is_cut = cut.is_some() || kind == Kind::Mp4 && mp4::is_cut(&bytes)?;
        let is_length_credible = !is_cut && length::is_credible(&bytes, kind)?;
        let edits = if kind == Kind::Mp4 { mp4::edits(&mut bytes)? } else { Vec::new() };
        let is_mp2 = matches!(bytes.peek(2)?, [0xff, 0xfc | 0xfd, ..]);
        let trail = (kind == Kind::Bare).then(Trail::default);
        let mut probe =
            Probe::new_with_options(&ProbeOptions { max_probe_depth: PROBE_DEPTH, ..Default::default() });
        symphonia::default::register_enabled_formats(&mut probe);
        let stream = stream(bytes, trail.as_ref(), is_cut)?;
        let mut reader =
            probe.probe(&Hint::new(), stream, Default::default(), Default::default()).map_err(|error| {
                match error {
                    Error::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => {
                        unreadable(error).into()
                    }
                    // ffmpeg writes mono at bit rates that the standard, and symphonia, allow only for stereo.
                    _ if is_mp2 => Refusal::foreign("an unusual kind of MP2"),
                    _ if kind == Kind::Bare => Refusal::Unknown,
                    _ => Refusal::foreign(format!("a damaged or unusual kind of {}", kind.name())),
                }
            })?;
        let track = Track::of(reader.as_mut(), kind, &edits)?;
        let mut container =
            Self { reader, kind, track, trail, ahead: VecDeque::new(), is_length_credible, cut, reached: 0 };
        match container.track.codec() == CODEC_ID_AAC && container.has_sbr() {
            true => Err(Refusal::foreign("HE-AAC")),
            false => Ok(container),
        }
    }

    /// Whether most of the first packets carry an upper octave, which symphonia would leave out unsaid.
    fn has_sbr(&mut self) -> bool {
        while self.ahead.len() < AAC_PACKETS
            && self.ahead.back().is_none_or(|last| matches!(last, Ok(Some(_))))
        {
            let next = self.own_packet();
            self.ahead.push_back(next);
        }
        let packets = self.ahead.iter().flatten().flatten();
        2 * packets.filter(|packet| sbr::is_in(&packet.data)).count() > self.ahead.len()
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

    /// The track's next packet. Damage is passed over, and shows in the timestamps or the trail.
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

impl Decoder for Container {
    fn length(&self) -> Option<Frames> {
        self.track.declared_length().filter(|_| self.is_length_credible)
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        let next = self.ahead.pop_front().unwrap_or_else(|| self.own_packet());
        if !matches!(next, Ok(Some(_)))
            && let Some((last, missing)) = self.trail.as_mut().and_then(Trail::release)
        {
            self.ahead.push_front(next);
            return self.track.decode(last, missing, samples);
        }
        match next {
            Ok(Some(packet)) => match &mut self.trail {
                Some(trail) => trail.exchange(packet),
                None => Some((packet, 0)),
            }
            .map_or_else(
                || Ok(Decoded::default()),
                |(packet, missing)| self.track.decode(packet, missing, samples),
            ),
            Ok(None) => {
                Ok(Decoded::end(self.track.shortfall().or(self.cut.take()).or_else(|| self.shortfall())))
            }
            // The next stream of a chained Ogg file begins.
            Err(Error::ResetRequired) => {
                let warning = self.track.shortfall();
                self.track = Track::of(self.reader.as_mut(), self.kind, &[])
                    .map_err(|_| failed("a later stream in the file holds no audio that can be read"))?;
                Ok(Decoded { warning, ..Decoded::default() })
            }
            Err(Error::DecodeError(what) | Error::Unsupported(what)) => {
                Ok(Decoded::end(Some(format!("the rest of the file is damaged, and is left out ({what})"))))
            }
            Err(error) => Err(codec::describe(error)),
        }
    }
}

/// The rest of `bytes`, for symphonia. A bare stream may not seek, so that `trail` sees it in order. Nor may a
/// file that is cut short, where symphonia would fail to find the chunks after the samples.
fn stream(
    bytes: Bytes,
    trail: Option<&Trail>,
    is_cut: bool,
) -> Result<MediaSourceStream<'static>, AudioError> {
    let stream = |source: Box<dyn MediaSource>| MediaSourceStream::new(source, Default::default());
    let start = bytes.position();
    Ok(match (trail, bytes.length().filter(|_| !is_cut)) {
        (Some(trail), _) => {
            let length = kind::end_before_tags(&bytes)?.map_or(u64::MAX, |end| end.saturating_sub(start));
            stream(Box::new(ReadOnlySource::new(trail.follow(bytes.take(length)))))
        }
        (None, None) => stream(Box::new(ReadOnlySource::new(bytes))),
        (None, Some(_)) => {
            let mut stream = stream(Box::new(bytes.file()?));
            stream.seek(SeekFrom::Start(start)).map_err(unreadable)?;
            stream
        }
    })
}

//! Decoding one track's packets, and noticing the ones that are missing.

use std::mem;
use std::ops::Range;

use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{FORMAT_ID_CAF, FORMAT_ID_FLAC, FORMAT_ID_MKV};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::mp4::Edit;
use super::{layout, trim};
use crate::audio::AudioError;
use crate::audio::file::codec;
use crate::audio::file::decoder::Decoded;
use crate::audio::file::kind::Kind;
use crate::audio::file::refusal::{Refusal, failed};
use crate::tape::{Encoding, Format};
use crate::units::{Frames, SampleRate};

/// A longer jump in the timestamps, in seconds, is a fault in the timestamps rather than lost audio.
const LONGEST_GAP: f64 = 3600.0;
/// How far timestamps that don't count frames may stray with no audio lost, in seconds.
const COARSE_TOLERANCE: f64 = 0.1;
/// The same for timestamps that count frames, in frames. No codec has a packet this short.
const FINE_TOLERANCE: f64 = 15.0;
/// A packet that claims this many times its frames is followed by a hole. Less is a recorder's jitter.
const LEAST_HOLE: f64 = 1.9;
/// The most frames in a packet. A decoder sets room aside for as many as the header claims.
const LONGEST_PACKET: u64 = 65_536;

pub(super) struct Track {
    pub(super) id: u32,
    decoder: Box<dyn AudioDecoder>,
    rate: SampleRate,
    gain: f32,
    /// The WAV channel mask in the file's tags.
    mask: Option<u32>,
    /// Whether a packet's duration takes in any hole after it, as in MP4.
    durations_hide_holes: bool,
    /// The timestamp of the last packet, which the packets of one Matroska block share.
    last_tick: Option<i64>,
    /// The length of a timestamp's unit.
    frames_per_tick: f64,
    /// How many frames a timestamp may stray with no audio lost.
    tolerance: f64,
    /// Where the next packet should start by its timestamp, in frames.
    expected_start: Option<f64>,
    /// The length in the header, without delay and padding.
    declared: Option<u64>,
    /// How far that length may be rounded up: to a whole tick, or in ffmpeg's CAF files to a whole packet.
    rounding: u64,
    /// For MPEG streams, the timestamp at which the encoder's padding ends.
    padding_end: Option<i64>,
    /// The frames that are audio, rather than delay or padding that the decoder leaves in.
    kept: Range<u64>,
    /// The frames decoded or lost so far.
    position: u64,
    /// The frames in the last packet that could be decoded.
    packet_frames: u64,
    /// The timestamp of the first frame that is decoded.
    first_tick: i64,
    /// Whether the next packet overlaps one that was lost.
    is_resuming: bool,
}

impl Track {
    /// The container's track with this id, or its default audio track.
    pub(super) fn of(
        reader: &mut dyn FormatReader,
        id: Option<u32>,
        kind: Kind,
        edits: &[Edit],
    ) -> Result<Self, Refusal> {
        let unusual = || Refusal::foreign(format!("{} with no audio in a built-in codec", kind.name()));
        let tagged = if kind == Kind::Mp4 { trim::by_tag(reader) } else { None };
        let mask = layout::tagged_mask(reader);
        let chosen = reader.tracks().iter().find(|track| Some(track.id) == id);
        let track = chosen.or_else(|| reader.default_track(TrackType::Audio)).ok_or_else(unusual)?;
        let mut codec =
            track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unusual)?.clone();
        let gain = if codec.codec == CODEC_ID_OPUS { trim::opus_gain(&codec) } else { 1.0 };
        let after_delay =
            if codec.codec == CODEC_ID_OPUS { trim::prepare_opus(&mut codec) } else { trim::WHOLE };
        let channels = codec.channels.as_ref().map_or(1, |layout| layout.count());
        Format::new(SampleRate::MAX, channels, Encoding::Float)?;
        if let Some(frames) = codec.max_frames_per_packet.filter(|&frames| frames > LONGEST_PACKET) {
            let claim =
                format!("the header claims packets of {frames} frames, above the limit of {LONGEST_PACKET}");
            return Err(failed(claim).into());
        }
        let decoder = codec::decoder(&codec)
            .map_err(|_| codec::name_when_refused(codec.codec).map_or_else(unusual, Refusal::foreign))?;
        let rate =
            SampleRate(decoder.codec_params().sample_rate.filter(|&rate| rate > 0).ok_or_else(unusual)?);
        Format::new(rate, channels, Encoding::Float)?;
        let frames_per_tick = (track.time_base)
            .map_or(1.0, |tick| rate.hz() * f64::from(tick.numer.get()) / f64::from(tick.denom.get()));

        let container = reader.format_info().format;
        let ticks = if kind == Kind::Mp4 { track.duration.map(Duration::get) } else { track.num_frames };
        // All ones stand for a length that the writer didn't know.
        let ticks = ticks
            .filter(|ticks| ![0, u32::MAX.into(), u64::MAX].contains(ticks) && container != FORMAT_ID_MKV);
        let length = ticks.map(|ticks| (ticks as f64 * frames_per_tick).round() as u64);
        let edited = edits.iter().find(|edit| edit.track == track.id);
        let edited = edited.map(|&edit| trim::by_edit(edit, length, frames_per_tick, rate.hz()));
        let priming = track.delay.filter(|_| codec.codec == CODEC_ID_AAC).map(|delay| delay.into()..u64::MAX);
        let kept = tagged.or(edited).or(priming).unwrap_or(after_delay);
        let dropped = track.delay.filter(|_| codec.codec != CODEC_ID_OPUS).unwrap_or(0);
        let padded_length = track.num_frames.unwrap_or(0).saturating_add(track.padding.unwrap_or(0).into());
        Ok(Self {
            id: track.id,
            decoder,
            rate,
            gain,
            mask,
            durations_hide_holes: kind == Kind::Mp4,
            last_tick: None,
            frames_per_tick,
            // Matroska's timestamps count no frames, however fine they are.
            tolerance: if frames_per_tick <= 1.0 && container != FORMAT_ID_MKV {
                FINE_TOLERANCE
            } else {
                COARSE_TOLERANCE * rate.hz()
            },
            expected_start: (container == FORMAT_ID_FLAC).then_some(0.0),
            declared: length.map(|length| length.min(kept.end).saturating_sub(kept.start)),
            rounding: match container {
                FORMAT_ID_CAF => codec.max_frames_per_packet.unwrap_or(0),
                _ => frames_per_tick.ceil() as u64,
            }
            .saturating_sub(1),
            padding_end: (kind == Kind::Bare).then_some(padded_length as i64),
            kept,
            position: 0,
            packet_frames: 0,
            first_tick: track.start_ts.get().saturating_add(dropped.into()).max(0),
            is_resuming: false,
        })
    }

    pub(super) fn parameters(&self) -> &AudioCodecParameters {
        self.decoder.codec_params()
    }

    pub(super) fn codec(&self) -> AudioCodecId {
        self.decoder.codec_params().codec
    }

    /// Prepares for the first packet after lost ones. Damage at the very start takes its time too.
    pub(super) fn resume(&mut self, is_after_damage: bool) {
        self.expected_start = self.expected_start.or(is_after_damage.then_some(0.0));
        self.is_resuming = self.expected_start.is_some() && codec::lossy_name(self.codec()).is_some();
    }

    /// Leaves the packet's interleaved samples in `samples`. `missing` packets are known to come before it.
    pub(super) fn decode(
        &mut self,
        mut packet: Packet,
        missing: u64,
        samples: &mut Vec<f32>,
    ) -> Result<Decoded, AudioError> {
        self.keep_audio_beyond_the_header(&mut packet);
        let is_laced = self.last_tick.replace(packet.pts.get()) == Some(packet.pts.get());
        let start = self
            .expected_start
            .filter(|_| is_laced)
            .unwrap_or(packet.pts.get() as f64 * self.frames_per_tick);
        let stated = self.frames_from_ticks(packet.block_dur());
        let mut lost = self.skipped_before(start)? + missing * self.packet_frames;
        let padding = self.take_padding(&mut packet);
        let (mut frames, mut format) = (0, None);
        if missing > 0 {
            self.decoder.reset();
        }
        let is_resuming = mem::take(&mut self.is_resuming);
        match self.decoder.decode(&packet) {
            // The first packet after a loss lacks what it shares with the one before.
            Ok(buffer) if missing > 0 => lost += buffer.frames() as u64,
            Ok(_) if is_resuming => lost += stated.round() as u64,
            Ok(buffer) if buffer.is_empty() => {}
            Ok(buffer) => {
                buffer.copy_to_vec_interleaved(samples);
                if self.gain != 1.0 {
                    samples.iter_mut().for_each(|sample| *sample *= self.gain);
                }
                frames = buffer.frames() as u64;
                self.packet_frames = frames;
                format = Some(self.format()?);
            }
            Err(Error::DecodeError(_) | Error::IoError(_) | Error::Unsupported(_)) => {
                // Some containers give no duration, and the loss must be reported all the same.
                let length =
                    self.frames_from_ticks(packet.dur).min(LONGEST_GAP * self.rate.hz()).round() as u64;
                lost += if length > 0 { length } else { self.packet_frames.max(1) };
            }
            Err(error) => return Err(codec::describe(error)),
        }
        let hides_hole = self.durations_hide_holes && frames > 0 && stated >= LEAST_HOLE * frames as f64;
        self.expected_start =
            Some(start + if hides_hole { frames as f64 } else { stated.max(frames as f64) });
        let (lost, kept) = (self.advance(lost).len(), self.advance(frames.saturating_sub(padding)));
        let channels = format.map_or(0, |format| format.channels);
        samples.truncate(kept.end * channels);
        samples.drain(..kept.start * channels);
        Ok(Decoded { lost: Frames::of(lost), format, ..Decoded::default() })
    }

    /// The length in the header, when there is one.
    pub(super) fn declared_length(&self) -> Option<Frames> {
        self.declared?.try_into().ok().filter(|&length| length > 0).map(Frames)
    }

    /// The length of a track that ends at this timestamp.
    pub(super) fn length_to(&self, end: i64) -> Option<Frames> {
        let frames = (end.checked_sub(self.first_tick)? as f64 * self.frames_per_tick).round() as i64;
        Some(Frames(frames.saturating_sub_unsigned(self.kept.start)))
    }

    /// A warning, when the track has ended before the length that its header gives.
    pub(super) fn shortfall(&self) -> Option<String> {
        let (declared, found) = (self.declared?, self.position.saturating_sub(self.kept.start));
        (declared > found + self.rounding)
            .then(|| format!("the header promises {declared} frames, but the file holds only {found}"))
    }

    /// Moves on by `frames`, and returns which of them are kept.
    fn advance(&mut self, frames: u64) -> Range<usize> {
        let from = self.position;
        self.position += frames;
        let within = |frame: u64| (frame.clamp(from, self.position) - from) as usize;
        within(self.kept.start)..within(self.kept.end.max(self.kept.start))
    }

    /// Takes over the trimming of an AAC or Opus packet, and returns the frames of padding at its end.
    fn take_padding(&self, packet: &mut Packet) -> u64 {
        if ![CODEC_ID_AAC, CODEC_ID_OPUS].contains(&self.codec()) {
            return 0;
        }
        packet.trim_start = Duration::ZERO;
        self.frames_from_ticks(mem::take(&mut packet.trim_end)).round() as u64
    }

    /// Symphonia trims an MPEG stream to its header's length, which may be short.
    fn keep_audio_beyond_the_header(&self, packet: &mut Packet) {
        if self.padding_end.is_some_and(|end| packet.pts.get() >= end) {
            packet.dur = packet.dur.saturating_add(packet.trim_end);
            packet.trim_end = Duration::ZERO;
        }
    }

    /// The frames missing before a packet. FLAC and Ogg readers pass over what fails its checksum.
    fn skipped_before(&self, start: f64) -> Result<u64, AudioError> {
        let jump = self.expected_start.map_or(0.0, |expected| start - expected);
        if jump > LONGEST_GAP * self.rate.hz() {
            return Err(failed("the file is damaged: its timestamps jump by more than an hour"));
        }
        Ok(if jump > self.tolerance { jump.round() as u64 } else { 0 })
    }

    fn frames_from_ticks(&self, duration: Duration) -> f64 {
        duration.get() as f64 * self.frames_per_tick
    }

    /// The format of the samples decoded last, which a container's header may misstate.
    fn format(&self) -> Result<Format, AudioError> {
        let buffer = self.decoder.last_decoded();
        let encoding = match buffer {
            GenericAudioBufferRef::F32(_) | GenericAudioBufferRef::F64(_) => {
                codec::lossy_name(self.codec()).map_or(Encoding::Float, Encoding::Lossy)
            }
            _ => codec::integer_encoding(self.decoder.codec_params()),
        };
        let layout = layout::of(self.codec(), buffer.spec().channels(), self.mask);
        Ok(Format::new(SampleRate(buffer.spec().rate()), buffer.num_planes(), encoding)?.with_layout(layout))
    }
}

//! Decoding one track's packets, and noticing the ones that are missing.

use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_ALAC, CODEC_ID_OPUS, CODEC_ID_PCM_ALAW, CODEC_ID_PCM_MULAW,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{
    FORMAT_ID_ADTS, FORMAT_ID_FLAC, FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3,
};
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::container::describe;
use super::failed;
use crate::audio::AudioError;
use crate::tape::{Encoding, Format};
use crate::units::{Frames, SampleRate};

/// A longer jump in the timestamps, in seconds, is a fault in the timestamps rather than lost audio.
const LONGEST_GAP: f64 = 3600.0;
/// How far timestamps that don't count frames may stray with no audio lost, in seconds.
const COARSE_TOLERANCE: f64 = 0.1;
/// The same for timestamps that count frames, in frames. No codec has a packet this short.
const FINE_TOLERANCE: f64 = 15.0;
/// What an RF64 file's 32-bit fields hold in place of a length.
const UNKNOWN_LENGTH: u64 = u32::MAX as u64;

pub(super) struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    rate: SampleRate,
    /// The length of a timestamp's unit.
    frames_per_tick: f64,
    /// Where the next packet should start by its timestamp, in frames.
    expected_start: Option<f64>,
    /// The length in the header, unless that is only an estimate.
    declared: Option<u64>,
    /// For MPEG streams, the timestamp at which the encoder's padding ends.
    padding_end: Option<i64>,
    /// The frames decoded or lost so far.
    length: Frames,
}

/// What came of one packet.
#[derive(Default)]
pub(super) struct Decoded {
    /// The frames lost before its samples.
    pub(super) lost: Frames,
    /// The format of its samples, when it had any.
    pub(super) format: Option<Format>,
}

impl Track {
    /// The container's default audio track.
    pub(super) fn of(container: &dyn FormatReader) -> Result<Self, AudioError> {
        let found = container.default_track(TrackType::Audio);
        let found = found.and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
        let (track, codec) = found.ok_or_else(|| failed("the file has no audio track that can be read"))?;
        let rate = SampleRate(codec.sample_rate.ok_or_else(|| failed("the file gives no sample rate"))?);
        Format::new(rate, codec.channels.as_ref().map_or(1, |layout| layout.count()), Encoding::Float)?;

        let kind = container.format_info().format;
        let is_mpeg = [FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_ADTS].contains(&kind);
        let padded_length = track.num_frames.unwrap_or(0).saturating_add(track.padding.unwrap_or(0).into());
        Ok(Self {
            id: track.id,
            decoder: decoder_for(codec)?,
            rate,
            frames_per_tick: track
                .time_base
                .map_or(1.0, |tick| rate.hz() * f64::from(tick.numer.get()) / f64::from(tick.denom.get())),
            expected_start: (kind == FORMAT_ID_FLAC).then_some(0.0),
            declared: track
                .num_frames
                .filter(|&frames| frames != UNKNOWN_LENGTH && (!is_mpeg || track.delay.is_some())),
            padding_end: is_mpeg.then_some(padded_length as i64),
            length: Frames(0),
        })
    }

    /// Leaves the packet's interleaved samples in `samples`. Another track's packet has none.
    pub(super) fn decode(
        &mut self,
        mut packet: Packet,
        samples: &mut Vec<f32>,
    ) -> Result<Decoded, AudioError> {
        if packet.track_id != self.id {
            return Ok(Decoded::default());
        }
        self.keep_audio_beyond_the_header(&mut packet);
        let start = packet.pts.get() as f64 * self.frames_per_tick;
        let mut decoded = Decoded { lost: self.skipped_before(start)?, format: None };
        let mut frames = 0;
        match self.decoder.decode(&packet) {
            Ok(buffer) if buffer.is_empty() => {}
            Ok(buffer) => {
                buffer.copy_to_vec_interleaved(samples);
                frames = buffer.frames();
                decoded.format = Some(self.format()?);
            }
            Err(Error::DecodeError(_) | Error::IoError(_)) => {
                // Some containers give no duration, and the loss must be reported all the same.
                let length = self.frames_from_ticks(packet.dur).clamp(1.0, LONGEST_GAP * self.rate.hz());
                decoded.lost = decoded.lost + Frames(length.round() as i64);
            }
            Err(error) => return Err(describe(&error)),
        }
        self.expected_start = Some(start + self.frames_from_ticks(packet.block_dur()).max(frames as f64));
        self.length = self.length + decoded.lost + Frames::of(frames);
        Ok(decoded)
    }

    /// The length in the header, unless that is only an estimate.
    pub(super) fn declared_length(&self) -> Option<Frames> {
        self.declared?.try_into().ok().filter(|&length| length > 0).map(Frames)
    }

    /// A warning, when the track has ended before the length that its header gives.
    pub(super) fn shortfall(&self) -> Option<String> {
        let (declared, found) = (self.declared?, self.length.0);
        (declared > found as u64)
            .then(|| format!("the header promises {declared} frames, but the file holds only {found}"))
    }

    /// Symphonia trims an MPEG stream to its header's length or to an estimate, and either may be short.
    fn keep_audio_beyond_the_header(&self, packet: &mut Packet) {
        if self.padding_end.is_some_and(|end| packet.pts.get() >= end) {
            packet.dur = packet.dur.saturating_add(packet.trim_end);
            packet.trim_end = Duration::ZERO;
        }
    }

    /// The frames missing before a packet. FLAC and Ogg readers pass over what fails its checksum.
    fn skipped_before(&self, start: f64) -> Result<Frames, AudioError> {
        let jump = self.expected_start.map_or(0.0, |expected| start - expected);
        let tolerance =
            if self.frames_per_tick == 1.0 { FINE_TOLERANCE } else { COARSE_TOLERANCE * self.rate.hz() };
        if jump > LONGEST_GAP * self.rate.hz() {
            return Err(failed("the file is damaged: its timestamps jump by more than an hour"));
        }
        Ok(Frames(if jump > tolerance { jump.round() as i64 } else { 0 }))
    }

    fn frames_from_ticks(&self, duration: Duration) -> f64 {
        duration.get() as f64 * self.frames_per_tick
    }

    /// The format of the samples decoded last, which a container's header may misstate.
    fn format(&self) -> Result<Format, AudioError> {
        let buffer = self.decoder.last_decoded();
        let encoding = match buffer {
            GenericAudioBufferRef::F32(_) | GenericAudioBufferRef::F64(_) => Encoding::Float,
            _ => integer_encoding(self.decoder.codec_params()),
        };
        Ok(Format::new(SampleRate(buffer.spec().rate()), buffer.num_planes(), encoding)?)
    }
}

fn decoder_for(codec: &AudioCodecParameters) -> Result<Box<dyn AudioDecoder>, AudioError> {
    let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
    decoder.map_err(|error| match codec.codec {
        CODEC_ID_OPUS => failed("Opus audio is not supported; convert it to WAV or FLAC"),
        _ => describe(&error),
    })
}

fn integer_encoding(codec: &AudioCodecParameters) -> Encoding {
    let bits = match codec.codec {
        CODEC_ID_PCM_ALAW => return Encoding::ALaw,
        CODEC_ID_PCM_MULAW => return Encoding::MuLaw,
        CODEC_ID_ALAC => codec.extra_data.as_deref().and_then(alac_depth),
        _ => codec.bits_per_sample,
    };
    // ADPCM gives no depth, and decodes to 16 bits.
    Encoding::Integer(bits.filter(|bits| (2..=32).contains(bits)).unwrap_or(16))
}

/// The bit depth in ALAC's configuration record, which CAF files put after two 12-byte headers.
fn alac_depth(record: &[u8]) -> Option<u32> {
    let headers = if record.get(4..8)? == b"frma" { 24 } else { 0 };
    record.get(headers + 5).map(|&bits| bits.into())
}

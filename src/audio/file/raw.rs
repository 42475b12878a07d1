//! Headerless PCM.

use std::str::FromStr;

use super::bytes::Bytes;
use super::pcm::{Blocks, Sample};
use super::{Decoded, Decoder, kind};
use crate::audio::AudioError;
use crate::settings::{Invalid, parse_hz};
use crate::tape::Format;
use crate::units::{Frames, SampleRate};

const NAMES: &str =
    "u8, s8, s16le, s24le, s32le, f32le, f64le, the same with be for big-endian, alaw and mulaw";

/// What `--raw` says of the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawFormat {
    sample: Sample,
    format: Format,
}

impl FromStr for RawFormat {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let [name, rate, channels] = text.split(':').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(Invalid("write FORMAT:RATE:CHANNELS, such as s16le:44100:2".to_owned()));
        };
        let sample = sample_named(&name.to_lowercase())
            .ok_or_else(|| Invalid(format!("{name:?} is not a sample format; the formats are {NAMES}")))?;
        let rate = SampleRate(parse_hz(rate)?.0.round() as u32);
        let channels =
            channels.parse().map_err(|_| Invalid(format!("{channels:?} is not a number of channels")))?;
        Ok(Self { sample, format: Format::new(rate, channels, sample.encoding)? })
    }
}

/// A sample format by ffmpeg's, ALSA's or PulseAudio's name. Without an ending it is little-endian.
fn sample_named(name: &str) -> Option<Sample> {
    let is_big_endian = name.ends_with("be");
    let stem = name.strip_suffix("be").or(name.strip_suffix("le")).unwrap_or(name);
    match stem {
        // ALSA's `S24_LE` takes four bytes, and ffmpeg's `s24le` three.
        "s24_" | "s24-32" => Sample::integer(24, 4, is_big_endian),
        _ => match stem.replace(['_', '-'], "").as_str() {
            "u8" => Some(Sample::UNSIGNED_BYTE),
            "s8" => Some(Sample::SIGNED_BYTE),
            "s16" => Sample::integer(16, 2, is_big_endian),
            "s24" | "s243" => Sample::integer(24, 3, is_big_endian),
            "s32" => Sample::integer(32, 4, is_big_endian),
            "f32" | "float" | "float32" => Sample::float(4, is_big_endian),
            "f64" | "float64" => Sample::float(8, is_big_endian),
            "alaw" => Some(Sample::A_LAW),
            "mulaw" | "ulaw" => Some(Sample::MU_LAW),
            _ => None,
        },
    }
}

pub(super) struct Raw {
    bytes: Bytes,
    blocks: Blocks,
}

impl Raw {
    pub(super) fn open(bytes: Bytes, RawFormat { sample, format }: RawFormat) -> Result<Self, AudioError> {
        Ok(Self { bytes, blocks: Blocks::pcm(sample, format)? })
    }
}

impl Decoder for Raw {
    fn length(&self) -> Option<Frames> {
        self.bytes.length().map(|length| Frames((length / self.blocks.bytes) as i64))
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        let has_header = self.bytes.position() == 0 && kind::is_wav(self.bytes.peek(1)?);
        let Some(decoded) = self.blocks.read(&mut self.bytes, u64::MAX, samples)? else {
            let is_cut = !self.bytes.peek(1)?.is_empty();
            return Ok(Decoded::end(
                is_cut.then(|| "the last frame is incomplete; is --raw right?".to_owned()),
            ));
        };
        let warning = has_header.then(|| "a WAV header is being read as samples; leave out --raw".to_owned());
        Ok(Decoded { warning, ..decoded })
    }
}

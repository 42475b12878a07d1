//! What `--raw` says of headerless samples.

use std::fmt;
use std::str::FromStr;

use super::sample::Sample;
use crate::invalid::Invalid;
use crate::settings::parse_hz;
use crate::tape::Format;
use crate::units::SampleRate;

pub(super) const NAMES: &str =
    "u8, s8, s16le, s24le, s32le, f32le, f64le, the same with be for big-endian, alaw and mulaw";

/// What `--raw` says of the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawFormat {
    pub(super) sample: Sample,
    pub(super) format: Format,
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

impl fmt::Display for RawFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stems = ["u8", "s8", "alaw", "mulaw", "s16", "s24", "s24_", "s32", "f32", "f64"];
        let mut names = stems.into_iter().flat_map(|stem| [stem.to_owned(), format!("{stem}be")]);
        let name = names.find(|name| sample_named(name) == Some(self.sample)).unwrap_or_default();
        write!(f, "{name}:{}:{}", self.format.rate.0, self.format.channels)
    }
}

/// A sample format by ffmpeg's, ALSA's or PulseAudio's name. Without an ending it is little-endian.
pub(super) fn sample_named(name: &str) -> Option<Sample> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    #[test]
    fn a_format_is_written_as_text_that_reads_back_the_same() {
        let originals =
            ["s16le:44100:2", "S24_LE:8k:1", "s24_be:96k:64", "f64be:48000:2", "u8:8000:1", "ulaw:8000:1"];
        let reads_back = |text: &str| {
            if let Ok(format) = text.parse::<RawFormat>() {
                assert_eq!(format.to_string().parse(), Ok(format), "{text}");
            }
        };
        originals.into_iter().for_each(reads_back);
        fuzz::check_text(&originals, 400, reads_back);
    }
}

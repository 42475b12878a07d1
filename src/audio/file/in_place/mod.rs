//! Files that can be sought exactly, and so are read where they lie.
//!
//! Anything unusual, such as files that were joined, is left to the decoders that read from the start.

mod flac;
mod flac_frames;
mod flac_header;
mod pcm;
#[cfg(test)]
mod tests;
mod watched;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;

use super::bytes::Bytes;
use super::kind::{self, Kind};
use super::pcm::SampleRun;
use super::sample::Sample;
use super::wav::Wav;
use super::{Location, apple};
use crate::tape::{Format, StoredTake};

/// A shorter file fits in memory, so it is loaded as it is read rather than searched first.
const WORTH_SEARCHING: u64 = if cfg!(test) { 0 } else { 64 << 20 };

/// The audio at `location`, whose first frames are in `format`. `codec` is what its container names.
pub(super) fn open(
    location: &Location,
    format: Format,
    codec: Option<&AudioCodecParameters>,
    may_search: bool,
) -> Option<StoredTake> {
    if location.is_stream() {
        return None;
    }
    let mut bytes = Bytes::open(location).ok()?;
    let (file, length) = (bytes.file().ok()?, bytes.length()?);
    let run = match location.raw {
        Some(_) if kind::is_wav(bytes.peek(1).ok()?) => return None,
        Some(raw) => SampleRun::new(raw.sample, 0..length),
        None => match Kind::of(&mut bytes).ok()? {
            Kind::Wav => Wav::open(bytes).ok()?.sample_run(may_search && length > WORTH_SEARCHING)?,
            Kind::Other("AIFF" | "CAF") => {
                let sample =
                    Sample::of_codec(codec?.codec).filter(|sample| sample.encoding == format.encoding)?;
                SampleRun::new(sample, apple::sample_bytes(&bytes).filter(|run| run.end <= length)?)
            }
            Kind::Flac => {
                return flac::open(&bytes, format, codec.filter(|codec| codec.codec == CODEC_ID_FLAC)?);
            }
            _ => return None,
        },
    };
    pcm::open(file, format, run)
}

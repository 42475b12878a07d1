//! Audio files and pipes. The content decides the format, never the name.
//!
//! WAV and headerless PCM are framed here, other built-in formats by symphonia, and the rest by ffmpeg.

mod apple;
mod bytes;
mod codec;
mod container;
mod cut;
mod decoder;
mod events;
mod ffmpeg;
mod in_place;
mod kind;
mod location;
mod pcm;
mod raw;
mod raw_format;
mod refusal;
mod sample;
#[cfg(test)]
mod tests;
mod tracks;
mod wav;

use std::path::Path;

use self::bytes::Bytes;
use self::container::Container;
use self::decoder::{Decoder, without_panics};
use self::events::FileSource;
use self::kind::Kind;
pub(crate) use self::location::Location;
use self::raw::Raw;
pub(crate) use self::raw_format::RawFormat;
use self::refusal::Refusal;
pub(crate) use self::tracks::Tracks;
use self::wav::Wav;
use super::{AudioError, Source};
use crate::tape::Layout;

/// The endings of audio files' names, whether or not their formats can be read.
const EXTENSIONS: [&str; 33] = [
    "aac", "ac3", "aif", "aifc", "aiff", "amr", "ape", "au", "bwf", "caf", "dff", "dsf", "dts", "flac",
    "m4a", "m4b", "mka", "mp1", "mp2", "mp3", "mpc", "oga", "ogg", "opus", "rf64", "snd", "spx", "tak",
    "tta", "w64", "wav", "wma", "wv",
];

/// Opens the file's default audio track, or the chosen one. Messages leave the path to the caller.
pub(crate) fn open(location: &Location) -> Result<Box<dyn Source>, AudioError> {
    let decoder = match open_built_in(location) {
        Ok(decoder) => decoder,
        Err(Refusal::Foreign(name)) => Box::new(ffmpeg::open(location, Some(&name))?),
        Err(Refusal::Unknown) => Box::new(ffmpeg::open(location, None)?),
        Err(Refusal::Failed(error)) => return Err(error),
    };
    let tracks = decoder.tracks().choose(location.track)?;
    let warning = tracks.warning().filter(|_| location.track.is_none());
    let source = FileSource::new(location.clone(), decoder);
    Ok(Box::new(source.with_layout(stated_layout(location, tracks.chosen)?).with_warning(warning)))
}

pub(crate) fn has_audio_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Whether a file in a folder is meant as audio, by its name or else by its content.
pub(crate) fn is_audio(path: &Path) -> bool {
    let location = path.to_owned().into();
    has_audio_ending(path)
        || match open_built_in(&location) {
            Ok(_) => true,
            // It may be a video without sound.
            Err(Refusal::Foreign(name)) => ffmpeg::open(&location, Some(&name)).is_ok(),
            Err(Refusal::Unknown | Refusal::Failed(_)) => false,
        }
}

fn open_built_in(location: &Location) -> Result<Box<dyn Decoder>, Refusal> {
    let bytes = Bytes::open(location)?;
    match location.raw {
        Some(format) => Ok(Box::new(Raw::open(bytes, format))),
        None => recognise(bytes, location),
    }
}

fn recognise(mut bytes: Bytes, location: &Location) -> Result<Box<dyn Decoder>, Refusal> {
    match Kind::of(&mut bytes)? {
        Kind::Wav => Ok(Box::new(Wav::open(bytes)?)),
        kind => Ok(Box::new(without_panics(|| Container::open(bytes, kind, location))?)),
    }
}

/// The layout that a container states for a track, where neither symphonia nor ffmpeg keeps its order.
fn stated_layout(location: &Location, track: usize) -> Result<Option<Layout>, AudioError> {
    if location.is_stream() || location.raw.is_some() {
        return Ok(None);
    }
    let mut bytes = Bytes::open(location)?;
    match Kind::of(&mut bytes) {
        Ok(Kind::Other("AIFF" | "CAF")) => apple::layout_in_chunks(&bytes),
        Ok(Kind::Mp4) => Ok(container::Description::of(&mut bytes, track)?.layout()),
        _ => Ok(None),
    }
}

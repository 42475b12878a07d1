//! Audio files and pipes. The content decides the format, never the name.
//!
//! WAV and headerless PCM are framed here, other built-in formats by symphonia, and the rest by ffmpeg.

mod apple;
mod bytes;
mod codec;
mod container;
mod cut;
mod events;
mod ffmpeg;
mod kind;
mod location;
mod pcm;
#[cfg(test)]
mod properties;
mod raw;
#[cfg(test)]
mod tests;
mod tracks;
mod wav;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use self::bytes::Bytes;
use self::container::Container;
use self::events::FileSource;
use self::kind::Kind;
pub(crate) use self::location::Location;
use self::raw::Raw;
pub(crate) use self::raw::RawFormat;
pub(crate) use self::tracks::Tracks;
use self::wav::Wav;
use super::{AudioError, Source};
use crate::settings::Invalid;
use crate::tape::{Format, GapCause, Layout};
use crate::units::Frames;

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
    let source = FileSource::new(location.to_string(), decoder);
    Ok(Box::new(source.with_layout(stated_layout(location, tracks.chosen)?).with_warning(warning)))
}

/// Whether a file in a folder is meant as audio, by its name or else by its content.
pub(crate) fn is_audio(path: &Path) -> bool {
    let (extension, location) = (path.extension().unwrap_or_default(), path.to_owned().into());
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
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
        Some(format) => Ok(Box::new(Raw::open(bytes, format)?)),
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

/// One way of getting samples out of a file.
trait Decoder {
    /// The length, when it can be told without reading the audio.
    fn length(&self) -> Option<Frames>;

    fn tracks(&self) -> Tracks {
        Tracks::default()
    }

    /// Reads on a little, and leaves any interleaved samples in `samples`, which comes empty.
    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError>;
}

/// What came of reading on.
struct Decoded {
    /// The frames lost before the samples, and why.
    lost: Frames,
    cause: GapCause,
    /// The format of the samples, when there are any.
    format: Option<Format>,
    warning: Option<String>,
    is_end: bool,
}

impl Decoded {
    fn end(warning: Option<String>) -> Self {
        Self { warning, is_end: true, ..Self::default() }
    }
}

impl Default for Decoded {
    fn default() -> Self {
        Self { lost: Frames(0), cause: GapCause::Damaged, format: None, warning: None, is_end: false }
    }
}

/// Why the built-in decoders don't take a file.
enum Refusal {
    /// It is in this format, which ffmpeg may read.
    Foreign(String),
    /// Its format can't be told, though ffmpeg may know it.
    Unknown,
    /// It is of no use to try ffmpeg.
    Failed(AudioError),
}

impl Refusal {
    fn foreign(name: impl Into<String>) -> Self {
        Self::Foreign(name.into())
    }
}

impl From<AudioError> for Refusal {
    fn from(error: AudioError) -> Self {
        Self::Failed(error)
    }
}

impl From<Invalid> for Refusal {
    fn from(limit: Invalid) -> Self {
        Self::Failed(limit.into())
    }
}

fn failed(message: impl Into<String>) -> AudioError {
    AudioError::Failed(message.into())
}

/// Turns a decoder's panic over a malformed file into an error, so that its reader isn't left waiting.
fn without_panics<T, E: From<AudioError>>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(failed("the file is malformed in a way that stopped its decoder").into()))
}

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
mod flac_tags;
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
pub(super) use self::bytes::unreadable;
use self::container::Container;
use self::decoder::{Decoder, without_panics};
use self::events::FileSource;
use self::flac_tags::FlacTags;
use self::kind::Kind;
pub(crate) use self::location::Location;
use self::raw::Raw;
pub(crate) use self::raw_format::RawFormat;
use self::refusal::Refusal;
pub(crate) use self::tracks::Tracks;
use self::wav::Wav;
use super::{AudioError, Source, Tags};
use crate::clock::{Timing, stamp_in_name};
use crate::tape::Format;
use crate::units::Frames;

/// The endings of audio files' names, whether or not their formats can be read.
const EXTENSIONS: [&str; 33] = [
    "aac", "ac3", "aif", "aifc", "aiff", "amr", "ape", "au", "bwf", "caf", "dff", "dsf", "dts", "flac",
    "m4a", "m4b", "mka", "mp1", "mp2", "mp3", "mpc", "oga", "ogg", "opus", "rf64", "snd", "spx", "tak",
    "tta", "w64", "wav", "wma", "wv",
];

/// Opens the file's default audio track, or the chosen one. Messages leave the path to the caller.
pub(crate) fn open(location: &Location) -> Result<Box<dyn Source>, AudioError> {
    open_timed(location, &Timing::default())
}

/// The same, with what the user says of its time.
pub(crate) fn open_timed(location: &Location, timing: &Timing) -> Result<Box<dyn Source>, AudioError> {
    let mut source = open_source(location)?;
    let warning = add_stamp_of_name(&mut source.tags, location).filter(|_| timing.start.is_none());
    source.timing = timing.clone();
    Ok(Box::new(source.with_warning(warning)))
}

/// The same, with no regard to its name.
pub(super) fn open_untimed(location: &Location) -> Result<Box<dyn Source>, AudioError> {
    Ok(Box::new(open_source(location)?))
}

/// Gives a file with no stamp the one in its name. Returns a warning if that is ambiguous.
pub(super) fn add_stamp_of_name(tags: &mut Tags, location: &Location) -> Option<String> {
    let name = location.path.file_name().filter(|_| tags.stamp.is_none())?;
    let found = stamp_in_name(&name.to_string_lossy()).map(|stamp| tags.stamp = stamp);
    found.err().map(|reason| format!("{reason}, so it has no start time"))
}

/// What a file's header says of it.
pub(super) struct Overview {
    pub(super) format: Format,
    pub(super) length: Frames,
    pub(super) tags: Tags,
    pub(super) has_cues: bool,
    /// See [`crate::tape::Store::is_costly`].
    pub(super) is_costly: bool,
}

/// That of a plain WAV or FLAC file with no gaps, which takes next to no time to find.
pub(super) fn overview(location: &Location) -> Option<Overview> {
    let is_plain = location.raw.is_none() && location.track.is_none_or(|track| track == 1);
    let mut bytes = Bytes::open(location).ok().filter(|_| is_plain)?;
    match Kind::of(&mut bytes).ok()? {
        Kind::Wav => {
            let wav = Wav::open(bytes, location).ok()?;
            let (format, length, tags, has_cues) =
                (wav.format(), wav.length()?, wav.tags(), !wav.cues().is_empty());
            let run = wav
                .sample_run(false)
                .filter(|run| run.gaps.is_empty() && run.dropped.is_empty() && !run.sample.is_at_low_end());
            run.filter(|_| length > Frames(0)).map(|_| Overview {
                format,
                length,
                tags,
                has_cues,
                is_costly: format.channels > 2,
            })
        }
        Kind::Flac => {
            let FlacTags { tags, marks, audio } = flac_tags::read(bytes);
            let (format, length) =
                audio.filter(|(format, _)| format.channels <= 2 && marks.gaps.is_empty())?;
            Some(Overview { format, length, tags, has_cues: !marks.cues.is_empty(), is_costly: true })
        }
        _ => None,
    }
}

/// The tags of a WAV or FLAC file, and whether it has cues.
pub(super) fn tags_and_cues(path: &Path) -> Option<(Tags, bool)> {
    let location = path.to_owned().into();
    let mut bytes = Bytes::open(&location).ok()?;
    match Kind::of(&mut bytes).ok()? {
        Kind::Wav => Wav::open(bytes, &location).ok().map(|wav| (wav.tags(), !wav.cues().is_empty())),
        Kind::Flac => Some(flac_tags::read(bytes)).map(|found| (found.tags, !found.marks.cues.is_empty())),
        _ => None,
    }
}

fn open_source(location: &Location) -> Result<FileSource, AudioError> {
    let decoder = match open_built_in(location) {
        Ok(decoder) => decoder,
        Err(Refusal::Foreign(name)) => Box::new(ffmpeg::open(location, Some(&name))?),
        Err(Refusal::Unknown) => Box::new(ffmpeg::open(location, None)?),
        Err(Refusal::Failed(error)) => return Err(error),
    };
    let tracks = decoder.tracks().choose(location.track)?;
    let warning = tracks.warning().filter(|_| location.track.is_none());
    let mut source = FileSource::new(location.clone(), decoder).with_warning(warning);
    if !location.is_stream() && location.raw.is_none() {
        let mut bytes = Bytes::open(location)?;
        // Neither symphonia nor ffmpeg keeps the order of the layout that a container states.
        match Kind::of(&mut bytes) {
            Ok(Kind::Other("AIFF" | "CAF")) => source.layout = apple::layout_in_chunks(&bytes)?,
            Ok(Kind::Mp4) => source.layout = container::Description::of(&mut bytes, tracks.chosen)?.layout(),
            Ok(Kind::Flac) => {
                FlacTags { tags: source.tags, marks: source.marks, .. } = flac_tags::read(bytes)
            }
            _ => {}
        }
    }
    Ok(source)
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
        Kind::Wav => Ok(Box::new(Wav::open(bytes, location)?)),
        kind => Ok(Box::new(without_panics(|| Container::open(bytes, kind, location))?)),
    }
}

//! Finding out what kind of file holds the audio.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::{Hint, Probe, ProbeOptions};
use symphonia::core::io::{MediaSourceStream, ReadBytes, ReadOnlySource, SeekBuffered};

use super::failed;
use crate::audio::AudioError;
use crate::tape::{Encoding, Format};

/// Formats that symphonia lacks, by their first bytes. It might take their samples for MPEG frames.
const UNSUPPORTED: [(&[u8], &str); 7] = [
    (b"RIFX", "big-endian WAV (RIFX)"),
    (b"BW64", "BW64"),
    (b"riff", "Wave64"),
    (b".snd", "AU"),
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"\x30\x26\xb2\x75", "Windows Media"),
];
/// How many stray bytes may come before the audio, tags aside. Any large file has some that look like MPEG.
const PROBE_DEPTH: u32 = 16 << 10;
/// Symphonia gives each of a WAV file's channels a speaker's position, and knows this many.
const MAX_WAV_CHANNELS: usize = 26;

pub(super) fn open(path: &Path) -> Result<Box<dyn FormatReader>, AudioError> {
    if path.is_dir() {
        return Err(failed("this is a folder, not an audio file"));
    }
    let file = File::open(path).map_err(|error| describe(&error.into()))?;
    let mut stream = MediaSourceStream::new(Box::new(file), Default::default());
    let first = first_bytes(&mut stream).map_err(|error| describe(&error.into()))?;
    refuse_by_first_bytes(&first)?;
    if first.starts_with(b"RF64") {
        stream = riff_from_rf64(stream, &first)?;
    }
    let mut probe =
        Probe::new_with_options(&ProbeOptions { max_probe_depth: PROBE_DEPTH, ..Default::default() });
    symphonia::default::register_enabled_formats(&mut probe);
    probe
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(|error| describe(&error))
}

/// The start of the file, which is left unread.
fn first_bytes(stream: &mut MediaSourceStream<'_>) -> io::Result<Vec<u8>> {
    let mut first = Vec::new();
    stream.by_ref().take(PROBE_DEPTH.into()).read_to_end(&mut first)?;
    stream.seek_buffered_rev(first.len());
    Ok(first)
}

fn refuse_by_first_bytes(first: &[u8]) -> Result<(), AudioError> {
    match UNSUPPORTED.iter().find(|(marker, _)| first.starts_with(marker)) {
        _ if first.is_empty() => Err(failed("the file is empty")),
        Some((_, name)) => Err(failed(format!("{name} files are not supported; convert it to WAV or FLAC"))),
        None => wav_channels(first).map_or(Ok(()), check_wav_channels),
    }
}

/// Symphonia lacks RF64, but with its marker changed it is a WAV stream of unknown length. That stream
/// is cut where the samples end, so that the chunks after them aren't read as audio.
fn riff_from_rf64(
    mut stream: MediaSourceStream<'static>,
    header: &[u8],
) -> Result<MediaSourceStream<'static>, AudioError> {
    const START: &[u8] = b"RIFF\xff\xff\xff\xff";
    let end = rf64_data_end(header).ok_or_else(|| failed("the file's RF64 header is damaged"))?;
    stream.ignore_bytes(START.len() as u64).map_err(|error| describe(&error.into()))?;
    let riff = ReadOnlySource::new(START.chain(stream).take(end));
    Ok(MediaSourceStream::new(Box::new(riff), Default::default()))
}

/// The offset at which an RF64 file's samples end.
fn rf64_data_end(header: &[u8]) -> Option<u64> {
    let length = u64::from_le_bytes(*wav_chunk(header, b"ds64")?.get(8..)?.first_chunk()?);
    length.checked_add((header.len() - wav_chunk(header, b"data")?.len()) as u64)
}

/// The channel count in a WAV file's format chunk.
fn wav_channels(header: &[u8]) -> Option<usize> {
    Some(u16::from_le_bytes(*wav_chunk(header, b"fmt ")?.get(2..)?.first_chunk()?).into())
}

/// The rest of a WAV or RF64 file's header, from the content of the chunk `id` on.
fn wav_chunk<'a>(header: &'a [u8], id: &[u8; 4]) -> Option<&'a [u8]> {
    let form = header.strip_prefix(b"RIFF").or(header.strip_prefix(b"RF64"))?;
    let mut chunks = form.get(4..)?.strip_prefix(b"WAVE")?;
    while !chunks.starts_with(id) {
        let length = u32::from_le_bytes(*chunks.get(4..)?.first_chunk()?);
        chunks = chunks.get(8..)?.get(length.checked_next_multiple_of(2)? as usize..)?;
    }
    chunks.get(8..)
}

fn check_wav_channels(channels: usize) -> Result<(), AudioError> {
    Format::new(Format::MAX_RATE, channels, Encoding::Float)?;
    if channels > MAX_WAV_CHANNELS {
        return Err(failed(format!(
            "{channels} channels is above the limit of {MAX_WAV_CHANNELS} for WAV files; convert it to AIFF"
        )));
    }
    Ok(())
}

pub(super) fn is_end_of_file(error: &Error) -> bool {
    matches!(error, Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}

/// One of symphonia's errors, in words for the user.
pub(super) fn describe(error: &Error) -> AudioError {
    failed(match error {
        _ if is_end_of_file(error) => "the file ends before any audio".to_owned(),
        Error::IoError(error) if error.kind() == ErrorKind::NotFound => "there is no such file".to_owned(),
        Error::IoError(error) => format!("the file can't be read: {error}"),
        Error::Unsupported(what) if what.contains("(probe)") => {
            "this is not an audio file in any known format".to_owned()
        }
        Error::Unsupported(what) => format!("this kind of file is not supported ({what})"),
        Error::DecodeError(what) => {
            format!("the file is damaged, or of a kind that is not supported ({what})")
        }
        other => format!("the file can't be read: {other}"),
    })
}

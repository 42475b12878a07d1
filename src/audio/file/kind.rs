//! Telling what kind of file this is from its first bytes.

use infer::MatcherType;

use super::bytes::{Bytes, field};
use super::refusal::{Refusal, failed};
use crate::audio::AudioError;

/// Formats that are left to ffmpeg. Symphonia might take parts of them for MPEG audio.
const FOREIGN: [(&[u8], &str); 21] = [
    (b"riff", "Wave64"),
    (b".snd", "AU"),
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"\x30\x26\xb2\x75", "Windows Media (WMA)"),
    (b"TTA1", "True Audio"),
    (b"tBaK", "TAK"),
    (b"MPCK", "Musepack"),
    (b"MP+", "Musepack"),
    (b"ajkg", "Shorten"),
    (b"DSD ", "DSD"),
    (b"FRM8", "DSD"),
    (b"#!AMR", "AMR"),
    (b"NIST_1A", "NIST SPHERE"),
    (b"Creative V", "Creative Voice"),
    (b"\x0b\x77", "AC-3"),
    (b"\x7f\xfe\x80\x01", "DTS"),
    (b"\0\0\x01\xba", "an MPEG program stream"),
    (b"\x06\x0e\x2b\x34", "MXF"),
    (b"FLV\x01", "Flash Video"),
    (b".RMF", "RealMedia"),
];
/// The length of a transport stream's packets, and where in each its marker `G` stands.
const TRANSPORT_PACKETS: [(usize, usize); 2] = [(188, 0), (192, 4)];
pub(super) const WAV_MARKERS: [[u8; 4]; 4] = [*b"RIFF", *b"RIFX", *b"RF64", *b"BW64"];
/// The most zeros that are passed over before the audio. A pipe of headerless silence may never end.
const MAX_PADDING: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    Mp4,
    Ogg,
    Flac,
    /// Another container that symphonia reads, by name.
    Other(&'static str),
    /// No marker: MP3 or AAC frames, perhaps after some stray bytes, or else nothing known.
    Bare,
}

impl Kind {
    /// Passes over any tags and zeros at the start, and looks at what follows them.
    pub(super) fn of(bytes: &mut Bytes) -> Result<Self, Refusal> {
        skip_tags(bytes)?;
        // MP4 and MPEG video start with a few zeros of their own.
        if bytes.peek(12)?.starts_with(&[0; 12]) {
            skip_zeros(bytes)?;
            skip_tags(bytes)?;
        }
        let first = bytes.peek(12)?;
        if let Some((_, name)) = FOREIGN.iter().find(|(marker, _)| first.starts_with(marker)) {
            return Err(Refusal::foreign(*name));
        }
        let [marker, second, form] = [0, 4, 8].map(|offset| field(first, offset).unwrap_or([0; 4]));
        Ok(match (&marker, &second, &form) {
            _ if is_wav(first) => Self::Wav,
            (b"RIFF", _, b"AVI ") => return Err(Refusal::foreign("AVI")),
            (b"RIFF", ..) => return Err(Refusal::Unknown),
            (b"OggS", ..) => Self::Ogg,
            (b"fLaC", ..) => Self::Flac,
            (b"FORM", ..) => Self::Other("AIFF"),
            (b"caff", ..) => Self::Other("CAF"),
            (b"\x1a\x45\xdf\xa3", ..) => Self::Other("Matroska"),
            _ if is_transport_stream(first) => return Err(Refusal::foreign("an MPEG transport stream")),
            (_, b"ftyp" | b"moov" | b"mdat" | b"wide", _) => refuse_other_files(first).map(|()| Self::Mp4)?,
            _ => refuse_other_files(first).map(|()| Self::Bare)?,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Wav => "WAV",
            Self::Mp4 => "MP4",
            Self::Ogg => "Ogg",
            Self::Flac => "FLAC",
            Self::Other(name) => name,
            Self::Bare => "MP3 or AAC",
        }
    }
}

fn skip_tags(bytes: &mut Bytes) -> Result<(), AudioError> {
    while let Some(length) = id3_length(bytes.peek(12)?) {
        bytes.skip(length)?;
    }
    Ok(())
}

fn skip_zeros(bytes: &mut Bytes) -> Result<(), AudioError> {
    let limit = bytes.position() + MAX_PADDING;
    while bytes.position() < limit {
        match bytes.peek(1)?.iter().take_while(|&&byte| byte == 0).count() {
            0 => break,
            zeros => bytes.skip(zeros as u64)?,
        }
    }
    Ok(())
}

pub(super) fn is_wav(first: &[u8]) -> bool {
    first.first_chunk().is_some_and(|marker| WAV_MARKERS.contains(marker))
        && field(first, 8) == Some(*b"WAVE")
}

/// Whether these bytes start an ID3 or APE tag.
pub(super) fn is_tag(first: &[u8]) -> bool {
    [b"ID3".as_slice(), b"TAG", b"APETAGEX"].iter().any(|marker| first.starts_with(marker))
}

/// Where a regular file's audio ends, when ID3v1 and APE tags follow it. A cover can look like MPEG frames.
pub(super) fn end_before_tags(bytes: &Bytes) -> Result<Option<u64>, AudioError> {
    const ID3_BYTES: u64 = 128;
    const APE_FOOTER_BYTES: u64 = 32;
    let Some(mut end) = bytes.length() else { return Ok(None) };
    if end > ID3_BYTES && bytes.at(end - ID3_BYTES, 3)? == b"TAG" {
        end -= ID3_BYTES;
    }
    let footer = bytes.at(end.saturating_sub(APE_FOOTER_BYTES), APE_FOOTER_BYTES)?;
    let ape_length = field(&footer, 12).filter(|_| footer.starts_with(b"APETAGEX")).map(u32::from_le_bytes);
    Ok(Some(end.saturating_sub(ape_length.unwrap_or(0).into())))
}

/// The whole length of the ID3v2 tag that starts here. Its header gives seven bits of that in each byte.
fn id3_length(first: &[u8]) -> Option<u64> {
    let [b'I', b'D', b'3', _, _, flags, digits @ ..] = *first.first_chunk::<10>()? else { return None };
    let header_and_footer = if flags & 0x10 == 0 { 10 } else { 20 };
    Some(header_and_footer + digits.iter().fold(0, |length, digit| length << 7 | u64::from(digit & 0x7f)))
}

fn is_transport_stream(first: &[u8]) -> bool {
    let has_markers = |&(length, at)| (0..3).all(|packet| first.get(packet * length + at) == Some(&b'G'));
    TRANSPORT_PACKETS.iter().any(has_markers)
}

fn refuse_other_files(first: &[u8]) -> Result<(), AudioError> {
    let is_media = |found| matches!(found, MatcherType::Audio | MatcherType::Video);
    match infer::get(first).filter(|found| !is_media(found.matcher_type()) || found.extension() == "midi") {
        Some(found) => {
            Err(failed(format!("this is not an audio file; it holds {}", found.extension().to_uppercase())))
        }
        None => Ok(()),
    }
}

//! What symphonia keeps to itself of an MP4 file's index: the edit lists, and the details of a track's samples.

use std::iter;
use std::ops::Range;

use crate::audio::AudioError;
use crate::audio::file::apple;
use crate::audio::file::bytes::{Bytes, field};
use crate::tape::Layout;

/// The longest index that is searched. Ten hours of video need less.
const MAX_MOVIE_BYTES: u64 = 64 << 20;
/// How many of a file's outer boxes are looked at. A fragmented file has its index among the first.
const MAX_BOXES: usize = 64;

/// The part of a track that is meant to be played.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edit {
    pub(super) track: u32,
    /// In the track's ticks.
    pub(super) start: u64,
    /// Its length, rounded to the coarser ticks of the movie.
    pub(super) seconds: Option<f64>,
}

/// The edit of each track that plays one stretch of its audio.
pub(super) fn edits(bytes: &mut Bytes) -> Result<Vec<Edit>, AudioError> {
    let movie = movie(bytes)?;
    let ticks_per_second = child(&movie, b"mvhd").and_then(number_after_dates).unwrap_or(0);
    let tracks = boxes(&movie).filter(|(id, _)| id == b"trak");
    Ok(tracks.filter_map(|(_, track)| edit(track, ticks_per_second)).collect())
}

/// An audio track's `stsd` box.
pub(in crate::audio::file) struct Description(Vec<u8>);

impl Description {
    /// That of the audio track with this index, or an empty one.
    pub(in crate::audio::file) fn of(bytes: &mut Bytes, index: usize) -> Result<Self, AudioError> {
        let movie = movie(bytes)?;
        let media =
            boxes(&movie).filter(|(id, _)| id == b"trak").filter_map(|(_, track)| child(track, b"mdia"));
        let is_audio =
            |media: &&[u8]| child(media, b"hdlr").and_then(|handler| field(handler, 8)) == Some(*b"soun");
        let found = media.filter(is_audio).nth(index);
        let found = found.and_then(|media| [b"minf", b"stbl", b"stsd"].into_iter().try_fold(media, child));
        Ok(Self(found.unwrap_or_default().to_vec()))
    }

    /// The positions of uncompressed channels. Those of spatial audio are ambisonic, whatever the codec says.
    pub(in crate::audio::file) fn layout(&self) -> Option<Layout> {
        let is_alac = field(&self.0, 12) == Some(*b"alac");
        self.content(b"SA3D")
            .map(|_| Layout::AUX)
            .or_else(|| apple::layout(self.content(b"chan").filter(|_| !is_alac)?.get(4..)?))
    }

    /// ffmpeg's name for the samples that a `pcmC` box describes (ISO/IEC 23003-5).
    pub(in crate::audio::file) fn pcm_codec(&self) -> Option<String> {
        let [flags, bits] = field(self.content(b"pcmC")?, 4)?;
        let kind = if field(&self.0, 12) == Some(*b"fpcm") { 'f' } else { 's' };
        Some(format!("pcm_{kind}{bits}{}", if flags & 1 == 1 { "le" } else { "be" }))
    }

    /// What follows an inner box's id. Where those boxes begin depends on a version that writers misstate.
    fn content(&self, id: &[u8; 4]) -> Option<&[u8]> {
        self.0.get(self.0.array_windows().position(|found| found == id)? + id.len()..)
    }
}

/// The content of the `moov` box. Of a stream's, only what has arrived.
fn movie(bytes: &mut Bytes) -> Result<Vec<u8>, AudioError> {
    if bytes.length().is_none() {
        return Ok(child(bytes.peek(1)?, b"moov").unwrap_or_default().to_vec());
    }
    let Some(content) = outer_box(bytes, b"moov")? else { return Ok(Vec::new()) };
    bytes.at(content.start, (content.end - content.start).min(MAX_MOVIE_BYTES))
}

/// Whether the file ends within its audio. One whose last box claims to run to the end never does.
pub(super) fn is_cut(bytes: &Bytes) -> Result<bool, AudioError> {
    Ok(outer_box(bytes, b"mdat")?
        .is_some_and(|content| content.end < u64::MAX && Some(content.end) > bytes.length()))
}

/// Where the content of the file's first box with this id lies, by its header.
fn outer_box(bytes: &Bytes, id: &[u8; 4]) -> Result<Option<Range<u64>>, AudioError> {
    let found = outer_boxes(bytes, id, MAX_BOXES).next().transpose()?;
    Ok(found.map(|(header, whole)| whole.start + header..whole.end))
}

/// The header's length and the whole place of each box with this id, among a file's first `most`.
pub(super) fn outer_boxes<'a>(
    bytes: &'a Bytes,
    id: &'a [u8; 4],
    most: usize,
) -> impl Iterator<Item = Result<(u64, Range<u64>), AudioError>> {
    let mut offset = bytes.position();
    let all = iter::from_fn(move || {
        let found = bytes.at(offset, 16).map(|start| box_header(&start)).transpose()?;
        Some(found.map(|(found, header, length)| {
            let whole = offset..offset.saturating_add(length);
            offset = whole.end;
            (found == *id).then_some((header, whole))
        }))
    });
    all.take(most).filter_map(Result::transpose)
}

fn edit(track: &[u8], ticks_per_second: u32) -> Option<Edit> {
    let list = child(child(track, b"edts")?, b"elst")?;
    let width = if *list.first()? == 1 { 8 } else { 4 };
    let number = |digits: &[u8]| digits.iter().fold(0, |number, &digit| number << 8 | u64::from(digit));
    // An entry that starts at -1 is a wait before the track begins.
    let mut entries = list.get(8..)?.chunks_exact(2 * width + 4).filter(|entry| entry[width] < 0x80);
    let entry = entries.next().filter(|_| entries.next().is_none())?;
    let ticks = number(&entry[..width]);
    Some(Edit {
        track: number_after_dates(child(track, b"tkhd")?)?,
        start: number(&entry[width..2 * width]),
        seconds: (ticks > 0 && ticks_per_second > 0).then(|| ticks as f64 / f64::from(ticks_per_second)),
    })
}

/// A movie header's ticks per second, or a track header's id.
fn number_after_dates(header: &[u8]) -> Option<u32> {
    field(header, if *header.first()? == 1 { 20 } else { 12 }).map(u32::from_be_bytes)
}

fn child<'a>(parent: &'a [u8], id: &[u8; 4]) -> Option<&'a [u8]> {
    boxes(parent).find(|found| found.0 == *id).map(|found| found.1)
}

/// Each box's id, and as much of its content as there is.
pub(super) fn boxes(mut rest: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    iter::from_fn(move || {
        let (id, header, length) = box_header(rest)?;
        let (whole, after) = rest.split_at(length.min(rest.len() as u64) as usize);
        rest = after;
        Some((id, &whole[header as usize..]))
    })
}

/// A box's id, the length of its header, and its whole length.
pub(super) fn box_header(bytes: &[u8]) -> Option<([u8; 4], u64, u64)> {
    let (header, length) = match u32::from_be_bytes(field(bytes, 0)?) {
        0 => (8, u64::MAX),
        1 => (16, u64::from_be_bytes(field(bytes, 8)?)),
        length => (8, length.into()),
    };
    (length >= header).then_some((field(bytes, 4)?, header, length))
}

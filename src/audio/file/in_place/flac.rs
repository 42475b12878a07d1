//! FLAC, whose blocks carry their own positions, so that any frame is found by a search.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use symphonia::core::audio::{Audio, GenericAudioBufferRef};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::super::{codec, kind};
use super::flac_frames::{BlockReader, FlacBlock};
use super::flac_header::StreamInfo;
use super::handle::Handle;
use super::watched::{Loss, WatchedFile};
use crate::audio::file::bytes::{Bytes, field};
use crate::audio::file::decoder::without_panics;
use crate::tape::{Faults, Format, Gap, GapCause, Store, StoredTake};
use crate::units::{Frame, Frames, Span};

/// The most records, such as tags and pictures, that are passed over to find the first block.
const MAX_RECORDS: usize = 1024;
/// The fewest bytes that a block can have.
const SHORTEST_BLOCK: u64 = 9;
/// Places in the file are remembered at most this often.
const INDEX_STEP: Frames = Frames(1 << 14);
/// The steps of a search that assume an even bit rate. Later ones halve what is left.
const GUESSES: usize = 6;

#[derive(Debug)]
struct Flac {
    file: WatchedFile,
    info: StreamInfo,
    codec: AudioCodecParameters,
    bytes: Range<u64>,
    length: Frames,
    /// The offsets of the blocks that start at some frames.
    index: Mutex<BTreeMap<Frame, u64>>,
}

/// `None` unless the file is one stream, whose end is sound or was cut off.
pub(super) fn open(
    bytes: &Bytes,
    file: Handle,
    format: Format,
    codec: &AudioCodecParameters,
) -> Option<StoredTake> {
    let audio = first_block(bytes)?..kind::end_before_tags(bytes).ok()??;
    let info = StreamInfo::new(codec.extra_data.as_deref()?, &bytes.at(audio.start, 4).ok()?)?;
    let file = WatchedFile::new(file, audio.clone())?;
    let landmarks =
        landmarks(&file, &info, audio.clone()).ok().filter(|_| info.channels == format.channels)?;
    let (first, last) = (landmarks.first()?, landmarks.last()?);
    let follows = |[earlier, later]: &[FlacBlock; 2]| {
        let room = later.bytes.start.saturating_sub(earlier.bytes.end) / SHORTEST_BLOCK * info.block_frames;
        (0..=room as i64).contains(&(later.frames.start - earlier.frames.end).0)
    };
    let length = last.frames.end - Frame(0);
    let is_cut = info.length.is_some_and(|promised| promised > length + Frames(info.block_frames as i64));
    let has_its_end = last.bytes.end == audio.end && info.length.is_none_or(|promised| promised == length);
    let is_near_its_end = audio.end - last.bytes.end < info.longest_block() as u64;
    if first.frames.start > Frame(0)
        || !landmarks.array_windows().all(follows)
        || !(has_its_end || is_cut && is_near_its_end)
    {
        return None;
    }
    let shortfall = info.length.filter(|_| is_cut).map(|Frames(promised)| {
        format!("the header promises {promised} frames, but the file holds only {}", length.0)
    });
    let index = Mutex::new(landmarks.iter().map(|block| (block.frames.start, block.bytes.start)).collect());
    let flac = Flac { file, info, codec: codec.clone(), bytes: audio.start..last.bytes.end, length, index };
    Some(StoredTake {
        store: Arc::new(flac),
        length,
        faults: Faults { gaps: Vec::new(), warnings: Vec::from_iter(shortfall) },
    })
}

/// The offset that follows the marker and the records after it.
fn first_block(bytes: &Bytes) -> Option<u64> {
    let mut offset = bytes.position() + 4;
    for _ in 0..MAX_RECORDS {
        let header = u32::from_be_bytes(field(&bytes.at(offset, 4).ok()?, 0)?);
        offset += 4 + u64::from(header & 0xff_ffff);
        if header >> 31 == 1 {
            return Some(offset);
        }
    }
    None
}

/// Blocks from all over the file, closest near its ends, and every one of the last.
///
/// Where files were joined, however unlike their lengths are, the frames of these run backwards.
fn landmarks(file: &WatchedFile, info: &StreamInfo, audio: Range<u64>) -> Result<Vec<FlacBlock>, Loss> {
    let (length, reach) = (audio.end - audio.start, 2 * info.longest_block() as u64);
    let distances = iter::successors(Some(0), |distance| Some(distance + distance / 4 + 16));
    let near_ends = distances
        .take_while(|&distance| distance < length)
        .flat_map(|distance| [distance, length - 1 - distance]);
    let mut offsets: Vec<u64> =
        near_ends.filter(|&offset| offset + reach < length).map(|offset| audio.start + offset).collect();
    offsets.sort_unstable();
    let mut found: Vec<FlacBlock> = Vec::new();
    let searched = |found: &[FlacBlock]| found.last().map_or(audio.start, |block| block.bytes.end);
    for offset in offsets {
        if offset >= searched(&found) {
            found.extend(BlockReader::new(file, info, offset..audio.end).next(offset + reach)?);
        }
    }
    let mut rest =
        BlockReader::new(file, info, searched(&found).max(audio.end.saturating_sub(reach))..audio.end);
    while let Some(block) = rest.next(audio.end)? {
        found.push(block);
    }
    Ok(found)
}

impl Flac {
    fn blocks_from(&self, offset: u64) -> BlockReader<'_> {
        BlockReader::new(&self.file, &self.info, offset..self.bytes.end)
    }

    fn remember(&self, block: &FlacBlock) {
        let (mut index, frame) = (self.index.lock(), block.frames.start);
        if index.range(frame - INDEX_STEP..=frame).next().is_none() {
            index.insert(frame, block.bytes.start);
        }
    }

    /// The first frame and the offset of a sound block that starts at `frame`, or shortly before.
    fn seek(&self, frame: Frame) -> Result<(Frame, u64), Loss> {
        let index = self.index.lock();
        let place = |(&frame, &offset): (&Frame, &u64)| (frame, offset);
        let mut low = index.range(..=frame).next_back().map_or((Frame(0), self.bytes.start), place);
        let mut high =
            index.range(frame + Frames(1)..).next().map_or((Frame(0) + self.length, self.bytes.end), place);
        drop(index);
        let block_frames = Frames(self.info.block_frames as i64);
        for step in 0.. {
            if frame - low.0 < INDEX_STEP.max(block_frames * 2) || high.1 <= low.1 + 2 * SHORTEST_BLOCK {
                break;
            }
            let early = (frame - low.0).0 as f64 - 1.5 * block_frames.0 as f64;
            let share = if step < GUESSES { early / (high.0 - low.0).0 as f64 } else { 0.5 };
            let guess = (low.1 + (share * (high.1 - low.1) as f64) as u64).clamp(low.1 + 1, high.1 - 1);
            let found = match self.blocks_from(guess).next(high.1) {
                // The frame may still lie in what is left of the file.
                Err(Loss::ChangedFrom(end)) if end > low.1 => None,
                found => found?,
            };
            found.iter().for_each(|block| self.remember(block));
            match found {
                Some(block) if block.frames.start <= frame => low = (block.frames.start, block.bytes.start),
                Some(block) => high = (block.frames.start, guess),
                None => high.1 = guess,
            }
        }
        Ok(low)
    }

    /// Decodes the blocks of `span` into `out`, and notes what is missing between them.
    fn decode(
        &self,
        span: Span,
        channels: Range<usize>,
        out: &mut [f32],
        gaps: &mut Vec<Gap>,
    ) -> Result<(), Loss> {
        let (mut reached, offset) = self.seek(span.start)?;
        let (mut blocks, mut decoder) = (self.blocks_from(offset), codec::decoder(&self.codec).ok());
        let mut lose = |lost: Span| gaps.extend((!lost.is_empty()).then(|| Gap::of(lost, GapCause::Damaged)));
        while reached < span.end {
            let Some(block) = blocks.next(self.bytes.end)? else {
                lose(Span::new(reached, Frame(0) + self.length));
                break;
            };
            lose(Span::new(reached, block.frames.start));
            let part = block.frames.intersect(Span::new(reached, span.end)).intersect(span);
            reached = reached.max(block.frames.end);
            if reached >= span.end {
                self.remember(&block);
            }
            if part.is_empty() {
                continue;
            }
            let (from, to) = ((part.start - block.frames.start).count(), (part.start - span.start).count());
            let planes = out
                .chunks_exact_mut(span.length().count())
                .map(|plane| &mut plane[to..][..part.length().count()]);
            let decoded = decoder.as_deref_mut().and_then(|decoder| {
                copy_decoded(decoder, blocks.bytes_of(&block), from, channels.clone().zip(planes))
            });
            if decoded.is_none() {
                lose(block.frames);
            }
        }
        Ok(())
    }
}

/// Fills each of `planes` with its channel of a block, from the block's frame `from` on.
fn copy_decoded<'a>(
    decoder: &mut dyn AudioDecoder,
    block: &[u8],
    from: usize,
    planes: impl Iterator<Item = (usize, &'a mut [f32])>,
) -> Option<()> {
    let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, block);
    without_panics(|| decoder.decode_ref(&packet).map(drop).map_err(codec::describe)).ok()?;
    let GenericAudioBufferRef::S32(buffer) = decoder.last_decoded() else { return None };
    for (channel, plane) in planes {
        let numbers = buffer.plane(channel)?.get(from..)?;
        plane.iter_mut().zip(numbers).for_each(|(slot, &number)| *slot = number as f32 / 2_147_483_648.0);
    }
    Some(())
}

impl Store for Flac {
    fn is_costly(&self) -> bool {
        true
    }

    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults {
        out.fill(0.0);
        let mut gaps = Vec::new();
        let Err(loss) = self.decode(span, channels, out, &mut gaps) else {
            return Faults { gaps, warnings: Vec::new() };
        };
        out.fill(0.0);
        loss.faults(match loss {
            Loss::ChangedFrom(offset) => {
                let index = self.index.lock();
                let first =
                    index.iter().find(|&(_, &start)| start + self.info.longest_block() as u64 >= offset);
                Span::new(
                    first.map_or(span.start, |(&frame, _)| frame.min(span.start)),
                    Frame(0) + self.length,
                )
            }
            Loss::Unreadable(_) => span,
        })
    }
}

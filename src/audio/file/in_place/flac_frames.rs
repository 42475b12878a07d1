//! Finds the sound blocks of a FLAC file, from any byte on.
//!
//! A block doesn't give its length. It is sound if the next block's header follows where its checksum ends.

use std::ops::Range;

use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::io::Monitor;

use super::flac_header::{HEADER_BYTES, StreamInfo};
use super::watched::{Loss, WatchedFile};
use crate::audio::file::bytes::find;
use crate::units::Span;

/// The bytes that are read at once.
const STEP: u64 = 32 << 10;

/// A block's frames, and where it lies in the file.
#[derive(Clone, Debug)]
pub(super) struct FlacBlock {
    pub(super) frames: Span,
    pub(super) bytes: Range<u64>,
}

pub(super) struct BlockReader<'a> {
    file: &'a WatchedFile,
    info: &'a StreamInfo,
    /// Where the last block ends.
    end: u64,
    /// Where the search for the next block starts.
    position: u64,
    /// The file's bytes from `start` on.
    buffer: Vec<u8>,
    start: u64,
}

impl<'a> BlockReader<'a> {
    pub(super) fn new(file: &'a WatchedFile, info: &'a StreamInfo, bytes: Range<u64>) -> Self {
        Self { file, info, end: bytes.end, position: bytes.start, buffer: Vec::new(), start: bytes.start }
    }

    /// The bytes of the block that was found last.
    pub(super) fn bytes_of(&self, block: &FlacBlock) -> &[u8] {
        self.slice(block.bytes.clone())
    }

    /// The next sound block that starts before `limit`.
    pub(super) fn next(&mut self, limit: u64) -> Result<Option<FlacBlock>, Loss> {
        while self.position < limit.min(self.end) {
            if self.position - self.start >= 4 * STEP {
                self.buffer.drain(..(self.position - self.start) as usize);
                self.start = self.position;
            }
            let searched = self.position..limit.min(self.end).min(self.position + STEP);
            let Some((start, frames)) = self.header_in(searched.clone(), |_| true)? else {
                self.position = searched.end;
                continue;
            };
            if let Some(end) = self.end_of(start, frames)? {
                self.position = end;
                return Ok(Some(FlacBlock { frames, bytes: start..end }));
            }
            self.position = start + 1;
        }
        Ok(None)
    }

    /// Where the block of `frames` that begins at `start` ends, if it is sound.
    fn end_of(&mut self, start: u64, frames: Span) -> Result<Option<u64>, Loss> {
        let (mut from, limit) = (start + 1, self.end.min(start + self.info.longest_block() as u64));
        let (mut sum, mut summed) = (Crc16Ansi::new(0), start);
        while from < limit {
            let searched = from..limit.min(from + STEP / 4);
            // The block that should follow may be the damaged one.
            let next = self.header_in(searched.clone(), |next| next.start >= frames.end)?;
            from = next.map_or(searched.end, |(offset, _)| offset);
            if next.is_some() || from == self.end {
                sum.process_buf_bytes(self.slice(summed..from));
                if sum.crc() == 0 {
                    return Ok(Some(from));
                } else if next.is_some_and(|(_, next)| next.start == frames.end) {
                    break;
                }
                (summed, from) = (from, from + 1);
            }
        }
        Ok(None)
    }

    /// The first header that starts in `searched`, and whose frames are `wanted`.
    fn header_in(
        &mut self,
        searched: Range<u64>,
        wanted: impl Fn(Span) -> bool,
    ) -> Result<Option<(u64, Span)>, Loss> {
        let end = self.end.min(searched.end + HEADER_BYTES as u64);
        self.read_to(end)?;
        let bytes = self.slice(searched.start..end);
        let starts = &bytes[..bytes.len().min((searched.end - searched.start) as usize + 1)];
        let frames_at = |at: usize| self.info.frames_of(&bytes[at..]).filter(|&frames| wanted(frames));
        let found = find(starts, self.info.marker, |at| {
            bytes[at] == 0xff && at + 1 < starts.len() && frames_at(at).is_some()
        });
        Ok(found.and_then(|at| Some((searched.start + at as u64, frames_at(at)?))))
    }

    fn read_to(&mut self, end: u64) -> Result<(), Loss> {
        let held = self.buffer.len();
        let from = self.start + held as u64;
        if end > from {
            self.buffer.resize((end.max(from + STEP).min(self.end) - self.start) as usize, 0);
            self.file.read(from, &mut self.buffer[held..])?;
        }
        Ok(())
    }

    fn slice(&self, bytes: Range<u64>) -> &[u8] {
        &self.buffer[(bytes.start - self.start) as usize..(bytes.end - self.start) as usize]
    }
}

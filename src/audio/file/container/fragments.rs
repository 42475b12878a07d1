//! Refuses an MP4 fragment that claims billions of packets, which symphonia would count one by one.

use std::io::{self, Read};

use super::mp4::{box_header, boxes, outer_boxes};
use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, field};
use crate::audio::file::refusal::failed;

/// In PCM each frame is a packet, and this many last 23 minutes at 48 kHz.
const MAX_PACKETS: u32 = 1 << 26;
/// How many of a file's outer boxes are checked, and how much of each fragment's header.
const MAX_BOXES: usize = 100_000;
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// Checks a regular file, in which symphonia may seek.
pub(super) fn check_file(bytes: &Bytes) -> Result<(), AudioError> {
    for found in outer_boxes(bytes, b"moof", MAX_BOXES) {
        let (_, whole) = found?;
        check(&bytes.at(whole.start, (whole.end - whole.start).min(MAX_HEADER_BYTES))?)?;
    }
    Ok(())
}

/// Checks a pipe's fragments as they arrive.
pub(super) struct Checked {
    bytes: Bytes,
    /// What is left of the outer box that is being read.
    rest: u64,
}

impl Checked {
    pub(super) fn new(bytes: Bytes) -> Self {
        Self { bytes, rest: 0 }
    }

    /// Checks the next outer box, and gives its length.
    fn next_box(&mut self) -> Result<u64, AudioError> {
        let Some((id, _, length)) = box_header(self.bytes.peek(16)?) else { return Ok(u64::MAX) };
        if &id == b"moof" {
            check(self.bytes.peek(length.min(MAX_HEADER_BYTES) as usize)?)?;
        }
        Ok(length)
    }
}

impl Read for Checked {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.rest == 0 {
            self.rest = self.next_box().map_err(io::Error::other)?;
        }
        let count = self.bytes.by_ref().take(self.rest).read(into)?;
        self.rest -= count as u64;
        Ok(count)
    }
}

/// `header` starts with a `moof` box.
fn check(header: &[u8]) -> Result<(), AudioError> {
    let children = |parent, id: &'static [u8; 4]| boxes(parent).filter(move |found| found.0 == *id);
    let tracks = boxes(header).take(1).flat_map(|(_, fragment)| children(fragment, b"traf"));
    let runs = tracks.flat_map(|(_, track)| children(track, b"trun"));
    match runs.filter_map(|(_, run)| field(run, 4)).map(u32::from_be_bytes).max() {
        Some(count) if count > MAX_PACKETS => {
            Err(failed(format!("a damaged fragment claims {count} packets")))
        }
        _ => Ok(()),
    }
}

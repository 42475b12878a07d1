//! A FLAC stream's description, and the header that starts each of its blocks (RFC 9639, sections 8.2 and 9.1).

use symphonia::core::checksum::Crc8Ccitt;
use symphonia::core::io::Monitor;

use crate::audio::file::bytes::field;
use crate::units::{Frame, Frames, Span};

/// The longest header of a block.
pub(super) const HEADER_BYTES: usize = 16;

/// What all blocks of a stream have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct StreamInfo {
    /// The most frames in a block. In a stream of numbered blocks, all but the last have this many.
    pub(super) block_frames: u64,
    pub(super) channels: usize,
    /// The length, if the encoder knew it.
    pub(super) length: Option<Frames>,
    /// A block's first two bytes, which tell whether blocks or frames are numbered.
    pub(super) marker: [u8; 2],
    /// The codes for the rate and the sample's width in every block's header.
    codes: [u8; 2],
}

impl StreamInfo {
    /// From the `STREAMINFO` record, and the first block's header.
    pub(super) fn new(record: &[u8], first: &[u8]) -> Option<Self> {
        let packed = u64::from_be_bytes(field(record, 10)?);
        let [0xff, kind @ (0xf8 | 0xf9), rate, width] = field(first, 0)? else { return None };
        Some(Self {
            block_frames: u16::from_be_bytes(field(record, 2)?).into(),
            channels: (packed >> 41 & 7) as usize + 1,
            length: Some(Frames((packed & ((1 << 36) - 1)) as i64)).filter(|length| length.0 > 0),
            marker: [0xff, kind],
            codes: [rate & 15, width & 15],
        })
    }

    /// More bytes than any sound encoder gives a block.
    pub(super) fn longest_block(&self) -> usize {
        8 * self.block_frames as usize * self.channels + 1024
    }

    /// The frames of the block that `bytes` start with, if they do start with a header of this stream.
    pub(super) fn frames_of(&self, bytes: &[u8]) -> Option<Span> {
        let [first, second, sizes, channels, lead] = field(bytes, 0)?;
        let count = match channels >> 4 {
            apart @ 0..8 => usize::from(apart) + 1,
            8..=10 => 2,
            _ => return None,
        };
        if [first, second] != self.marker
            || [sizes & 15, channels & 15] != self.codes
            || count != self.channels
        {
            return None;
        }
        // The number is coded as UTF-8 codes a character.
        let more = match lead.leading_ones() {
            0 => 0,
            ones @ 2..=7 => ones as usize - 1,
            _ => return None,
        };
        let digit = |number: u64, &byte: &u8| (byte >> 6 == 2).then_some(number << 6 | u64::from(byte & 63));
        let number = bytes
            .get(5..5 + more)?
            .iter()
            .try_fold(u64::from(lead & (0x7f >> lead.leading_ones())), digit)?;
        let (length, length_bytes) = match sizes >> 4 {
            0 => return None,
            1 => (192, 0),
            code @ 2..=5 => (144 << code, 0),
            6 => (u64::from(*bytes.get(5 + more)?) + 1, 1),
            7 => (u64::from(u16::from_be_bytes(field(bytes, 5 + more)?)) + 1, 2),
            code => (1 << code, 0),
        };
        let rate_bytes = match sizes & 15 {
            12 => 1,
            13 | 14 => 2,
            _ => 0,
        };
        let mut sum = Crc8Ccitt::new(0);
        sum.process_buf_bytes(bytes.get(..6 + more + length_bytes + rate_bytes)?);
        let start = if second == 0xf8 { number * self.block_frames } else { number };
        (sum.crc() == 0 && length <= self.block_frames)
            .then(|| Span::at(Frame(start as i64), Frames(length as i64)))
    }
}

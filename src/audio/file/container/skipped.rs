//! Noticing damage in bare MP3 and AAC streams, where symphonia passes over it without a word.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use parking_lot::Mutex;
use symphonia::core::packet::Packet;

use super::length::xing_offset;
use crate::audio::file::kind;

/// The longest header that comes before a packet without being part of it, which is AAC's.
const HEADER_BYTES: usize = 9;
/// Of a longer stretch without packets, only the length is kept.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// The bytes that have been read since the last packet.
#[derive(Default)]
pub(super) struct SkippedBytes {
    unclaimed: Arc<Mutex<Unclaimed>>,
    /// The packets so far, and their bytes.
    packets: usize,
    bytes: usize,
    /// The last packet, and how many were lost before it.
    held: Option<(Packet, u64)>,
}

#[derive(Default)]
struct Unclaimed {
    forgotten: usize,
    kept: VecDeque<u8>,
}

struct SkipReader<R> {
    source: R,
    unclaimed: Arc<Mutex<Unclaimed>>,
}

impl SkippedBytes {
    /// A reader of `source` that counts what it skips here.
    pub(super) fn follow<R: Read>(&self, source: R) -> impl Read + use<R> {
        SkipReader { source, unclaimed: Arc::clone(&self.unclaimed) }
    }

    /// Takes a packet, and gives the one before it with the number lost before that.
    ///
    /// Damage that destroys a header mostly starts in the packet before, which would decode to a loud burst.
    /// So that one is dropped, and the timestamps show its length.
    pub(super) fn exchange(&mut self, packet: Packet) -> Option<(Packet, u64)> {
        match self.packets_lost_before(&packet.data) {
            0 => self.held.replace((packet, 0)),
            lost => {
                let earlier = self.held.take().map_or(0, |(_, earlier)| earlier);
                self.held.replace((packet, earlier + lost))
            }
        }
    }

    /// The packet that is held back, once no other will follow.
    pub(super) fn release(&mut self) -> Option<(Packet, u64)> {
        self.held.take()
    }

    /// How many packets of the usual length would fill the bytes that were passed over before this one.
    fn packets_lost_before(&mut self, packet: &[u8]) -> u64 {
        let Unclaimed { forgotten, kept } = &mut *self.unclaimed.lock();
        let starts_at = |offset: usize| kept.range(offset..).take(packet.len()).eq(packet);
        let Some(offset) = (0..kept.len()).find(|&offset| starts_at(offset)) else { return 0 };
        let passed: Vec<_> = kept.drain(..offset + packet.len()).take(offset).collect();
        let length = passed.len() + std::mem::take(forgotten);
        if length <= HEADER_BYTES {
            (self.packets, self.bytes) = (self.packets + 1, self.bytes + length + packet.len());
            return 0;
        }
        // Tags and length headers stand between files that were joined.
        if self.packets == 0 || kind::is_tag(&passed) || xing_offset(&passed).is_some() {
            return 0;
        }
        (length as f64 * self.packets as f64 / self.bytes as f64).round().max(1.0) as u64
    }
}

impl<R: Read> Read for SkipReader<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(into)?;
        let Unclaimed { forgotten, kept } = &mut *self.unclaimed.lock();
        kept.extend(&into[..count]);
        *forgotten += kept.drain(..kept.len().saturating_sub(MAX_KEPT_BYTES)).len();
        Ok(count)
    }
}

//! Following an Ogg file's pages. Symphonia gives up at a damaged first one, and elsewhere times the packets
//! after a lost page as if they came in its place.

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;

use parking_lot::Mutex;
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, field};

const MARKER: &[u8; 5] = b"OggS\0";
/// A header's length, up to its table of segments.
const HEADER_BYTES: usize = 27;
const LONGEST_PAGE: u64 = 65_307;
/// A page's flags: it goes on with a packet, it begins a stream, and it ends one.
const CONTINUES: u8 = 1;
const BEGINS: u8 = 2;
const ENDS: u8 = 4;

/// What the pages have shown. They are passed on singly, so this is never ahead of the packets.
#[derive(Clone, Default)]
pub(super) struct Pages(Arc<Mutex<Seen>>);

/// The first page with packets after some were lost.
#[derive(Clone, Copy)]
pub(super) struct Resumption {
    pub(super) packets: usize,
    /// The timestamp at which they end.
    pub(super) end: i64,
    /// Whether stray bytes stand for the lost pages. A broadcast that is joined late just lacks them.
    pub(super) is_after_damage: bool,
}

#[derive(Default)]
struct Seen {
    streams: HashMap<u32, Stream>,
    /// Whether the last page began a stream.
    is_beginning: bool,
    /// The streams that were still open when the next link of a chain began.
    cut: Vec<u32>,
    has_headless_stream: bool,
}

#[derive(Default)]
struct Stream {
    sequence: u32,
    has_ended: bool,
    /// Whether the start of the packet under way was lost.
    is_packet_broken: bool,
    /// A loss that no packet has followed yet, and whether it is damage.
    loss: Option<bool>,
    resumption: Option<Resumption>,
}

struct Header {
    flags: u8,
    granule: i64,
    serial: u32,
    sequence: u32,
    /// How many packets end in the page.
    packets: usize,
    /// The whole page's length.
    bytes: usize,
}

/// A reader of the pages that pass their checksums.
struct ValidPages {
    bytes: Bytes,
    pages: Pages,
    /// The unread bytes of the current page.
    left: usize,
}

impl Pages {
    pub(super) fn follow(&self, bytes: Bytes) -> impl Read + use<> {
        ValidPages { bytes, pages: self.clone(), left: 0 }
    }

    /// The page of the packet that was just read, if that is the first after a loss.
    pub(super) fn take_resumption(&self, serial: u32) -> Option<Resumption> {
        self.0.lock().streams.get_mut(&serial)?.resumption.take()
    }

    /// A warning about a stream that is over, because the file is or because the next link has begun.
    pub(super) fn warning(&self, serial: u32, is_end: bool) -> Option<String> {
        let seen = &mut *self.0.lock();
        let is_open = is_end && seen.streams.get(&serial).is_some_and(|stream| !stream.has_ended);
        if std::mem::take(&mut seen.cut).contains(&serial) || is_open {
            return Some("an Ogg stream lacks its last page: it was cut short, or its end is damaged".into());
        }
        (is_end && seen.has_headless_stream).then(|| "an Ogg stream lacks its header, and is left out".into())
    }
}

impl Seen {
    /// Notes a page that came after `stray` bytes.
    fn add(&mut self, page: &Header, stray: usize) {
        let was_beginning = std::mem::replace(&mut self.is_beginning, page.flags & BEGINS != 0);
        if self.is_beginning {
            if !was_beginning {
                let open = self.streams.drain().filter(|(_, stream)| !stream.has_ended);
                self.cut = open.map(|(serial, _)| serial).collect();
            }
            self.streams.insert(page.serial, Stream { sequence: page.sequence, ..Stream::default() });
        }
        match self.streams.get_mut(&page.serial) {
            Some(stream) => stream.add(page, stray),
            None => self.has_headless_stream = true,
        }
    }
}

impl Stream {
    fn add(&mut self, page: &Header, stray: usize) {
        let missing = page.sequence.saturating_sub(self.sequence).saturating_sub(1) as usize;
        if missing > 0 {
            (self.loss, self.is_packet_broken) = (Some(stray / HEADER_BYTES >= missing), true);
        }
        self.is_packet_broken &= page.flags & CONTINUES != 0;
        let packets = page.packets.saturating_sub(self.is_packet_broken.into());
        self.is_packet_broken &= page.packets == 0;
        if let Some(is_after_damage) = self.loss.take_if(|_| packets > 0) {
            self.resumption = Some(Resumption { packets, end: page.granule, is_after_damage });
        }
        (self.sequence, self.has_ended) = (page.sequence, page.flags & ENDS != 0);
    }
}

impl Header {
    fn of(page: &[u8]) -> Option<Self> {
        let segments = page.get(HEADER_BYTES..)?.get(..page[HEADER_BYTES - 1].into())?;
        page.starts_with(MARKER).then_some(Self {
            flags: page[5],
            granule: i64::from_le_bytes(field(page, 6)?),
            serial: u32::from_le_bytes(field(page, 14)?),
            sequence: u32::from_le_bytes(field(page, 18)?),
            packets: segments.iter().filter(|&&length| length < u8::MAX).count(),
            bytes: HEADER_BYTES + segments.iter().map(|&length| 1 + usize::from(length)).sum::<usize>(),
        })
    }
}

impl ValidPages {
    /// Moves to the next sound page, or to the end.
    fn find_page(&mut self) -> Result<(), AudioError> {
        let from = self.bytes.position();
        while !self.bytes.peek(1)?.is_empty() {
            if let Some(page) = self.page_here()? {
                self.pages.0.lock().add(&page, (self.bytes.position() - from) as usize);
                self.left = page.bytes;
                break;
            }
            let rest = &self.bytes.peek(1)?[1..];
            let stray = rest.iter().position(|&byte| byte == MARKER[0]).unwrap_or(rest.len());
            self.bytes.skip(1 + stray as u64)?;
        }
        Ok(())
    }

    fn page_here(&mut self) -> Result<Option<Header>, AudioError> {
        let segments = self.bytes.peek(HEADER_BYTES)?.get(HEADER_BYTES - 1).copied().unwrap_or(0);
        let Some(header) = Header::of(self.bytes.peek(HEADER_BYTES + usize::from(segments))?) else {
            return Ok(None);
        };
        let is_sound = self.bytes.peek(header.bytes)?.get(..header.bytes).is_some_and(passes_checksum);
        Ok(is_sound.then_some(header))
    }
}

impl Read for ValidPages {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            self.find_page().map_err(io::Error::other)?;
        }
        let count = (&mut self.bytes).take(self.left as u64).read(into)?;
        self.left -= count;
        Ok(count)
    }
}

/// The checksum covers the page with zeros in its own place.
fn passes_checksum(page: &[u8]) -> bool {
    let mut sum = Crc32::new(0);
    [&page[..22], &[0; 4], &page[26..]].iter().for_each(|part| sum.process_buf_bytes(part));
    field(page, 22) == Some(sum.crc().to_le_bytes())
}

/// The stream to which a regular file's last page belongs, and the timestamp at which that page ends.
pub(super) fn last_timestamp(bytes: &Bytes) -> Result<Option<(u32, i64)>, AudioError> {
    let tail = bytes.at(bytes.length().unwrap_or(0).saturating_sub(2 * LONGEST_PAGE), 2 * LONGEST_PAGE)?;
    let sound =
        |page: &[u8]| Header::of(page).filter(|header| page.get(..header.bytes).is_some_and(passes_checksum));
    Ok((0..tail.len()).rev().find_map(|at| sound(&tail[at..])).map(|page| (page.serial, page.granule)))
}

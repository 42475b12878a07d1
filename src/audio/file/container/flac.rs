//! Parting FLAC files that were joined end to end, where symphonia would take the second header for damage.

use std::io::{self, Read};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, find};

/// The marker and the header of the first block, which is always the stream's description.
const START_BYTES: usize = 8;

/// A reader of one file, which ends where the next begins.
#[derive(Clone)]
pub(super) struct Part {
    bytes: Arc<Mutex<Bytes>>,
    start: u64,
}

impl Part {
    pub(super) fn first(bytes: Bytes) -> Self {
        Self { start: bytes.position(), bytes: Arc::new(Mutex::new(bytes)) }
    }

    /// The file that follows, once this one has been read.
    pub(super) fn following(&self) -> Result<Option<Self>, AudioError> {
        let mut bytes = self.bytes.lock();
        let next = Self { start: bytes.position(), ..self.clone() };
        Ok((next.start > self.start && is_start(bytes.peek(START_BYTES)?)).then_some(next))
    }
}

impl Read for Part {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock();
        let is_own_start = bytes.position() == self.start;
        let arrived = bytes.peek(START_BYTES).map_err(io::Error::other)?;
        let arrived = &arrived[..arrived.len().min(into.len() + START_BYTES - 1)];
        // The last few bytes may be the start of a marker, unless nothing follows them.
        let clear = arrived.len().checked_sub(START_BYTES).map_or(arrived.len(), |last| last + 1);
        let next = find(arrived, *b"fL", |at| is_start(&arrived[at..]) && !(is_own_start && at == 0));
        (&mut *bytes).take(next.unwrap_or(clear) as u64).read(into)
    }
}

fn is_start(bytes: &[u8]) -> bool {
    matches!(bytes, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..])
}

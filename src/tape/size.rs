//! The size of a chunk, and counts of the bytes that chunks take.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::units::{Frame, Frames, Span};

/// A shared count of bytes.
#[derive(Clone, Debug, Default)]
pub(super) struct ByteCount(Arc<AtomicU64>);

impl ByteCount {
    pub(super) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }

    pub(super) fn subtract(&self, bytes: u64) {
        self.0.fetch_sub(bytes, Ordering::Relaxed);
    }
}

/// The frames in one chunk.
pub(super) const CHUNK: usize = 1 << 16;

/// The frames of a chunk, where chunk 0 starts the take.
pub(super) fn span_of(number: usize) -> Span {
    Span::at(Frame(0) + Frames::of(CHUNK) * number as i64, Frames::of(CHUNK))
}

/// The chunk that holds `frame`.
pub(super) fn number_of(frame: Frame) -> usize {
    frame.0 as usize / CHUNK
}

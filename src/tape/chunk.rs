//! A tape's full chunks.

use std::sync::Arc;

use super::size::ByteCount;
use super::spool::Spooled;

/// Where a full chunk is.
#[derive(Clone, Debug)]
pub(super) enum Chunk {
    /// Nowhere, as it lies wholly in a gap.
    Missing,
    Memory(Arc<Block>),
    Disk(Arc<Spooled>),
}

/// A full chunk in memory, one channel after another, which is counted for as long as it lives.
#[derive(Debug)]
pub(super) struct Block {
    pub(super) samples: Box<[f32]>,
    tally: ByteCount,
}

impl Block {
    pub(super) fn new(samples: Box<[f32]>, tally: &ByteCount) -> Self {
        tally.add(size_of_val(&*samples) as u64);
        Self { samples, tally: tally.clone() }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.tally.subtract(size_of_val(&*self.samples) as u64);
    }
}

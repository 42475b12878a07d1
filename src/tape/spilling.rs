//! How a tape's chunks move from memory to disk, and become gaps when they are lost.

use std::sync::Arc;

use super::chunk::{Block, Chunk};
use super::size::span_of;
use super::{Gap, GapCause, State, Tape};
use crate::units::{Frame, Frames, Span};

impl State {
    /// Puts `chunk` in the place of one that still has samples, and says whether there was one.
    fn replace(&mut self, number: usize, chunk: Chunk) -> bool {
        let index = number.checked_sub(self.first_chunk());
        let place = index.and_then(|index| self.chunks.get_mut(index));
        place.filter(|place| !matches!(place, Chunk::Missing)).map(|place| *place = chunk).is_some()
    }

    /// Makes all of `span` a gap, keeping the causes of the gaps that are in it.
    pub(super) fn insert_gap(&mut self, span: Span, cause: GapCause) {
        let mut next = span.start;
        while next < span.end {
            let index = self.gaps.partition_point(|gap| gap.span().end <= next);
            let following = self.gaps.get(index).map_or(Span::at(span.end, Frames(0)), |gap| gap.span());
            let lost_frames = following.start.min(span.end) - next;
            if lost_frames > Frames(0) {
                self.gaps.insert(index, Gap { frame: next, lost_frames, cause });
            }
            next = following.end;
        }
        // Parts of one gap are found in any order.
        let first = self.gaps.partition_point(|gap| gap.span().end < span.start);
        for index in (first + 1..self.gaps.partition_point(|gap| gap.frame <= span.end)).rev() {
            let (earlier, later) = (self.gaps[index - 1], self.gaps[index]);
            if earlier.span().end == later.frame && earlier.cause == later.cause {
                self.gaps[index - 1].lost_frames = earlier.lost_frames + later.lost_frames;
                self.gaps.remove(index);
            }
        }
    }
}

impl Tape {
    /// The number and samples of the oldest full chunk in memory.
    pub(super) fn oldest_in_memory(&self) -> Option<(usize, Arc<Block>)> {
        let mut state = self.state.write();
        let first = state.first_chunk();
        state.in_memory_from = state.in_memory_from.max(first);
        loop {
            match state.chunks.get(state.in_memory_from - first)? {
                Chunk::Memory(block) => return Some((state.in_memory_from, Arc::clone(block))),
                Chunk::Missing | Chunk::Disk(_) => state.in_memory_from += 1,
            }
        }
    }

    /// The end of the oldest full chunk that takes any space.
    pub(super) fn end_of_oldest(&self) -> Option<Frame> {
        let state = self.state.read();
        let index = state.chunks.iter().position(|chunk| !matches!(chunk, Chunk::Missing))?;
        Some(span_of(state.first_chunk() + index).end)
    }

    /// Moves the oldest chunk in memory to the spool. The tape is not locked while the disk works.
    pub(super) fn spill(&self) {
        let (Some(spool), Some((number, block))) = (&self.spool, self.oldest_in_memory()) else { return };
        if let Some(spooled) = spool.write(&block.samples) {
            self.state.write().replace(number, Chunk::Disk(Arc::new(spooled)));
        }
    }

    /// Why this tape's spool can't grow, in words for the user.
    pub(super) fn spool_failure(&self) -> Option<String> {
        Some(self.spool.as_ref()?.failure()?.cause)
    }

    /// Turns a chunk that can't be kept or read back into a gap, so that it doesn't pass for silence.
    pub(super) fn lose(&self, number: usize, cause: GapCause) {
        let mut state = self.state.write();
        if state.replace(number, Chunk::Missing) {
            state.insert_gap(span_of(number), cause);
        }
    }
}

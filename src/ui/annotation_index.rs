//! A take's annotations in order of time, so that a frame's work doesn't grow with their number.

use egui::Color32;

use super::theme;
use crate::plot::marks;
use crate::tape::TapeId;
use crate::units::{Frame, Frames, Span};
use crate::workspace::{AnnotationId, Region, TakeWork};

/// How many entries a search passes over at once.
const BLOCK: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) id: AnnotationId,
    pub(super) region: Region,
    pub(super) colour: Color32,
}

pub(super) struct AnnotationIndex {
    pub(super) tape: TapeId,
    /// The workspace's revision when it was made.
    pub(super) revision: u64,
    pub(super) entries: Vec<Entry>,
    /// The latest end in each block of entries.
    ends: Vec<Frame>,
}

impl AnnotationIndex {
    pub(super) fn new(tape: TapeId, work: &TakeWork, revision: u64) -> Self {
        let entries: Vec<_> = work
            .in_order()
            .into_iter()
            .map(|(id, annotation)| Entry {
                id,
                region: annotation.region,
                colour: theme::opaque(marks::colour(&annotation.label)),
            })
            .collect();
        let ends = entries
            .chunks(BLOCK)
            .filter_map(|block| block.iter().map(|entry| entry.region.span.end).max())
            .collect();
        Self { tape, revision, entries, ends }
    }

    /// How many start before `frame`.
    pub(super) fn count_before(&self, frame: Frame) -> usize {
        self.entries.partition_point(|entry| entry.region.span.start < frame)
    }

    /// Those that start in `span`.
    pub(super) fn starting_in(&self, span: Span) -> &[Entry] {
        &self.entries[self.count_before(span.start)..self.count_before(span.end)]
    }

    /// Those that reach into `span`, or touch it.
    pub(super) fn touching(&self, span: Span) -> impl Iterator<Item = &Entry> {
        let blocks = self.entries[..self.count_before(span.end + Frames(1))].chunks(BLOCK).zip(&self.ends);
        let reaching = blocks.filter(move |(_, end)| **end >= span.start).flat_map(|(block, _)| block);
        reaching.filter(move |entry| entry.region.span.end >= span.start)
    }

    pub(super) fn position(&self, id: AnnotationId, start: Frame) -> Option<usize> {
        let first = self.count_before(start);
        Some(first + self.entries[first..].iter().position(|entry| entry.id == id)?)
    }
}

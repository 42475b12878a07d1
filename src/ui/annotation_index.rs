//! A take's annotations in order of time, so that a frame's work doesn't grow with their number.

use egui::Color32;

use super::theme;
use crate::plot::marks;
use crate::tape::TapeId;
use crate::units::{Frame, Frames, Span};
use crate::workspace::{AnnotationId, Region, TakeWork};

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
    longest: Frames,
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
        let longest = entries.iter().map(|entry| entry.region.span.length()).max().unwrap_or_default();
        Self { tape, revision, entries, longest }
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
        let candidates = self.starting_in(Span::new(span.start - self.longest, span.end + Frames(1)));
        candidates.iter().filter(move |entry| entry.region.span.end >= span.start)
    }

    pub(super) fn position(&self, id: AnnotationId, start: Frame) -> Option<usize> {
        let first = self.count_before(start);
        Some(first + self.entries[first..].iter().position(|entry| entry.id == id)?)
    }
}

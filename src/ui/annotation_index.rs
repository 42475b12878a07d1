//! A take's annotations in order of time, so that a frame's work doesn't grow with their number.

use egui::Color32;

use super::theme;
use crate::plot::marks;
use crate::tape::TapeId;
use crate::units::{Frame, Frames, Span};
use crate::workspace::{AnnotationId, Region, TakeWork, Verdict};

/// How many entries a search passes over at once.
const BLOCK: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) id: AnnotationId,
    pub(super) region: Region,
    pub(super) colour: Color32,
    pub(super) is_proposed: bool,
}

pub(super) struct AnnotationIndex {
    pub(super) tape: TapeId,
    /// It differs after any change of the annotations.
    pub(super) revision: u64,
    pub(super) entries: Vec<Entry>,
    /// The entries' starts alone, which are far quicker to search.
    starts: Vec<Frame>,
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
                is_proposed: annotation.verdict == Verdict::Proposed,
            })
            .collect();
        let ends = entries
            .chunks(BLOCK)
            .filter_map(|block| block.iter().map(|entry| entry.region.span.end).max())
            .collect();
        let starts = entries.iter().map(|entry| entry.region.span.start).collect();
        Self { tape, revision, entries, starts, ends }
    }

    /// How many start before `frame`.
    pub(super) fn count_before(&self, frame: Frame) -> usize {
        self.starts.partition_point(|&start| start < frame)
    }

    /// For each stretch between two neighbouring `borders`, which rise, the entries that start in it.
    pub(super) fn between(&self, mut borders: impl Iterator<Item = Frame>) -> impl Iterator<Item = &[Entry]> {
        let mut next = borders.next().map_or(0, |first| self.count_before(first));
        borders.map(move |border| {
            // The border is near, so a search that widens from here touches little memory.
            let (first, rest, mut reach) = (next, &self.starts[next..], 1);
            while rest.get(reach).is_some_and(|&start| start < border) {
                reach *= 2;
            }
            next += rest[..reach.min(rest.len())].partition_point(|&start| start < border);
            &self.entries[first..next]
        })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tape::{Format, Tape};
    use crate::workspace::{Annotation, Edit, Workspace};

    #[test]
    fn searches_find_what_a_look_at_every_entry_does() {
        let (mut workspace, mut random) = (Workspace::default(), fastrand::Rng::with_seed(1));
        let tape = std::sync::Arc::new(Tape::new(Format::float(48_000, 1)));
        workspace.add_take(&tape, "Night", None);
        let take = workspace.work_on(tape.id()).unwrap().id;
        for number in 0..2000 {
            let length = Frames(random.i64(0..if number % 500 == 0 { 90_000 } else { 100 }));
            let region = Region {
                span: Span::at(Frame(random.i64(0..100_000)), length),
                band: None,
                channel: Default::default(),
            };
            workspace.edit(Edit::Annotation(
                take,
                AnnotationId::new(),
                Some(Annotation::new(region, String::new())),
            ));
        }
        let index = AnnotationIndex::new(tape.id(), workspace.work_on(tape.id()).unwrap(), 0);
        for _ in 0..100 {
            let (start, step) = (Frame(random.i64(-1000..101_000)), Frames(random.i64(1..2000)));
            let borders: Vec<_> = (0..20).map(|count| start + step * count).collect();
            let first_in = |&[from, to]: &[Frame; 2]| {
                index.entries.iter().find(|entry| (from..to).contains(&entry.region.span.start))
            };
            let id = |entry: &Entry| entry.id;
            let expected = borders.array_windows().map(|pair| first_in(pair).map(id));
            assert!(index.between(borders.iter().copied()).map(|own| own.first().map(id)).eq(expected));
            let touches =
                |entry: &&Entry| entry.region.span.end >= start && entry.region.span.start <= start + step;
            assert!(
                index.touching(Span::at(start, step)).map(id).eq(index
                    .entries
                    .iter()
                    .filter(touches)
                    .map(id))
            );
        }
    }
}

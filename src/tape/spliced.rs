//! Stretches of other stores on one clock, with unrecorded time between them.

use std::ops::Range;
use std::sync::Arc;

use super::format::{Gap, GapCause};
use super::store::{Faults, Store, StoredTake};
use crate::units::{Frame, Frames, Span};

#[derive(Debug)]
pub(crate) struct Splice {
    pub(crate) span: Span,
    pub(crate) store: Arc<dyn Store>,
    /// The store's frame at the start of `span`.
    pub(crate) from: Frame,
}

#[derive(Debug)]
struct Spliced {
    splices: Vec<Splice>,
    is_costly: bool,
}

impl StoredTake {
    /// The splices are in order, and don't overlap. `faults` are theirs, on the new clock.
    pub(crate) fn spliced(splices: Vec<Splice>, length: Frames, mut faults: Faults) -> Self {
        let starts = [Frame(0)].into_iter().chain(splices.iter().map(|splice| splice.span.end));
        let ends = splices.iter().map(|splice| splice.span.start).chain([Frame(0) + length]);
        let between =
            starts.zip(ends).map(|(start, end)| Span::new(start, end)).filter(|span| !span.is_empty());
        faults.gaps.extend(between.map(|span| Gap::of(span, GapCause::Unrecorded)));
        faults.gaps.sort_by_key(|gap| gap.frame);
        let is_costly = splices.iter().any(|splice| splice.store.is_costly());
        Self { store: Arc::new(Spliced { splices, is_costly }), length, faults }
    }
}

impl Store for Spliced {
    fn is_costly(&self) -> bool {
        self.is_costly
    }

    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults {
        let first = self.splices.partition_point(|splice| splice.span.end <= span.start);
        let (mut all, mut part) = (Faults::default(), Vec::new());
        if !self.splices.get(first).is_some_and(|splice| splice.span.covers(span)) {
            out.fill(0.0);
        }
        for splice in self.splices[first..].iter().take_while(|splice| splice.span.start < span.end) {
            let (shared, shift) = (splice.span.intersect(span), splice.from - splice.span.start);
            let count = shared.length().count();
            let faults = if shared == span {
                splice.store.read(span.moved(shift), channels.clone(), out)
            } else {
                part.resize(channels.len() * count, 0.0);
                let faults = splice.store.read(shared.moved(shift), channels.clone(), &mut part);
                for (plane, own) in
                    out.chunks_exact_mut(span.length().count()).zip(part.chunks_exact(count.max(1)))
                {
                    plane[(shared.start - span.start).count()..][..count].copy_from_slice(own);
                }
                faults
            };
            let moved = |gap: &Gap| Gap::of(gap.span().moved(shift * -1).intersect(splice.span), gap.cause);
            all.gaps.extend(faults.gaps.iter().map(moved));
            all.warnings.extend(faults.warnings);
        }
        all
    }
}

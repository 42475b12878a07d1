//! Reading a tape whose samples stay in their file, and are decoded on demand.

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::chunk::Block;
use super::decoded::DecodedChunks;
use super::in_place::InPlace;
use super::size::{ByteCount, CHUNK, number_of, span_of};
use super::{Faults, Format, GapCause, Planes, StoredTake, Tape};
use crate::units::{Frame, Span};

/// A shorter read decodes only its own frames, so that a draft needn't decode a chunk for each window.
const SHORT_READ: usize = CHUNK / 4;

impl Tape {
    /// A finished tape for a reader that forgets what it has read, and so bounds the memory by itself.
    pub(crate) fn in_place(format: Format, take: StoredTake) -> Self {
        Self::new(format).reading(take, DecodedChunks::new(u64::MAX, ByteCount::default()))
    }

    /// The same for a reader that goes anywhere, with so many bytes for decoded audio.
    pub(crate) fn in_place_within(format: Format, take: StoredTake, bytes: u64) -> Self {
        Self::new(format).reading(take, DecodedChunks::new(bytes, ByteCount::default()))
    }

    /// This empty tape, finished with all of `take`.
    pub(super) fn reading(mut self, take: StoredTake, decoded: Arc<DecodedChunks>) -> Self {
        let state = self.state.get_mut();
        state.kept = Span::at(Frame(0), take.length);
        state.tail = Vec::new();
        state.finished = true;
        let in_place = InPlace {
            tape: self.id,
            store: take.store.into(),
            decoded,
            lost_from: Mutex::default(),
            warnings: Mutex::default(),
        };
        self.note(&in_place, take.faults);
        in_place.lost_from.lock().take();
        Self { in_place: Some(in_place), ..self }
    }

    /// Has a tape that is read in place go on with `take`, which is all of its audio and perhaps more. If there is more,
    /// the tape is no longer finished.
    pub(crate) fn extend(&self, take: StoredTake) {
        let Some(in_place) = &self.in_place else { return };
        *in_place.store.write() = take.store;
        let mut state = self.state.write();
        let new = Span::new(state.kept.end, Frame(0) + take.length);
        if !new.is_empty() {
            take.faults.gaps.iter().for_each(|gap| state.insert_gap(gap.span().intersect(new), gap.cause));
            (state.kept.end, state.finished, state.arrived) = (new.end, false, Instant::now());
            in_place.decoded.forget(self.id, number_of(new.start)..usize::MAX);
        }
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.in_place.is_some()
    }

    /// Whether a channel is read about as fast as it could be copied, so that nothing needs loading.
    pub(crate) fn is_read_directly(&self) -> bool {
        self.in_place.as_ref().is_some_and(|in_place| !in_place.store().is_costly())
    }

    /// The first frame that was lost because the file failed or changed while it was open.
    pub(crate) fn lost_from(&self) -> Option<Frame> {
        *self.in_place.as_ref()?.lost_from.lock()
    }

    /// What reading has shown to be wrong with the file, since the last call.
    pub(crate) fn new_warnings(&self) -> Vec<String> {
        let Some(in_place) = &self.in_place else { return Vec::new() };
        let warnings = &mut *in_place.warnings.lock();
        let first = mem::replace(&mut warnings.given, warnings.all.len());
        warnings.all[first..].to_vec()
    }

    /// Decodes `span` on all cores, as far as the budget allows. Its gaps are known from then on.
    pub(crate) fn load(&self, span: Span) {
        let Some(in_place) = &self.in_place else { return };
        let chunk_bytes = (CHUNK * self.format.channels * size_of::<f32>()) as u64;
        let room = usize::try_from(in_place.decoded.budget_bytes / 2 / chunk_bytes).unwrap_or(usize::MAX);
        let heard = self.heard_pieces(span).take(room);
        let missing = heard
            .map(|piece| number_of(piece.start))
            .filter(|&number| !in_place.decoded.contains(self.id, number));
        Vec::from_iter(missing)
            .into_par_iter()
            .with_max_len(1)
            .for_each(|number| drop(self.decode(in_place, number)));
    }

    /// The [`Self::pieces`] of `span` that have any audio. Long gaps cost nothing.
    pub(super) fn heard_pieces(&self, span: Span) -> impl Iterator<Item = Span> {
        let mut rest = span.intersect(self.span());
        std::iter::from_fn(move || {
            let first = Some(self.next_heard(rest.start)).filter(|&first| first < rest.end)?;
            let piece = span_of(number_of(first)).intersect(rest);
            rest.start = piece.end;
            Some(piece)
        })
    }

    /// Has the idle cores load `span`, without waiting for them.
    pub(crate) fn load_ahead(self: &Arc<Self>, span: Span) {
        if self.is_in_place() && !span.is_empty() {
            let tape = Arc::clone(self);
            rayon::spawn(move || tape.load(span));
        }
    }

    pub(super) fn visit_in_place(
        &self,
        in_place: &InPlace,
        span: Span,
        channels: Range<usize>,
        mut visit: impl FnMut(Frame, Planes<'_>),
    ) {
        let keeps = in_place.store().is_costly() && span.length().count() > SHORT_READ;
        let mut own = Vec::new();
        for piece in self.heard_pieces(span) {
            let (number, count) = (number_of(piece.start), piece.length().count());
            let block =
                (keeps || in_place.decoded.contains(self.id, number)).then(|| self.decode(in_place, number));
            // The last chunk may have been decoded while the tape was shorter.
            let needed = (piece.end - span_of(number).start).count() * self.format.channels;
            if let Some(block) = block.filter(|block| block.samples.len() >= needed) {
                let stride = block.samples.len() / self.format.channels;
                let samples = &block.samples[channels.start * stride..channels.end * stride];
                visit(piece.start, Planes { samples, stride, offset: piece.start.0 as usize % CHUNK, count });
            } else {
                own.resize(channels.len() * count, 0.0);
                self.note(in_place, in_place.store().read(piece, channels.clone(), &mut own));
                visit(piece.start, Planes { samples: &own, stride: count, offset: 0, count });
            }
        }
    }

    fn decode(&self, in_place: &InPlace, number: usize) -> Arc<Block> {
        let whole = span_of(number);
        let span = Span::new(whole.start, whole.end.min(self.span().end));
        let channels = self.format.channels;
        in_place.decoded.get((self.id, number), span.length().count() * channels, |samples| {
            self.note(in_place, in_place.store().read(span, 0..channels, samples));
        })
    }

    fn note(&self, in_place: &InPlace, Faults { gaps, warnings }: Faults) {
        for gap in gaps {
            let mut state = self.state.write();
            let lost = gap.span().intersect(Span::new(Frame(0), state.kept.end));
            state.insert_gap(lost, gap.cause);
            if gap.cause != GapCause::Damaged {
                let first = &mut *in_place.lost_from.lock();
                *first = Some(first.map_or(lost.start, |first| first.min(lost.start)));
                // What was decoded before the file failed must now read as zeros too.
                in_place.decoded.forget(self.id, number_of(lost.start)..number_of(lost.end) + 1);
            }
        }
        for warning in warnings {
            let all = &mut in_place.warnings.lock().all;
            if !all.contains(&warning) {
                all.push(warning);
            }
        }
    }
}

//! The envelope of any span of a tape, from its summaries where they fit and from its samples elsewhere.

use std::sync::Arc;

use rayon::prelude::*;

use super::size::{CHUNK, number_of, span_of};
use super::summary::{CELL, Envelope, Summary};
use super::{Outline, Tape};
use crate::units::{Frame, Frames, Span};

impl Tape {
    /// Spans of about `length` frames are answered from summaries alone if their ends are multiples of this.
    pub(crate) fn summary_step(length: f64) -> Frames {
        Frames::of([CHUNK, CELL].into_iter().find(|&step| step as f64 <= length).unwrap_or(1))
    }

    /// Gives each channel's envelope over `span`. It is empty where the tape has no samples.
    ///
    /// With `is_draft`, a chunk that has yet to be summarised isn't read, and counts as its outline has it.
    pub(crate) fn envelopes(&self, span: Span, is_draft: bool, out: &mut [Envelope]) {
        out.fill(Envelope::EMPTY);
        let mut rest = span.intersect(self.span());
        while !rest.is_empty() {
            // Whole chunks in a gap have no samples.
            let heard = span_of(number_of(self.next_heard(rest.start))).start;
            if heard > rest.start {
                rest.start = heard;
                continue;
            }
            let (number, offset) = (rest.start.0 as usize / CHUNK, rest.start.0 as usize % CHUNK);
            let mut count = rest.length().count().min(CHUNK - offset);
            let summaries = (count >= CELL).then(|| self.summaries(number)).flatten();
            let summaries_are_missing = summaries.is_none();
            if summaries.is_some() {
                count = if offset % CELL == 0 { count - count % CELL } else { CELL - offset % CELL };
            }
            if let Some(summaries) = summaries.filter(|_| offset % CELL == 0) {
                for (envelope, summary) in out.iter_mut().zip(&*summaries) {
                    let cells = match count {
                        CHUNK => std::slice::from_ref(&summary.whole),
                        _ => &summary.cells[offset / CELL..][..count / CELL],
                    };
                    *envelope = cells.iter().copied().fold(*envelope, Envelope::joined);
                }
            } else if is_draft && summaries_are_missing {
                let outline = self.outline.get().and_then(|all| all.get(&number));
                for (envelope, whole) in out.iter_mut().zip(outline.into_iter().flatten()) {
                    let squares = whole.squares * count as f32 / CHUNK as f32;
                    *envelope = envelope.joined(Envelope { squares, ..*whole });
                }
            } else {
                self.visit(Span::at(rest.start, Frames::of(count)), |_: Frame, planes| {
                    for (envelope, samples) in out.iter_mut().zip(planes.iter()) {
                        *envelope = envelope.joined(Envelope::of(samples));
                    }
                });
            }
            rest.start += Frames::of(count);
        }
    }

    /// The full chunks in `span` that are read in place, and have yet to be summarised.
    pub(crate) fn unsummarised(&self, span: Span) -> Vec<Span> {
        let pieces = self.is_in_place().then(|| self.heard_pieces(span)).into_iter().flatten();
        let (numbers, state) =
            (Vec::from_iter(pieces.map(|piece| number_of(piece.start))), self.state.read());
        let is_missing =
            |number: &usize| state.summaries.as_ref().is_some_and(|all| !all.contains_key(number));
        numbers
            .into_iter()
            .filter(is_missing)
            .map(span_of)
            .filter(|&chunk| state.kept.covers(chunk))
            .collect()
    }

    /// Reads `chunks` on all cores, for their summaries.
    pub(crate) fn summarise(&self, chunks: &[Span]) {
        chunks.par_iter().for_each(|&chunk| {
            let mut found = Arc::default();
            self.visit(chunk, |_, planes| found = Summary::of_chunk(planes.iter()));
            if let Some(all) = &mut self.state.write().summaries {
                all.insert(number_of(chunk.start), found);
            }
        });
    }

    /// The envelopes of each chunk's channels, by its number, once all have been summarised.
    pub(crate) fn outline(&self) -> Option<Outline> {
        let is_whole = self.unsummarised(self.span()).is_empty();
        let wholes =
            |(&number, all): (&usize, &Arc<[Summary]>)| (number, all.iter().map(|one| one.whole).collect());
        Some(self.state.read().summaries.as_ref().filter(|_| is_whole)?.iter().map(wholes).collect())
    }

    /// Gives drafts what [`Self::outline`] found of the same audio.
    pub(crate) fn set_outline(&self, outline: Outline) {
        self.outline.get_or_init(|| outline);
    }

    fn summaries(&self, chunk: usize) -> Option<Arc<[Summary]>> {
        self.state.read().summaries.as_ref()?.get(&chunk).cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::dsp::test_signals::noise;
    use crate::tape::{Format, GapCause};

    #[test]
    fn any_span_has_the_envelope_of_its_samples() {
        let tape = Tape::new(Format::float(48_000, 2)).with_summaries();
        let mut samples = noise(2 * 200_000);
        tape.append(&samples, Instant::now());
        tape.append_gap(Frames(140_000), GapCause::Overrun);
        tape.append(&samples, Instant::now());
        tape.forget_before(Frame(70_000));
        samples = [samples.clone(), vec![0.0; 2 * 140_000], samples].concat();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let step = random.choice([1, CELL, CHUNK]).unwrap();
            let start = random.usize(70_000..200_000).next_multiple_of(step).min(196_608);
            let end = (start + random.usize(1..340_000)).next_multiple_of(step).min(540_000);
            let mut found = [Envelope::EMPTY; 2];
            tape.envelopes(Span::new(Frame(start as i64), Frame(end as i64)), false, &mut found);
            let right = || samples[2 * start..2 * end].iter().skip(1).step_by(2).copied();
            let extremes = (right().fold(f32::MAX, f32::min), right().fold(f32::MIN, f32::max));
            assert_eq!((found[1].low, found[1].high), extremes, "{start} to {end}");
            let squares: f64 = right().map(|sample| f64::from(sample).powi(2)).sum();
            assert!((f64::from(found[1].squares) / squares - 1.0).abs() < 1e-4);
        }
    }
}

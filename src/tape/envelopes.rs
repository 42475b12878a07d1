//! The envelope of any span of a tape, from its summaries where they fit and from its samples elsewhere.

use std::sync::Arc;

use rayon::prelude::*;

use super::Tape;
use super::chunk::Chunk;
use super::size::{CHUNK, number_of, span_of};
use super::summary::{CELL, Envelope, Summary};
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
                let outline = self.outline.get().and_then(|all| all.chunks_exact(out.len()).nth(number));
                for (envelope, whole) in out.iter_mut().zip(outline.unwrap_or_default()) {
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

    /// The chunks in `span` that are read in place, and have yet to be summarised.
    pub(crate) fn unsummarised(&self, span: Span) -> Vec<Span> {
        let state = self.state.read();
        let Some(summaries) = state.summaries.as_ref().filter(|_| self.is_in_place()) else {
            return Vec::new();
        };
        let numbers = Self::pieces(span.intersect(state.kept)).map(|piece| number_of(piece.start));
        numbers
            .filter(|number| matches!(summaries.get(number - state.first_chunk()), Some(None)))
            .map(span_of)
            .collect()
    }

    /// Reads `chunks` on all cores, for their summaries.
    pub(crate) fn summarise(&self, chunks: &[Span]) {
        chunks.par_iter().for_each(|&chunk| {
            let mut found = Arc::default();
            self.visit(chunk, |_, planes| found = Summary::of_chunk(planes.iter()));
            let state = &mut *self.state.write();
            let index = number_of(chunk.start).checked_sub(state.first_chunk());
            if let Some(place) =
                state.summaries.as_mut().zip(index).and_then(|(all, index)| all.get_mut(index))
            {
                *place = Some(found);
            }
        });
    }

    /// The envelope of each channel of each chunk, once all have been summarised.
    pub(crate) fn outline(&self) -> Option<Vec<Envelope>> {
        let state = self.state.read();
        let mut outline = Vec::new();
        for summaries in state.summaries.as_ref().filter(|_| state.first_chunk() == 0)? {
            let whole = |channel| {
                summaries
                    .as_ref()?
                    .get(channel)
                    .map_or(Some(Envelope::EMPTY), |one: &Summary| Some(one.whole))
            };
            for channel in 0..self.format.channels {
                outline.push(whole(channel)?);
            }
        }
        Some(outline)
    }

    /// Gives drafts what [`Self::outline`] found of the same audio.
    pub(crate) fn set_outline(&self, outline: Vec<Envelope>) {
        self.outline.get_or_init(|| outline.into());
    }

    fn summaries(&self, chunk: usize) -> Option<Arc<[Summary]>> {
        let state = self.state.read();
        let index = chunk.checked_sub(state.first_chunk())?;
        let is_lost = matches!(state.chunks.get(index)?, Chunk::Missing);
        state.summaries.as_ref()?[index].clone().filter(|_| !is_lost)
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

//! A run of a tape's frames, laid out as a file holds them.

use crate::tape::{Gap, GapCause, Tape};
use crate::units::{Frames, Span};

#[derive(Default)]
pub(super) struct Block {
    /// Interleaved, with zeros in the gaps.
    pub(super) samples: Vec<f32>,
    /// In order, on the tape's clock.
    pub(super) gaps: Vec<Gap>,
}

impl Block {
    pub(super) fn read(&mut self, tape: &Tape, span: Span) {
        let channels = tape.format().channels;
        self.samples.clear();
        self.samples.resize(span.length().count() * channels, 0.0);
        let (mut absent, mut next) = (Vec::new(), span.start);
        tape.visit(span, |at, planes| {
            absent.push(Span::new(next, at));
            next = at + Frames::of(planes.frame_count());
            let samples = &mut self.samples[(at - span.start).count() * channels..];
            for (channel, plane) in planes.iter().enumerate() {
                let frames = samples.chunks_exact_mut(channels);
                frames.zip(plane).for_each(|(frame, sample)| frame[channel] = *sample);
            }
        });
        absent.push(Span::new(next, span.end));

        self.gaps = tape.gaps_in(span);
        absent.into_iter().for_each(|absent| self.add_dropped(absent));
    }

    /// Adds the parts of `absent` that no gap explains: the tape had them, and let them go too soon.
    fn add_dropped(&mut self, absent: Span) {
        let known = self.gaps.iter().map(|gap| gap.span()).chain([Span::at(absent.end, Frames(0))]);
        let (mut dropped, mut next) = (Vec::new(), absent.start);
        for known in known {
            let lost = Span::new(next, known.start).intersect(absent);
            if !lost.is_empty() {
                dropped.push(Gap { frame: lost.start, lost_frames: lost.length(), cause: GapCause::Overrun });
            }
            next = next.max(known.end);
        }
        self.gaps.extend(dropped);
        self.gaps.sort_by_key(|gap| gap.frame);
    }
}

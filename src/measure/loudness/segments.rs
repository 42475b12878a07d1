//! Weights the audio and sums it in short segments, on all cores.
//!
//! A long stretch is cut into parts. Each part's filters first hear the audio just before it, which leaves them
//! as they would be had they heard it all.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::speakers::channel_weights;
use super::weighting::KWeighting;
use crate::tape::{Format, Tape};
use crate::units::{Frame, SampleRate, Span};

/// The seconds in a part.
const PART: f64 = 2.5;

/// Sums of left times right, left squared and right squared.
#[derive(Clone, Copy, Default)]
pub(super) struct Products([f64; 3]);

impl Products {
    /// Independent running sums, which let the compiler use vector instructions.
    const LANES: usize = 4;

    #[inline(always)]
    fn of(left: &[f32], right: &[f32]) -> Self {
        let (lefts, rights) = (left.as_chunks::<{ Self::LANES }>(), right.as_chunks::<{ Self::LANES }>());
        let mut sums = [[0.0; Self::LANES]; 3];
        let mut add = |lane: usize, left: f32, right: f32| {
            let (x, y) = (f64::from(left), f64::from(right));
            sums[0][lane] += x * y;
            sums[1][lane] += x * x;
            sums[2][lane] += y * y;
        };
        for (left, right) in lefts.0.iter().zip(rights.0) {
            (0..Self::LANES).for_each(|lane| add(lane, left[lane], right[lane]));
        }
        lefts.1.iter().zip(rights.1).for_each(|(&left, &right)| add(0, left, right));
        Self(sums.map(|lanes| lanes.iter().sum()))
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    pub(super) fn correlation(self) -> Option<f64> {
        let [xy, xx, yy] = self.0;
        (xx * yy > 0.0).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
    }
}

/// Audio that lies within one step and one block.
#[derive(Clone, Copy, Default)]
pub(super) struct Segment {
    pub(super) length: usize,
    /// K-weighted, and summed over the channels by their weights.
    pub(super) energy: f64,
    pub(super) products: Products,
}

pub(super) struct Segmenter {
    rate: SampleRate,
    weights: Vec<f64>,
    /// The frames in a step and in a block. A segment ends wherever either does.
    periods: [usize; 2],
    /// One for each two channels, as the audio so far has left them.
    filters: Vec<KWeighting>,
    heard: usize,
}

impl Segmenter {
    pub(super) fn new(format: Format, periods: [usize; 2]) -> Self {
        let filters = vec![KWeighting::new(format.rate); format.channels.div_ceil(2)];
        Self { rate: format.rate, weights: channel_weights(format), periods, filters, heard: 0 }
    }

    /// The segments of `stretch`, which has no gap, and is heard as if it followed the last.
    pub(super) fn add(&mut self, tape: &Tape, stretch: Span) -> Vec<Segment> {
        let part_length = self.rate.frames_from_seconds(PART);
        let part = |index: usize| {
            let part = Span::at(stretch.start + part_length * index as i64, part_length).intersect(stretch);
            let filters = if index == 0 { self.filters.clone() } else { self.filters_at(tape, part.start) };
            self.segments_of(tape, part, self.heard + (part.start - stretch.start).count(), filters)
        };
        let count = stretch.length().count().div_ceil(part_length.count());
        let parts: Vec<_> = (0..count).into_par_iter().map(part).collect();
        self.heard += stretch.length().count();
        let mut all = Vec::new();
        for (segments, filters) in parts {
            all.extend(segments);
            self.filters = filters;
        }
        all
    }

    fn filters_at(&self, tape: &Tape, frame: Frame) -> Vec<KWeighting> {
        let before = Span::new(frame - self.rate.frames_from_seconds(KWeighting::MEMORY), frame);
        self.segments_of(tape, before, 0, vec![KWeighting::new(self.rate); self.filters.len()]).1
    }

    /// The segments of `part`, which follows `heard` frames, and the filters as it leaves them.
    fn segments_of(
        &self,
        tape: &Tape,
        part: Span,
        mut heard: usize,
        mut filters: Vec<KWeighting>,
    ) -> (Vec<Segment>, Vec<KWeighting>) {
        let mut segments = Vec::new();
        tape.visit(part, |_, planes| {
            let (mut done, count, planes) = (0, planes.frame_count(), Vec::from_iter(planes.iter()));
            while done < count {
                let length =
                    self.periods.iter().map(|period| period - heard % period).fold(count - done, usize::min);
                let own = |channel: usize| &planes[channel][done..done + length];
                let mut segment = Segment { length, ..Segment::default() };
                for (pair, (filter, weights)) in filters.iter_mut().zip(self.weights.chunks(2)).enumerate() {
                    let channels = [own(2 * pair), own(2 * pair + weights.len() - 1)];
                    let energies = dispatch!(Level::new(), simd => filter.energies(simd, channels));
                    segment.energy +=
                        weights.iter().zip(energies).map(|(weight, energy)| weight * energy).sum::<f64>();
                }
                if planes.len() > 1 {
                    segment.products = dispatch!(Level::new(), _ => Products::of(own(0), own(1)));
                }
                segments.push(segment);
                (done, heard) = (done + length, heard + length);
            }
        });
        (segments, filters)
    }
}

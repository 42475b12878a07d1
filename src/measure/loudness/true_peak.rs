//! The greatest value of the signal between its samples, by oversampling (ITU-R BS.1770, annex 2).

use std::f64::consts::{PI, TAU};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Db, Frame, Frames, SampleRate, Span};

/// The length of the interpolating filter, a sinc under Hann's window, at the raised rate.
const TAPS: usize = 48;
/// The values that are worked out together, in vector registers.
const LANES: usize = 32;
/// So many samples are passed over at once, if they are too small to reach the peak so far.
const RUN: usize = 4 * LANES;

pub(super) struct TruePeak {
    /// The weights of the samples around each place between two of them.
    phases: Vec<Vec<f32>>,
    /// The frames before its newest that a value depends on.
    memory: usize,
    /// No value exceeds the greatest of its samples by more than this factor.
    greatest_gain: f32,
    peak: f32,
    /// The latest audio that has no gap.
    stretch: Option<Span>,
    /// Where the first audio starts, which is taken to follow silence.
    first: Frame,
}

impl TruePeak {
    pub(super) fn new(rate: SampleRate) -> Self {
        let factor = match rate.0 {
            ..96_000 => 4,
            96_000..192_000 => 2,
            _ => 1,
        };
        let weight = |tap: usize| {
            let angle = PI * (tap as f64 - TAPS as f64 / 2.0) / factor as f64;
            (0.5 * (1.0 - (TAU * tap as f64 / TAPS as f64).cos()) * angle.sin() / angle) as f32
        };
        let phases: Vec<Vec<f32>> =
            (1..factor).map(|phase| (phase..TAPS).step_by(factor).map(weight).collect()).collect();
        let gains = phases.iter().map(|weights| weights.iter().map(|weight| weight.abs()).sum::<f32>());
        // The margin covers rounding.
        let greatest_gain = 1.001 * gains.fold(1.0, f32::max);
        Self { phases, memory: TAPS / factor - 1, greatest_gain, peak: 0.0, stretch: None, first: Frame(0) }
    }

    /// Where the audio so far ends.
    pub(super) fn end(&self) -> Option<Frame> {
        self.stretch.map(|stretch| stretch.end)
    }

    /// How many frames before the next ones the tape must keep.
    pub(super) fn memory(&self) -> Frames {
        Frames::of(self.memory)
    }

    pub(super) fn level(&self) -> Option<Db> {
        self.stretch.map(|_| Db::from_amplitude(self.peak.into()))
    }

    /// Takes in `new`, which has no gap.
    pub(super) fn add(&mut self, tape: &Tape, new: Span) {
        if self.stretch.is_none() {
            self.first = new.start;
        }
        let start = self.stretch.filter(|old| old.end == new.start).map_or(new.start, |old| old.start);
        let stretch = *self.stretch.insert(Span::new(start, new.end));
        // The step at the edge of a gap would ring, and read as a peak that the audio never had.
        let settled = if start == self.first { start } else { start + self.memory() };
        let piece_peak = |scratch: &mut Vec<f32>, piece: Span| {
            (0..tape.format().channels).fold(self.peak, |peak, channel| {
                let signal = Signal::from_tape(tape, Channel::Index(channel)).within(stretch);
                let samples = signal.borrow(Span::new(piece.start - self.memory(), piece.end), scratch);
                let unsettled = (settled - piece.start).count().min(piece.length().count());
                dispatch!(Level::new(), _ => self.raised(peak.max(greatest(&samples[..self.memory + unsettled])), &samples[unsettled..]))
            })
        };
        let pieces = Vec::from_iter(Tape::pieces(new)).into_par_iter().with_min_len(2);
        self.peak = pieces.map_init(Vec::new, piece_peak).reduce(|| self.peak, f32::max);
    }

    /// `peak`, or any greater value that `samples` have or that can be interpolated from them alone.
    #[inline(always)]
    fn raised(&self, mut peak: f32, samples: &[f32]) -> f32 {
        for first in (0..samples.len() - self.memory).step_by(RUN) {
            let run = &samples[first..samples.len().min(first + RUN + self.memory)];
            let sampled = greatest(run);
            if sampled * self.greatest_gain > peak {
                peak = peak.max(sampled);
                for weights in &self.phases {
                    peak = peak.max(greatest_filtered(run, weights));
                }
            }
        }
        peak
    }
}

#[inline(always)]
fn greatest(values: &[f32]) -> f32 {
    // Magnitudes are in the same order as their bits, and an integer maximum vectorises.
    f32::from_bits(values.iter().fold(0, |most, value| most.max(value.abs().to_bits())))
}

#[inline(always)]
fn greatest_filtered(samples: &[f32], weights: &[f32]) -> f32 {
    let count = samples.len() + 1 - weights.len();
    let mut values = [0.0; RUN];
    let (blocks, rest) = values[..count].as_chunks_mut::<LANES>();
    for (block, values) in blocks.iter_mut().enumerate() {
        let mut sums = [0.0; LANES];
        for (weight, samples) in weights.iter().zip(samples[block * LANES..].array_windows::<LANES>()) {
            for lane in 0..LANES {
                sums[lane] += weight * samples[lane];
            }
        }
        *values = sums;
    }
    for (value, samples) in rest.iter_mut().zip(samples[blocks.len() * LANES..].windows(weights.len())) {
        *value = weights.iter().zip(samples).map(|(weight, sample)| weight * sample).sum();
    }
    greatest(&values)
}

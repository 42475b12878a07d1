//! A finer look at the bass, where hum lies a few bins from DC and often under the noise.
//!
//! The audio is decimated and cut into long windows. How far a bin's phase turns from one window to the next
//! gives a steady tone's frequency far more finely than the shape of its lobe does.

use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use num_complex::Complex64;
use rayon::prelude::*;
use realfft::{RealFftPlanner, RealToComplex};

use super::lobe::Lobe;
use super::pick::{ABOVE_RIPPLE, Floor, Picker, Tone, noise_like_variation};
use super::statistics::{PowerStatistics, Sums};
use crate::dsp::{Window, low_pass};
use crate::settings::{Channel, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};

/// The least rate after decimation, in hertz.
const RATE: f64 = 3000.0;
/// The frequencies that are listed, in hertz. The filter is flat over them, and keeps aliases 100 dB down.
const BAND: [f64; 2] = [8.0, 640.0];
/// The length of a window.
pub(super) const SECONDS: f64 = 1.4;
/// The hops in a window.
const HOPS: usize = 4;
/// The least share of a steady tone's power that keeps its phase from one window to the next.
const STEADY: f64 = 0.4;
/// The same for a peak whose power varies as noise does, like the crest of a room's ripple.
const STEADY_AMONG_RIPPLES: f64 = 0.8;
/// The most decimated samples that are made at a time, and that one core makes.
const BATCH: usize = 1 << 18;
const TASK: usize = 2048;
/// The filter keeps this many separate sums, which lets it be vectorised.
const LANES: usize = 16;

/// A steady tone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) hz: Hz,
    pub(super) power: f64,
    pub(super) floor: f64,
}

pub(super) struct Bass {
    channel: Channel,
    factor: usize,
    taps: Vec<f32>,
    /// The first frame that the next decimated sample reads.
    pub(super) next: Frame,
    decimated: Vec<f64>,
    window: Vec<f64>,
    plan: Arc<dyn RealToComplex<f64>>,
    spacing: f64,
    /// The spectra since the window that ended where the next begins.
    earlier: VecDeque<Vec<Complex64>>,
    /// Each bin times the conjugate of its value a window earlier, and last, a 1 to count them by.
    turns: Sums<Complex64>,
    statistics: PowerStatistics,
    lobe: Lobe,
}

impl Bass {
    /// `memory` limits the mean to about the last so many seconds.
    pub(super) fn new(channel: Channel, rate: SampleRate, start: Frame, memory: Option<f64>) -> Self {
        let factor = ((rate.hz() / RATE) as usize).max(1);
        let rate = rate.hz() / factor as f64;
        let size = ((SECONDS * rate) as usize).max(1).next_multiple_of(64);
        let transform = Transform::plain(size, Window::Hann);
        let keep = memory.map(|seconds| ((seconds / SECONDS - 1.0) * HOPS as f64) as usize + 1);
        let taps = low_pass(0.5 / factor as f64, (12 * factor).next_multiple_of(LANES));
        Self {
            channel,
            factor,
            taps: taps.into_iter().map(|tap| tap as f32).collect(),
            next: start,
            decimated: Vec::new(),
            window: transform.window.coefficients(size),
            plan: RealFftPlanner::new().plan_fft_forward(size),
            spacing: rate / size as f64,
            earlier: VecDeque::new(),
            turns: Sums::new(keep.map(|keep| keep.saturating_sub(HOPS).max(1))),
            statistics: PowerStatistics::new(transform, Frames::of(size / HOPS), 1, keep),
            lobe: Lobe::new(transform),
        }
    }

    pub(super) fn add(&mut self, tape: &Tape, end: Frame) {
        let signal = Signal::from_tape(tape, self.channel);
        for (index, stretch) in tape.stretches(Span::new(self.next, end)).into_iter().enumerate() {
            if index > 0 || stretch.start > self.next {
                self.next = stretch.start;
                self.decimated.clear();
                self.earlier.clear();
                self.turns.interrupt();
                self.statistics.interrupt();
            }
            while let Some(spare) = (stretch.end - self.next).count().checked_sub(self.taps.len()) {
                self.decimate(signal, (spare / self.factor + 1).min(BATCH));
                self.transform();
            }
        }
    }

    fn decimate(&mut self, signal: Signal<'_>, count: usize) {
        let old = self.decimated.len();
        self.decimated.resize(old + count, 0.0);
        self.decimated[old..].par_chunks_mut(TASK).enumerate().for_each_init(
            Vec::new,
            |scratch, (task, out)| {
                let start = self.next + Frames::of(task * TASK * self.factor);
                let samples = signal.borrow(
                    Span::at(start, Frames::of((out.len() - 1) * self.factor + self.taps.len())),
                    scratch,
                );
                dispatch!(Level::new(), simd => filter(simd, samples, &self.taps, self.factor, out));
            },
        );
        self.next += Frames::of(count * self.factor);
    }

    /// Takes in every window that the decimated samples fill.
    fn transform(&mut self) {
        let hop = self.window.len() / HOPS;
        let buffers =
            || (self.plan.make_input_vec(), self.plan.make_output_vec(), self.plan.make_scratch_vec());
        let windows = Vec::from_iter(self.decimated.windows(self.window.len()).step_by(hop));
        let spectra =
            windows.into_par_iter().with_min_len(4).map_init(buffers, |(input, bins, scratch), samples| {
                input
                    .iter_mut()
                    .zip(&self.window)
                    .zip(samples)
                    .for_each(|((slot, weight), sample)| *slot = weight * sample);
                self.plan.process_with_scratch(input, bins, scratch).expect("the buffers fit the plan");
                // The band, and beyond it enough for a floor.
                bins[..bins.len().min((1.1 * BAND[1] / self.spacing) as usize)].to_vec()
            });
        let spectra: Vec<Vec<Complex64>> = spectra.collect();
        self.decimated.drain(..spectra.len() * hop);
        let column = |index: usize, powers: &mut Vec<f64>| {
            powers.clear();
            powers.extend(spectra[index].iter().map(Complex64::norm_sqr));
            1.0
        };
        self.statistics.add(spectra.len(), column, |_| ());
        for spectrum in spectra {
            if self.earlier.len() == HOPS
                && let Some(mut turns) = self.earlier.pop_front()
            {
                turns.iter_mut().zip(&spectrum).for_each(|(before, now)| *before = now * before.conj());
                turns.push(Complex64::ONE);
                self.turns.add(turns.into_iter());
            }
            self.earlier.push_back(spectrum);
        }
    }

    /// The steady tones that are stronger than `least`. `None` before the first window.
    pub(super) fn lines(&self, least: f64) -> Option<Vec<Line>> {
        let (mean, turns) = (self.statistics.mean()?, self.turns.total());
        let line = |Tone { mut position, power, floor }| {
            if let Some([turns @ .., count]) = turns.as_deref() {
                let bin = f64::round(position) as usize;
                let turn = turns.get(bin)? / count.re;
                let height = mean.powers[bin] / floor;
                let may_be_ripple = height < ABOVE_RIPPLE
                    && (noise_like_variation(height)..1.5).contains(&mean.variations[bin]);
                let steady = if may_be_ripple { STEADY_AMONG_RIPPLES } else { STEADY };
                if turn.norm() < steady * (mean.powers[bin] - floor) {
                    return None;
                }
                // In one window's length, a tone turns as many times as its position says.
                let fraction = turn.arg() / TAU;
                position = fraction + f64::round(position - fraction);
            }
            let hz = position * self.spacing;
            (BAND[0]..BAND[1]).contains(&hz).then_some(Line { hz: Hz(hz), power, floor })
        };
        let picker = Picker { mean: &mean, lobe: &self.lobe, floor: Floor::Median, least };
        Some(picker.tones().into_iter().filter_map(line).collect())
    }
}

/// Fills `out` with every `factor`th value of `samples` through the filter.
#[inline(always)]
fn filter<S: Simd>(simd: S, samples: &[f32], taps: &[f32], factor: usize, out: &mut [f64]) {
    for (slot, samples) in out.iter_mut().zip(samples.windows(taps.len()).step_by(factor)) {
        let mut sums = f32x16::splat(simd, 0.0);
        for (samples, taps) in samples.as_chunks::<LANES>().0.iter().zip(taps.as_chunks::<LANES>().0) {
            sums = f32x16::from_slice(simd, samples).mul_add(f32x16::from_slice(simd, taps), sums);
        }
        let (low, high) = sums.split();
        let (low, high) = (low + high).split();
        *slot = (low + high).iter().copied().map(f64::from).sum();
    }
}

//! From one window's samples to its bins, or their powers.
//!
//! realfft untangles a real spectrum with scalar code, which takes as long as the transform. For even
//! lengths, this file runs realfft's engine itself and goes straight to powers, four times as fast.
//!
//! Functions marked `inline(always)` are compiled into each of `dispatch!`'s instruction sets.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftPlanner};

use super::real::Real;

/// One transform, planned once and run many times.
pub(super) struct Spectrum<T> {
    method: Method<T>,
    level: Level,
}

enum Method<T> {
    /// Pairs of samples become complex numbers, for a transform of half the length.
    Even {
        fft: Arc<dyn Fft<T>>,
        cosines: Vec<T>,
        sines: Vec<T>,
    },
    Odd(Arc<dyn RealToComplex<T>>),
}

/// What samples are multiplied by, scaled to suit a [`Spectrum`].
pub(super) struct Taper<T>(Vec<T>);

/// One thread's working memory.
pub(super) struct Scratch<T> {
    reals: Vec<T>,
    input: Vec<Complex<T>>,
    output: Vec<Complex<T>>,
    spare: Vec<Complex<T>>,
}

impl<T: Real> Spectrum<T> {
    pub(super) fn new(length: usize) -> Self {
        let method = if length.is_multiple_of(2) {
            let angles = (1..length / 2).map(|bin| -TAU * bin as f64 / length as f64 - FRAC_PI_2);
            let (cosines, sines) = angles.map(|angle| (T::of(angle.cos()), T::of(angle.sin()))).unzip();
            Method::Even { fft: FftPlanner::new().plan_fft_forward(length / 2), cosines, sines }
        } else {
            Method::Odd(RealFftPlanner::new().plan_fft_forward(length))
        };
        Self { method, level: Level::new() }
    }

    pub(super) fn taper(&self, coefficients: &[f64]) -> Taper<T> {
        // Untangling halves every value, and the taper does that for it.
        let scale = if matches!(self.method, Method::Even { .. }) { 0.5 } else { 1.0 };
        Taper(coefficients.iter().map(|weight| T::of(weight * scale)).collect())
    }

    pub(super) fn scratch(&self) -> Scratch<T> {
        let (reals, input, output, spare) = match &self.method {
            Method::Even { fft, .. } => {
                (fft.len() / 2, fft.len(), fft.len(), fft.get_outofplace_scratch_len())
            }
            Method::Odd(fft) => (fft.len(), 0, fft.complex_len(), fft.get_scratch_len()),
        };
        let [input, output, spare] =
            [input, output, spare].map(|length| vec![Complex::from(T::zero()); length]);
        Scratch { reals: vec![T::zero(); reals], input, output, spare }
    }

    /// Fills `powers` with the bin powers of `samples`.
    pub(super) fn powers(
        &self,
        samples: &[f32],
        taper: &Taper<T>,
        scratch: &mut Scratch<T>,
        powers: &mut [T],
    ) {
        self.transform(samples, taper, scratch);
        let Scratch { reals, output, .. } = scratch;
        match &self.method {
            Method::Even { cosines, sines, .. } => {
                dispatch!(self.level, _ => untangle(output, cosines, sines, reals, powers))
            }
            Method::Odd(_) => {
                powers.iter_mut().zip(output.iter()).for_each(|(power, bin)| *power = bin.norm_sqr());
                powers[0] = powers[0] * T::of(0.25);
            }
        }
    }

    /// Fills `bins` with the complex bins of `samples`, from bin `first` on.
    pub(super) fn bins(
        &self,
        samples: &[f32],
        taper: &Taper<T>,
        scratch: &mut Scratch<T>,
        first: usize,
        bins: &mut [Complex<T>],
    ) {
        self.transform(samples, taper, scratch);
        match &self.method {
            Method::Even { cosines, sines, .. } => {
                dispatch!(self.level, _ => untangle_bins(&scratch.output, cosines, sines, first, bins))
            }
            Method::Odd(_) => bins.copy_from_slice(&scratch.output[first..][..bins.len()]),
        }
    }

    /// Leaves the transform in the scratch's output: of the pairs, or for an odd length of the samples.
    fn transform(&self, samples: &[f32], Taper(taper): &Taper<T>, scratch: &mut Scratch<T>) {
        let Scratch { reals, input, output, spare } = scratch;
        match &self.method {
            Method::Even { fft, .. } => {
                dispatch!(self.level, _ => taper_pairs(samples, taper, input));
                fft.process_outofplace_with_scratch(input, output, spare);
            }
            Method::Odd(fft) => {
                reals.fill(T::zero());
                for ((slot, &sample), &weight) in reals.iter_mut().zip(samples).zip(taper) {
                    *slot = tapered(sample, weight);
                }
                fft.process_with_scratch(reals, output, spare).expect("the plan made these buffers");
            }
        }
    }
}

#[inline(always)]
fn tapered<T: Real>(sample: f32, weight: T) -> T {
    <T as From<f32>>::from(sample) * weight
}

#[inline(always)]
fn taper_pairs<T: Real>(samples: &[f32], window: &[T], out: &mut [Complex<T>]) {
    let ((samples, odd_sample), (window, odd_weight)) = (samples.as_chunks(), window.as_chunks());
    let (pairs, padding) = out.split_at_mut(window.len());
    for ((pair, &[first, second]), &[first_weight, second_weight]) in
        pairs.iter_mut().zip(samples).zip(window)
    {
        *pair = Complex::new(tapered(first, first_weight), tapered(second, second_weight));
    }
    padding.fill(Complex::from(T::zero()));
    if let ([sample], [weight]) = (odd_sample, odd_weight) {
        padding[0].re = tapered(*sample, *weight);
    }
}

/// Turns the transform of the pairs into the real signal's bin powers.
///
/// Bins `k` and `half − k` come from the same two values. The upper ones go through `mirrored` first,
/// because a loop that stores in both directions isn't vectorised.
#[inline(always)]
fn untangle<T: Real>(pairs: &[Complex<T>], cosines: &[T], sines: &[T], mirrored: &mut [T], powers: &mut [T]) {
    let half = pairs.len();
    let values = pairs[1..].iter().zip(pairs.iter().rev());
    let slots = powers[1..].iter_mut().zip(mirrored.iter_mut());
    for (((low, high), (&cosine, &sine)), (lower, upper)) in values.zip(cosines.iter().zip(sines)).zip(slots)
    {
        let (even, odd) = (low + high.conj(), (low - high.conj()) * Complex::new(cosine, sine));
        (*lower, *upper) = ((even + odd).norm_sqr(), (even - odd).norm_sqr());
    }
    powers[..half].iter_mut().rev().zip(mirrored.iter()).for_each(|(power, &upper)| *power = upper);
    (powers[0], powers[half]) = ((pairs[0].re + pairs[0].im).powi(2), (pairs[0].re - pairs[0].im).powi(2));
}

/// Turns the transform of the pairs into the real signal's bins, from bin `first` on.
#[inline(always)]
fn untangle_bins<T: Real>(
    pairs: &[Complex<T>],
    cosines: &[T],
    sines: &[T],
    first: usize,
    bins: &mut [Complex<T>],
) {
    let (half, Complex { re, im }) = (pairs.len(), pairs[0] + pairs[0]);
    let (from, to) = (first.max(1), (first + bins.len()).min(half));
    let values = pairs[from..to].iter().zip(pairs[half + 1 - to..=half - from].iter().rev());
    let spins = cosines[from - 1..].iter().zip(&sines[from - 1..]);
    for (((low, high), (&cosine, &sine)), bin) in values.zip(spins).zip(&mut bins[from - first..]) {
        *bin = low + high.conj() + (low - high.conj()) * Complex::new(cosine, sine);
    }
    for (end, value) in [(0_usize, re + im), (half, re - im)] {
        if let Some(bin) = bins.get_mut(end.wrapping_sub(first)) {
            *bin = Complex::from(value);
        }
    }
}

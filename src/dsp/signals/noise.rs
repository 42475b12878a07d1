//! Gaussian noise that never repeats, with an exact spectrum at any rate.
//!
//! Each block has the wanted magnitudes and new random phases. Blocks overlap by half under a sine window,
//! whose squares add up to 1.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::sync::Arc;

use num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner};

use crate::units::SampleRate;

/// Where pink noise starts, in Hz. Lower sound would only shake a woofer and unsettle the level.
const LOWEST_PINK: f64 = 10.0;
/// A block lasts about a second, within these lengths. It must be made in a fraction of a callback.
const BLOCK: (usize, usize) = (1 << 10, 1 << 18);

pub(super) struct Noise {
    magnitudes: Vec<f64>,
    random: fastrand::Rng,
    inverse: Arc<dyn ComplexToReal<f64>>,
    spectrum: Vec<Complex64>,
    scratch: Vec<Complex64>,
    /// The newest block, whose first half is fading in.
    block: Vec<f64>,
    /// The second half of the block before, which is fading out.
    tail: Vec<f64>,
    /// The samples that have been taken from both.
    taken: usize,
}

impl Noise {
    /// Four times the RMS value, a crest factor of 12 dB. One sample in 16,000 is held back to it.
    pub(super) const PEAK: f64 = 4.0 / SQRT_2;

    pub(super) fn white(rate: SampleRate, seed: u64) -> Self {
        Self::new(rate, seed, |_| 1.0)
    }

    pub(super) fn pink(rate: SampleRate, seed: u64) -> Self {
        let lowest = LOWEST_PINK.min(rate.hz() / 100.0);
        Self::new(rate, seed, |hz| if hz < lowest { 0.0 } else { 1.0 / hz })
    }

    fn new(rate: SampleRate, seed: u64, density: impl Fn(f64) -> f64) -> Self {
        let length = (rate.0 as usize).next_power_of_two().clamp(BLOCK.0, BLOCK.1);
        // DC and Nyquist stay empty.
        let powers = (1..length / 2).map(|bin| density(bin as f64 * rate.hz() / length as f64));
        let total: f64 = powers.clone().sum();
        let inverse = RealFftPlanner::new().plan_fft_inverse(length);
        let mut noise = Self {
            magnitudes: powers.map(|power| (power / total).sqrt() / 2.0).collect(),
            random: fastrand::Rng::with_seed(seed),
            spectrum: inverse.make_input_vec(),
            scratch: inverse.make_scratch_vec(),
            block: inverse.make_output_vec(),
            tail: vec![0.0; length / 2],
            taken: 0,
            inverse,
        };
        // Two blocks overlap from the first sample on.
        noise.next_block();
        noise.next_block();
        noise
    }

    pub(super) fn sample(&mut self) -> f64 {
        if self.taken == self.tail.len() {
            self.next_block();
        }
        let (rising, falling) = (PI * self.taken as f64 / self.block.len() as f64).sin_cos();
        let sample = rising * self.block[self.taken] + falling * self.tail[self.taken];
        self.taken += 1;
        sample.clamp(-Self::PEAK, Self::PEAK)
    }

    fn next_block(&mut self) {
        let half = self.tail.len();
        self.tail.copy_from_slice(&self.block[half..]);
        self.spectrum.fill(Complex64::ZERO);
        for (bin, &magnitude) in self.spectrum[1..].iter_mut().zip(&self.magnitudes) {
            *bin = Complex64::from_polar(magnitude, TAU * self.random.f64());
        }
        let made = self.inverse.process_with_scratch(&mut self.spectrum, &mut self.block, &mut self.scratch);
        debug_assert!(made.is_ok(), "the buffers are the plan's own");
        self.taken = 0;
    }
}

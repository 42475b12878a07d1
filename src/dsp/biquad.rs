//! Recursive filters of the second order, and Butterworth filters made of them by the bilinear transform.
//!
//! Frequencies are fractions of the sample rate.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

/// Keeps a long silence away from subnormal numbers, which are slow.
const FLOOR: f64 = 1e-100;

#[derive(Clone, Copy, Debug)]
struct Biquad {
    b: [f64; 3],
    a: [f64; 2],
    state: [f64; 2],
}

impl Biquad {
    /// From an analogue section's coefficients of s², s and 1, where s = j·tan(π·frequency).
    fn from_analogue(numerator: [f64; 3], denominator: [f64; 3]) -> Self {
        let digital = |[s2, s1, s0]: [f64; 3]| [s2 + s1 + s0, 2.0 * (s0 - s2), s2 - s1 + s0];
        let (b, [a0, a1, a2]) = (digital(numerator), digital(denominator));
        Self { b: b.map(|b| b / a0), a: [a1 / a0, a2 / a0], state: [0.0; 2] }
    }

    /// The section with this pole and its conjugate.
    fn with_pole(numerator: [f64; 3], pole: Complex64) -> Self {
        Self::from_analogue(numerator, [1.0, -2.0 * pole.re, pole.norm_sqr()])
    }
}

/// Sections in series. With none, it passes everything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cascade(Vec<Biquad>);

impl Cascade {
    /// `order` is even. An edge near or above Nyquist needs no filter.
    pub(crate) fn low_pass(edge: f64, order: usize) -> Self {
        let section = |pole: Complex64| Biquad::with_pole([0.0, 0.0, pole.norm_sqr()], pole);
        Self(
            poles(order)
                .take(if edge < 0.49 { order / 2 } else { 0 })
                .map(|pole| section(pole * warped(edge)))
                .collect(),
        )
    }

    /// `order` is even.
    pub(crate) fn high_pass(edge: f64, order: usize) -> Self {
        Self(
            poles(order)
                .take(order / 2)
                .map(|pole| Biquad::with_pole([1.0, 0.0, 0.0], pole * warped(edge)))
                .collect(),
        )
    }

    /// Two high-passes of the first order.
    pub(crate) fn gentle_high_pass(edges: [f64; 2]) -> Self {
        let [first, second] = edges.map(warped);
        Self(vec![Biquad::from_analogue([1.0, 0.0, 0.0], [1.0, first + second, first * second])])
    }

    /// Each slope has this even order.
    pub(crate) fn band_pass([low, high]: [f64; 2], order: usize) -> Self {
        if high >= 0.49 {
            return Self::high_pass(low, order);
        }
        let [low, high] = [low, high].map(warped);
        let (width, centre_squared) = (high - low, low * high);
        let split = |pole: Complex64| {
            let half = pole * width / 2.0;
            let offset = (half * half - centre_squared).sqrt();
            [half + offset, half - offset].map(|pole| Biquad::with_pole([0.0, width, 0.0], pole))
        };
        Self(poles(order).take(order / 2).flat_map(split).collect())
    }

    pub(crate) fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    /// What a power at this frequency is multiplied by.
    pub(crate) fn gain(&self, frequency: f64) -> f64 {
        let z = Complex64::cis(-TAU * frequency);
        let section =
            |Biquad { b, a, .. }: &Biquad| (b[0] + z * (b[1] + z * b[2])) / (1.0 + z * (a[0] + z * a[1]));
        self.0.iter().map(section).product::<Complex64>().norm_sqr()
    }

    /// Filters the next sample.
    #[inline]
    pub(crate) fn next(&mut self, sample: f64) -> f64 {
        self.0.iter_mut().fold(sample, |x, Biquad { b, a, state }| {
            let y = b[0] * x + state[0];
            *state = [b[1] * x - a[0] * y + state[1], b[2] * x - a[1] * y + FLOOR];
            y
        })
    }
}

fn warped(frequency: f64) -> f64 {
    (PI * frequency.min(0.49)).tan()
}

/// The poles of a Butterworth low-pass with its edge at 1. The first half have the others as their conjugates.
fn poles(order: usize) -> impl Iterator<Item = Complex64> {
    (0..order).map(move |index| Complex64::cis(PI * (2 * index + order + 1) as f64 / (2 * order) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_edge_passes_half_the_power_and_a_tone_comes_out_at_the_stated_gain() {
        let mut band = Cascade::band_pass([0.01, 0.02], 4);
        let edges = [
            band.gain(0.01),
            band.gain(0.02),
            Cascade::low_pass(0.2, 6).gain(0.2),
            Cascade::high_pass(0.1, 2).gain(0.1),
        ];
        assert!(edges.iter().all(|gain| (gain - 0.5).abs() < 1e-9), "{edges:?}");
        let output: Vec<_> = (0..8000).map(|n| band.next((TAU * 0.025 * f64::from(n)).sin())).collect();
        let power = output[4000..].iter().map(|y| y * y).sum::<f64>() / 2000.0;
        assert!((power / band.gain(0.025) - 1.0).abs() < 1e-6);
    }
}

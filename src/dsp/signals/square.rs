//! A square wave with no harmonic at or above Nyquist, so nothing aliases.

use num_complex::Complex64;
use realfft::RealFftPlanner;

/// Bounds the table. At 48 kHz, it takes harmonics only from a wave slower than 0.73 Hz.
const HIGHEST_ORDER: usize = 1 << 15;
/// The table's points in a cycle of the highest harmonic, at the least.
const OVERSAMPLING: usize = 32;
const SHORTEST_TABLE: usize = 1 << 13;

/// One cycle, with the power of a full-scale sine.
pub(super) struct Square(Vec<f64>);

impl Square {
    pub(super) fn new(cycles_per_frame: f64) -> Self {
        let end = ((0.5 / cycles_per_frame).ceil() as usize).clamp(2, HIGHEST_ORDER);
        let orders = (1..end).step_by(2);
        let power: f64 = orders.clone().map(|order| (order as f64).powi(-2)).sum();
        let length = (end * OVERSAMPLING).next_power_of_two().max(SHORTEST_TABLE);
        let inverse = RealFftPlanner::new().plan_fft_inverse(length);
        let (mut spectrum, mut cycle) = (inverse.make_input_vec(), inverse.make_output_vec());
        for order in orders {
            spectrum[order] = Complex64::new(0.0, -0.5 / order as f64 / power.sqrt());
        }
        inverse.process(&mut spectrum, &mut cycle).expect("the buffers are the plan's own");
        Self(cycle)
    }

    /// The value at a phase from 0 to 1, from the cubic through the four nearest points.
    pub(super) fn at(&self, turn: f64) -> f64 {
        let length = self.0.len();
        let place = turn * length as f64;
        let [a, b, c, d] = [length - 1, 0, 1, 2].map(|step| self.0[(place as usize + step) % length]);
        let x = place.fract();
        (x + 1.0) * (x - 2.0) * (b * (x - 1.0) - c * x) / 2.0
            + x * (x - 1.0) * (d * (x + 1.0) - a * (x - 2.0)) / 6.0
    }
}

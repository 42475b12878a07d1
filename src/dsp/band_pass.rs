//! A steep band-pass filter with no delay, applied by fast convolution.

use std::f64::consts::PI;
use std::sync::Arc;

use num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::Window;
use crate::units::{Frame, Frames, Span};

/// Keeps the stop band about 100 dB down.
const TAPER: Window = Window::Kaiser(10.0);
/// With that taper, a kernel's length times the width of its slope in cycles per sample.
const LENGTH_TIMES_SLOPE: f64 = 6.5;
/// Bounds the memory and the wait for the first block. It makes a slope at least rate / 20,000 wide.
const MAX_TAPS: usize = 1 << 17;

/// A windowed sinc of an even `length`, centred on `length / 2`. `cutoff` is in cycles per sample.
pub(crate) fn low_pass(cutoff: f64, length: usize) -> Vec<f64> {
    let (taper, centre) = (TAPER.coefficients(length), length / 2);
    let ideal = |x: f64| if x == 0.0 { 2.0 * cutoff } else { (2.0 * PI * cutoff * x).sin() / (PI * x) };
    (0..length).map(|n| ideal(n as f64 - centre as f64) * taper[n] / taper[centre]).collect()
}

/// Filters any part of a signal on demand, a block at a time.
#[derive(Clone)]
pub(crate) struct BandPass {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    response: Vec<Complex32>,
    taps: usize,
    spectrum: Vec<Complex32>,
    /// After its first `taps` samples, this holds the filtered frames of `held`.
    block: Vec<f32>,
    held: Span,
}

impl BandPass {
    /// The longest span that [`Self::filtered`] can give.
    pub(crate) const MAX_SPAN: usize = 4096;

    /// Passes from `low` to `high`, in cycles per sample. A `low` of 0 makes a low-pass filter.
    ///
    /// Each slope is centred on its edge, and spans 2% of the edge's frequency or a quarter of the band,
    /// whichever is less.
    pub(crate) fn new([low, high]: [f64; 2]) -> Self {
        let kernel_for = |edge: f64| {
            let slope = (edge / 50.0).min((high - low) / 4.0);
            low_pass(edge, ((LENGTH_TIMES_SLOPE / slope) as usize).min(MAX_TAPS).next_multiple_of(2))
        };
        let (upper, lower) = (kernel_for(high), if low > 0.0 { kernel_for(low) } else { Vec::new() });
        let taps = upper.len().max(lower.len());
        let length = (2 * taps.max(Self::MAX_SPAN)).next_power_of_two();
        let mut block = vec![0.0; length];
        for (kernel, sign) in [(upper, 1.0), (lower, -1.0)] {
            for (slot, tap) in block[(taps - kernel.len()) / 2..].iter_mut().zip(kernel) {
                *slot += (sign * tap / length as f64) as f32;
            }
        }
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let (mut response, spectrum) = (forward.make_output_vec(), forward.make_output_vec());
        forward.process(&mut block, &mut response).expect("the buffers fit the plan");
        Self { forward, inverse, response, taps, spectrum, block, held: Span::default() }
    }

    /// The filtered samples of a short `span`. `read` fills a buffer with the signal from a frame on.
    pub(crate) fn filtered(&mut self, span: Span, read: impl FnOnce(Frame, &mut [f32])) -> &[f32] {
        if !self.held.covers(span) {
            read(span.start - Frames::of(self.taps / 2), &mut self.block);
            self.convolve();
            self.held = Span::at(span.start, Frames::of(self.block.len() - self.taps));
        }
        &self.block[self.taps + (span.start - self.held.start).count()..][..span.length().count()]
    }

    fn convolve(&mut self) {
        self.forward.process(&mut self.block, &mut self.spectrum).expect("the buffers fit the plan");
        self.spectrum.iter_mut().zip(&self.response).for_each(|(bin, gain)| *bin *= gain);
        // This can only object to an imaginary part at DC or Nyquist, which it then ignores.
        let _ = self.inverse.process(&mut self.spectrum, &mut self.block);
    }
}

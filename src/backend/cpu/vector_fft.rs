//! Bin powers for a power of two of samples, on a processor with vectors of 16 floats. rustfft uses half of such a vector.
//!
//! Pairs of samples are laid out as complex points in rows of 16, a vector each. The rows are transformed in place, with
//! each lane on its own. Then squares of 16 rows are turned over, and transformed the other way.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use num_complex::{Complex32, Complex64};

use super::butterflies::{LANES, Points, dft, transposed, unrolled};

/// The real and the imaginary parts of 16 points.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row([[f32; LANES]; 2]);

impl Row {
    fn of(point: impl Fn(usize) -> Complex32) -> Self {
        Self([std::array::from_fn(|lane| point(lane).re), std::array::from_fn(|lane| point(lane).im)])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Points<S> {
        Points { re: f32x16::from_slice(simd, &self.0[0]), im: f32x16::from_slice(simd, &self.0[1]) }
    }

    /// The pairs of `samples`, under these weights.
    #[inline(always)]
    fn tapered<S: Simd>(&self, simd: S, samples: &[f32; 2 * LANES]) -> Points<S> {
        let (low, high) = samples.split_at(LANES);
        let (even, odd) = f32x16::from_slice(simd, low).deinterleave(f32x16::from_slice(simd, high));
        let weights = self.load(simd);
        Points { re: even * weights.re, im: odd * weights.im }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, points: Points<S>) {
        points.re.store_slice(&mut self.0[0]);
        points.im.store_slice(&mut self.0[1]);
    }
}

pub(super) struct VectorFft {
    /// The even and the odd weights of each row, halved for the untangling.
    taper: Vec<Row>,
    /// Each pass's radix, and the twiddles of each of its butterflies.
    passes: Vec<(usize, Vec<Complex32>)>,
    /// Where those passes leave each row of their result.
    places: Vec<usize>,
    /// The twiddles between the two directions, as a factor for each square and one for each row of a square.
    square_twiddles: Vec<Row>,
    row_twiddles: [Row; LANES],
    /// Where each 16 neighbouring bins end up. The last is the first again.
    bin_places: Vec<usize>,
    spins: Vec<Row>,
}

fn turn(share: usize, of: usize) -> Complex32 {
    let Complex64 { re, im } = Complex64::cis(-TAU * share as f64 / of as f64);
    Complex32::new(re as f32, im as f32)
}

impl VectorFft {
    /// Whether it is the faster for this many samples, on this processor.
    pub(super) fn wins_at(length: usize) -> bool {
        #[cfg(target_arch = "x86_64")]
        let is_wide = Level::new().as_avx512().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        let is_wide = false;
        is_wide && length.is_power_of_two() && (512..=65_536).contains(&length)
    }

    /// The window has a power of two of `weights`, and at least 512.
    pub(super) fn new(weights: &[f64]) -> Self {
        let (length, rows) = (weights.len(), weights.len() / 2 / LANES);
        let (mut passes, mut places, mut span) = (Vec::new(), vec![0], rows);
        while span > 1 {
            let radix = if span <= 16 { span } else { 8 };
            let twiddles = (0..span).map(|at| turn(at / radix * (at % radix), span));
            passes.push((radix, twiddles.collect()));
            span /= radix;
            places =
                (0..radix).flat_map(|digit| places.iter().map(move |place| place + digit * span)).collect();
        }
        let squares = rows / LANES;
        let twiddles = |row: usize| Row::of(|lane| turn(row * lane, length / 2));
        let pair = |at: usize| Complex32::new(weights[2 * at] as f32, weights[2 * at + 1] as f32) / 2.0;
        Self {
            taper: (0..rows).map(|row| Row::of(|lane| pair(row * LANES + lane))).collect(),
            square_twiddles: (0..squares).map(|square| twiddles(square * LANES)).collect(),
            row_twiddles: std::array::from_fn(twiddles),
            bin_places: (0..rows)
                .chain([0])
                .map(|row| places[row % squares * LANES + row / squares])
                .collect(),
            spins: (0..rows / 2)
                .map(|row| Row::of(|lane| turn(row * LANES + lane + length / 4, length)))
                .collect(),
            passes,
            places,
        }
    }

    /// Fills `powers` with the bin powers of `samples`. `rows` is working memory.
    pub(super) fn powers(&self, samples: &[f32], rows: &mut Vec<Row>, powers: &mut [f32]) {
        rows.resize(self.taper.len(), Row::default());
        dispatch!(Level::new(), simd => self.transform(simd, samples, rows, powers));
    }

    #[inline(always)]
    fn transform<S: Simd>(&self, simd: S, samples: &[f32], rows: &mut [Row], powers: &mut [f32]) {
        for (index, (radix, twiddles)) in self.passes.iter().enumerate() {
            let samples = (index == 0).then_some(samples.as_chunks().0);
            match radix {
                4 => self.pass::<S, 4>(simd, samples, rows, twiddles),
                8 => self.pass::<S, 8>(simd, samples, rows, twiddles),
                _ => self.pass::<S, 16>(simd, samples, rows, twiddles),
            }
        }
        for (places, twiddles) in self.places.as_chunks().0.iter().zip(&self.square_twiddles) {
            self.transform_square(simd, rows, places, twiddles.load(simd));
        }
        self.untangle(simd, rows, powers);
    }

    /// Splits each transform of as many rows as there are `twiddles` into `RADIX` shorter ones. The first pass reads
    /// and tapers the `samples`.
    #[inline(always)]
    fn pass<S: Simd, const RADIX: usize>(
        &self,
        simd: S,
        samples: Option<&[[f32; 2 * LANES]]>,
        rows: &mut [Row],
        twiddles: &[Complex32],
    ) {
        let stride = twiddles.len() / RADIX;
        for rows in rows.chunks_exact_mut(twiddles.len()) {
            for (first, twiddles) in twiddles.as_chunks::<RADIX>().0.iter().enumerate() {
                let mut points = unrolled!(n => match samples {
                    _ if n >= RADIX => Points::splat(simd, Complex32::ZERO),
                    Some(samples) => self.taper[first + n * stride].tapered(simd, &samples[first + n * stride]),
                    None => rows[first + n * stride].load(simd),
                });
                dft(&mut points, RADIX);
                // Only the last pass has another radix than 8, and that needs no twiddles.
                unrolled!(n => match n {
                    _ if n >= RADIX => {}
                    1.. if RADIX == 8 => rows[first + n * stride].store(points[n] * Points::splat(simd, twiddles[n])),
                    _ => rows[first + n * stride].store(points[n]),
                });
            }
        }
    }

    #[inline(always)]
    fn transform_square<S: Simd>(
        &self,
        simd: S,
        rows: &mut [Row],
        places: &[usize; LANES],
        twiddles: Points<S>,
    ) {
        let square =
            unrolled!(n => rows[places[n]].load(simd) * (twiddles * self.row_twiddles[n].load(simd)));
        let (re, im) = (transposed(unrolled!(n => square[n].re)), transposed(unrolled!(n => square[n].im)));
        let mut points = unrolled!(n => Points { re: re[n], im: im[n] });
        dft(&mut points, LANES);
        unrolled!(n => rows[places[n]].store(points[n]));
    }

    /// Turns the transform of the pairs into the real signal's bin powers. Each bin comes with its mirror image.
    #[inline(always)]
    fn untangle<S: Simd>(&self, simd: S, rows: &[Row], powers: &mut [f32]) {
        let (count, half) = (rows.len(), powers.len() - 1);
        let mut above = rows[self.bin_places[count]].load(simd);
        for (row, spins) in self.spins.iter().enumerate() {
            let (own, below) =
                (rows[self.bin_places[row]].load(simd), rows[self.bin_places[count - 1 - row]].load(simd));
            let mirror = Points {
                re: below.re.slide::<1>(above.re).reverse(),
                im: -below.im.slide::<1>(above.im).reverse(),
            };
            let (even, odd) = (own + mirror, (own - mirror) * spins.load(simd));
            powers[row * LANES..][..LANES].copy_from_slice(&*(even + odd).power());
            powers[half + 1 - (row + 1) * LANES..][..LANES].copy_from_slice(&*(even - odd).power().reverse());
            above = below;
        }
        powers[half / 2] = 4.0 * above.power()[0];
        // DC and Nyquist have no negative frequency to stand for.
        (powers[0], powers[half]) = (powers[0] / 4.0, powers[half] / 4.0);
    }
}

#[cfg(test)]
mod tests {
    use realfft::RealFftPlanner;

    use super::*;
    use crate::dsp::Window;
    use crate::dsp::test_signals::noise;

    #[test]
    fn every_length_gives_realffts_powers_on_any_processor() {
        for length in (9..=16).map(|power| 1 << power) {
            let (samples, weights) = (noise(length), Window::Hamming.coefficients(length));
            let mut tapered: Vec<f64> =
                samples.iter().zip(&weights).map(|(&x, weight)| f64::from(x) * weight).collect();
            let (mut bins, mut powers) =
                (vec![Complex64::ZERO; length / 2 + 1], vec![f32::NAN; length / 2 + 1]);
            RealFftPlanner::new().plan_fft_forward(length).process(&mut tapered, &mut bins).unwrap();
            (bins[0], bins[length / 2]) = (bins[0] / 2.0, bins[length / 2] / 2.0);
            VectorFft::new(&weights).powers(&samples, &mut Vec::new(), &mut powers);
            let greatest = bins.iter().map(|bin| bin.norm()).fold(0.0, f64::max);
            for (index, (bin, power)) in bins.iter().zip(powers).enumerate() {
                assert!(
                    (bin.norm() - f64::from(power).sqrt()).abs() < 1e-6 * greatest,
                    "bin {index} of {length}"
                );
            }
        }
    }
}

//! Means over bands of frequency, for values at ascending frequencies that need not be evenly spaced.
//!
//! A point stands for the hertz that are nearest to it, and counts for as many of them as lie in the band.

use std::ops::{Add, Mul};

/// What can be averaged: a power, or a complex cross power.
pub(crate) trait Value: Copy + Default + Add<Output = Self> + Mul<f64, Output = Self> {}

impl<T: Copy + Default + Add<Output = T> + Mul<f64, Output = T>> Value for T {}

/// Each of `values` replaced by the mean of a band around it that is `octaves` wide.
pub(crate) fn smooth<T: Value>(hz: &[f64], values: &[T], octaves: f64) -> Vec<T> {
    let reach = 10_f64.powf(0.15 * octaves);
    band_means(hz, values, hz.iter().map(|centre| [centre / reach, centre * reach]))
}

/// The mean of `values` in each of `bands`, whose edges never fall. A band ends where the points do.
pub(crate) fn band_means<T: Value>(
    hz: &[f64],
    values: &[T],
    bands: impl Iterator<Item = [f64; 2]>,
) -> Vec<T> {
    let Some(top) = hz.len().min(values.len()).checked_sub(1) else { return Vec::new() };
    // Point `index` reaches from `edge(index)` to `edge(index + 1)`.
    let edge = |index: usize| hz[index.saturating_sub(1)].midpoint(hz[index.min(top)]);
    let area = |index: usize| values[index] * (edge(index + 1) - edge(index));
    let (mut first, mut last, mut inner) = (0, 0, SlidingSum::default());
    let mean = |band: [f64; 2]| {
        let [from, to] = band.map(|end| end.max(hz[0]).min(hz[top]));
        while first < top && edge(first + 1) <= from {
            first += 1;
        }
        while last < top && edge(last + 1) <= to {
            last += 1;
        }
        if first >= last {
            return values[first];
        }
        let ends = values[first] * (edge(first + 1) - from) + values[last] * (to - edge(last));
        (ends + inner.of(first + 1, last, area)) * (1.0 / (to - from))
    };
    bands.map(mean).collect()
}

/// The sum of a range that moves up. It never subtracts, since a tone's rounding would drown the floor after it.
#[derive(Default)]
struct SlidingSum<T> {
    split: usize,
    /// The sums of the last 0, 1, 2… terms before `split`.
    before: Vec<T>,
    /// The sum from `split` up to `end`.
    after: T,
    end: usize,
}

impl<T: Value> SlidingSum<T> {
    fn of(&mut self, start: usize, end: usize, term: impl Fn(usize) -> T) -> T {
        if start > self.split {
            (self.split, self.end, self.after) = (end, end, T::default());
            self.before.clear();
            self.before.push(T::default());
            for index in (start..end).rev() {
                self.before.push(self.before[end - 1 - index] + term(index));
            }
        }
        self.after = (self.end..end).fold(self.after, |sum, index| sum + term(index));
        self.end = end;
        self.before[self.split - start] + self.after
    }
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;

    #[test]
    fn a_tone_is_spread_over_its_band_and_leaves_a_floor_250_db_down_alone() {
        let hz: Vec<f64> = (0..4000).map(f64::from).collect();
        let mut powers = vec![1e-25; hz.len()];
        powers[1000] = 1.0;
        for fraction in [1.0, 3.0, 48.0] {
            let (smoothed, reach) = (smooth(&hz, &powers, 1.0 / fraction), 10_f64.powf(0.15 / fraction));
            assert!((smoothed[1000] * 1000.0 * (reach - 1.0 / reach) - 1.0).abs() < 1e-9);
            let [low, high] = [999.5 / reach, 1000.5 * reach];
            for (hz, power) in hz.iter().zip(smoothed) {
                assert_eq!((power / 1e-25 - 1.0).abs() > 1e-9, (low..high).contains(hz), "{hz} Hz");
            }
        }
    }

    #[test]
    fn uneven_points_count_by_their_width() {
        // The mean of a straight line is its value in the middle of the band.
        let mut random = fastrand::Rng::with_seed(3);
        let hz: Vec<f64> =
            (0..3000).map(|step| 10.0 * 1.002_f64.powf(f64::from(step) + random.f64())).collect();
        let line: Vec<_> = hz.iter().map(|&hz| Complex64::new(hz, -hz)).collect();
        let middle = 10_f64.powf(0.15).midpoint(10_f64.powf(-0.15));
        for (found, own) in smooth(&hz, &line, 1.0).iter().zip(&line).skip(200).take(2600) {
            assert!((found / own - middle).norm() < 1e-4);
        }
        assert_eq!((smooth(&[5.0], &[2.0], 1.0), smooth::<f64>(&[], &[], 1.0)), (vec![2.0], vec![]));
    }
}

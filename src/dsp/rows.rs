//! Maps from a spectrum's bins to fewer rows: bands or pixels.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, dispatch};
use realfft::num_traits::Float;
use serde::{Deserialize, Serialize};

use super::FrequencyAxis;
use crate::units::{Hz, Power, SampleRate};

/// How several powers become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pool {
    /// The greatest, so that no tone or click is lost
    #[default]
    Max,
    /// The mean power
    Mean,
}

/// The frequencies of a transform's bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bins {
    pub(crate) rate: SampleRate,
    /// The transform's length, padding included.
    pub(crate) length: usize,
}

impl Bins {
    /// The distance between neighbouring bins.
    pub(crate) fn spacing(self) -> Hz {
        Hz(self.rate.hz() / self.length as f64)
    }

    /// Where `hz` lies, in bins, with Nyquist as the limit.
    fn position_from_hz(self, hz: Hz) -> f64 {
        (hz.0 / self.spacing().0).clamp(0.0, self.length as f64 / 2.0)
    }

    fn last(self) -> usize {
        self.length / 2
    }

    /// Each bin that the band between two frequencies touches, and its weight there.
    pub(crate) fn shares(self, from: Hz, to: Hz) -> impl Iterator<Item = (usize, f64)> {
        let (from, to) = (self.position_from_hz(from), self.position_from_hz(to));
        let bins = from.round() as usize..=(to.round() as usize).min(self.last());
        bins.map(move |bin| (bin, self.weight_in_band(bin, from, to)))
    }

    /// The weight of `bin` in the band between two positions. A bin reaches half a bin each way.
    fn weight_in_band(self, bin: usize, from: f64, to: f64) -> f64 {
        let overlap = (to.min(bin as f64 + 0.5) - from.max(bin as f64 - 0.5)).max(0.0);
        // DC and Nyquist are half as wide. Their bin power is their amplitude squared, and a
        // constant has twice the power of a sine of that amplitude.
        if bin == 0 || 2 * bin == self.length { 4.0 * overlap } else { overlap }
    }
}

/// How one row is made from bin powers. Ranges include both ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Row {
    /// A weighted sum. The bins between the ends take `weight`, and a lone bin takes `first_weight`.
    Sum { first: usize, last: usize, first_weight: f64, weight: f64, last_weight: f64 },
    /// The greatest power.
    Max { first: usize, last: usize },
    /// The level `fraction` of the way, in dB, from bin `below` to the next.
    Between { below: usize, fraction: f64 },
}

impl Row {
    /// The power between two frequencies. `noise_bins` is the window's noise bandwidth in these bins.
    fn band(bins: Bins, from: Hz, to: Hz, noise_bins: f64) -> Self {
        let (from, to) = (bins.position_from_hz(from), bins.position_from_hz(to));
        let [first, last] = [from, to].map(|edge| (edge.round() as usize).min(bins.last()));
        let [first_weight, last_weight] =
            [first, last].map(|bin| bins.weight_in_band(bin, from, to) / noise_bins);
        Self::Sum { first, last, first_weight, weight: 1.0 / noise_bins, last_weight }
    }

    /// The pixel between two positions: its bins pooled, or an interpolation when it holds none.
    fn pixel(bins: Bins, from: f64, to: f64, is_top: bool, pool: Pool) -> Self {
        let first = from.ceil() as usize;
        let end = if is_top { to.floor() as usize + 1 } else { to.ceil() as usize };
        if first >= end {
            let centre = (from + to) / 2.0;
            let below = (centre as usize).min(bins.last() - 1);
            return Self::Between { below, fraction: (centre - below as f64).min(1.0) };
        }
        let (last, weight) = (end - 1, 1.0 / (end - first) as f64);
        match pool {
            Pool::Max => Self::Max { first, last },
            Pool::Mean => Self::Sum { first, last, first_weight: weight, weight, last_weight: weight },
        }
    }

    /// This row's power, given every bin's.
    pub(crate) fn power<T: Float + Into<f64>>(self, powers: &[T]) -> f64 {
        match self {
            Self::Sum { first, last, first_weight, .. } if first == last => {
                first_weight * powers[first].into()
            }
            Self::Sum { first, last, first_weight, weight, last_weight } => {
                let inner = dispatch!(Level::new(), _ => sum(&powers[first + 1..last]));
                first_weight * powers[first].into() + weight * inner + last_weight * powers[last].into()
            }
            Self::Max { first, last } => fold(&powers[first..=last], |a, b| if b > a { b } else { a }).into(),
            Self::Between { below, fraction } => {
                let [low, high] = [below, below + 1].map(|bin| powers[bin].into().max(Power::SILENCE.0));
                low * (high / low).powf(fraction)
            }
        }
    }
}

/// Short sums are exact enough in `T`, and long ones are made of them.
#[inline(always)]
fn sum<T: Float + Into<f64>>(powers: &[T]) -> f64 {
    let mut total = 0.0;
    for part in powers.chunks(512) {
        total += fold(part, |a, b| a + b).into();
    }
    total
}

/// Folds powers from zero, in lanes that the compiler can turn into SIMD.
#[inline(always)]
fn fold<T: Float>(powers: &[T], join: impl Fn(T, T) -> T + Copy) -> T {
    let (blocks, rest) = powers.as_chunks::<16>();
    let rest = rest.iter().copied().fold(T::zero(), join);
    let Some((&first, blocks)) = blocks.split_first() else { return rest };
    let mut lanes = first;
    for block in blocks {
        lanes = std::array::from_fn(|lane| join(lanes[lane], block[lane]));
    }
    let quarters: [T; 4] =
        std::array::from_fn(|n| join(join(lanes[n], lanes[n + 8]), join(lanes[n + 4], lanes[n + 12])));
    quarters.into_iter().fold(rest, join)
}

/// Rows in ascending frequency.
#[derive(Debug)]
pub(crate) struct RowMap {
    id: u64,
    rows: Vec<Row>,
}

impl RowMap {
    pub(crate) fn new(rows: Vec<Row>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), rows }
    }

    /// One row for the band between each two neighbouring `edges`.
    ///
    /// `noise_bins` is the window's noise bandwidth in these bins. Dividing by it makes the bands
    /// from 0 Hz to Nyquist add up to the signal's power.
    pub(crate) fn bands(bins: Bins, edges: &[Hz], noise_bins: f64) -> Self {
        Self::new(edges.windows(2).map(|band| Row::band(bins, band[0], band[1], noise_bins)).collect())
    }

    /// One row for each of `bands`, which may overlap, with the mean power of its bins.
    pub(crate) fn means(bins: Bins, bands: impl IntoIterator<Item = [Hz; 2]>) -> Self {
        let row = |[from, to]: [Hz; 2]| {
            Row::band(bins, from, to, (bins.position_from_hz(to) - bins.position_from_hz(from)).max(1e-3))
        };
        Self::new(bands.into_iter().map(row).collect())
    }

    /// `height` pixels along `axis`. Every bin on the axis lies in exactly one.
    pub(crate) fn pixels(bins: Bins, axis: FrequencyAxis, height: usize, pool: Pool) -> Self {
        let edge = |row: usize| match row {
            0 => bins.position_from_hz(axis.low),
            _ if row == height => bins.position_from_hz(axis.high),
            _ => bins.position_from_hz(axis.hz_from_position(row as f64 / height as f64)),
        };
        let pixel = |row| Row::pixel(bins, edge(row), edge(row + 1), row + 1 == height, pool);
        Self::new((0..height).map(pixel).collect())
    }

    /// A number that no other map has, by which a device keeps its copy.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::Scale;

    const BINS: Bins = Bins { rate: SampleRate(16), length: 16 };

    fn powers(map: &RowMap, bins: &[f64]) -> Vec<f64> {
        map.rows().iter().map(|row| row.power(bins)).collect()
    }

    #[test]
    fn a_bin_on_an_edge_is_shared_in_proportion() {
        let map = RowMap::bands(BINS, &[0.0, 2.25, 2.375, 8.0].map(Hz), 1.0);
        assert_eq!(powers(&map, &[0.0, 0.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]), [6.0, 1.0, 1.0]);
    }

    #[test]
    fn dc_and_nyquist_have_twice_the_power_of_a_sine() {
        let map = RowMap::bands(BINS, &[0.0, 0.25, 4.0, 8.0, 9.0].map(Hz), 1.0);
        assert_eq!(powers(&map, &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0]), [1.0, 1.0, 6.0, 0.0]);
    }

    #[test]
    fn every_bin_shows_at_its_full_level_in_some_pixel() {
        let bins = Bins { rate: SampleRate(48_000), length: 1024 };
        for scale in [Scale::Log, Scale::Linear, Scale::Mel, Scale::Erb] {
            let axis = FrequencyAxis { scale, low: Hz(20.0), high: Hz(24_000.0) };
            let map = RowMap::pixels(bins, axis, 300, Pool::Max);
            for bin in 1..=512 {
                let mut spectrum = vec![0.0; 513];
                spectrum[bin] = 1.0;
                let full = powers(&map, &spectrum).into_iter().filter(|&power| power == 1.0).count();
                assert_eq!(full, 1, "{scale:?}, bin {bin}");
            }
        }
    }

    #[test]
    fn a_pixel_finer_than_a_bin_interpolates_in_decibels() {
        let row = Row::Between { below: 0, fraction: 0.25 };
        assert!((row.power(&[1.0, 1e-4]) - 0.1).abs() < 1e-12);
    }
}

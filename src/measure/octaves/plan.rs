//! Which window lengths measure which frequencies, and what each of their bins adds to a band.

use std::iter;

use super::Band;
use super::settings::OctavesRecipe;
use crate::dsp::{Row, RowMap, Window};
use crate::settings::{FftSize, Transform};
use crate::units::{Hz, SampleRate};

/// The fewest bins in a band that keep its top flat enough for class 1.
const BINS_PER_BAND: f64 = 5.0;
/// Below this bin, a Hann window's sidelobes would bring in more bass than class 1 allows.
const LOWEST_BIN: f64 = 16.0;
/// A shorter window takes over gradually, across this many of its bins. At a sharp border, two windows would
/// spread a tone differently, and its parts would not add up.
const HANDOVER_BINS: f64 = 12.0;
/// The shortest window lasts no longer than this, in seconds.
const SHORTEST: f64 = 0.1;

/// One window length's part of the bands.
pub(super) struct TierLayout {
    pub(super) transform: Transform,
    pub(super) rows: RowMap,
    /// The index of the band that each row adds to.
    pub(super) band_of_row: Vec<usize>,
}

/// The plans that `bands` need, from the shortest window up. Lengths are powers of 4, since a device builds a
/// program for each.
pub(super) fn plans(recipe: &OctavesRecipe, bands: &[Band], rate: SampleRate) -> Vec<TierLayout> {
    let Some(lowest) = bands.first() else { return Vec::new() };
    let first_bin = (BINS_PER_BAND / (lowest.to.0 / lowest.from.0 - 1.0)).max(LOWEST_BIN);
    let bin = |hz: Hz, size: usize| hz.0 * size as f64 / rate.hz();
    let is_longest = |size: usize| size == FftSize::MAX || bin(lowest.from, size) >= first_bin;
    let shortest = 4_usize.pow(((SHORTEST * rate.hz()) as usize).max(FftSize::MIN).ilog(4));
    // How much of the power at `hz` is measured with windows no longer than `size`.
    let taken = |hz: Hz, size: usize| match ((bin(hz, size) - first_bin) / HANDOVER_BINS).clamp(0.0, 1.0) {
        _ if size < shortest => 0.0,
        _ if is_longest(size) => 1.0,
        way => way * way * (3.0 - 2.0 * way),
    };
    let sizes = iter::successors(Some(shortest), |&size| (!is_longest(size)).then_some(4 * size));
    let plans = sizes
        .map(|size| TierLayout::new(recipe, bands, rate, size, |hz| taken(hz, size) - taken(hz, size / 4)));
    plans.filter(|plan| !plan.band_of_row.is_empty()).collect()
}

impl TierLayout {
    /// `part` says how much of each frequency's power this window length measures.
    fn new(
        recipe: &OctavesRecipe,
        bands: &[Band],
        rate: SampleRate,
        size: usize,
        part: impl Fn(Hz) -> f64,
    ) -> Self {
        let transform = Transform { precision: recipe.precision, ..Transform::plain(size, Window::Hann) };
        // A Hann window's noise bandwidth is the same number of bins at every length.
        let (bins, noise_bins) = (transform.bins(rate), Window::Hann.noise_bandwidth(FftSize::MIN));
        let weigh = |(bin, share): (usize, f64)| {
            let hz = Hz(bin as f64 * bins.spacing().0);
            let gain = || recipe.weighting.gain(hz) * recipe.calibration.gain(hz);
            Some(share * part(hz))
                .filter(|&share| share > 0.0)
                .map(|share| (bin, share * gain() / noise_bins))
        };
        let (mut rows, mut band_of_row) = (Vec::new(), Vec::new());
        for (index, band) in bands.iter().enumerate() {
            let weights: Vec<_> = bins.shares(band.from, band.to).filter_map(weigh).collect();
            for run in weights.chunk_by(|below, above| below.1 == above.1 && below.0 + 1 == above.0) {
                let (first, weight) = run[0];
                let last = first + run.len() - 1;
                rows.push(Row::Sum { first, last, first_weight: weight, weight, last_weight: weight });
                band_of_row.push(index);
            }
        }
        Self { transform, rows: RowMap::new(rows), band_of_row }
    }
}

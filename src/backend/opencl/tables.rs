//! The tables that the kernels read. All are computed in `f64`, and rounded once.

use std::f64::consts::TAU;

use num_complex::Complex64;
use ocl::core::Mem;

use super::driver::Context;
use super::team::Team;
use crate::backend::error::Result;
use crate::dsp::{Cells, Row, RowMap};
use crate::settings::{Precision, Transform};

pub(super) const ROW_SUM: usize = 0;
pub(super) const ROW_MAX: usize = 1;
pub(super) const ROW_BETWEEN: usize = 2;

/// A copy of `values` on the device.
pub(super) fn upload(context: &Context, values: &[f64], precision: Precision) -> Result<Mem> {
    match precision {
        Precision::F32 => context.table(&values.iter().map(|&value| value as f32).collect::<Vec<_>>()),
        Precision::F64 => context.table(values),
    }
}

/// The window function, or the three that reassignment takes. Each has zeros up to the transform's length, and
/// one more to complete a last pair.
pub(super) fn tapers(
    Transform { size, length, window, .. }: Transform,
    is_reassigned: bool,
) -> Vec<Vec<f64>> {
    let mut tapers = if is_reassigned {
        Cells::tapers(window, size, length).into()
    } else {
        vec![window.coefficients(size)]
    };
    tapers.iter_mut().for_each(|taper| taper.resize(length + 1, 0.0));
    tapers
}

/// What `twiddle` in `kernels/fft.cl` reads, and then `spins`, which are given in turns.
fn twiddles(team: &Team, spins: impl Iterator<Item = f64>) -> Vec<f64> {
    let (mut turns, mut span) = (vec![0.0], 1);
    for radix in &team.radices {
        let joined = span * radix;
        turns.extend((span..joined).map(|at| ((at / span) * (at % span)) as f64 / joined as f64));
        span = joined;
    }
    turns
        .into_iter()
        .chain(spins)
        .map(|turn| Complex64::cis(-TAU * turn))
        .flat_map(|z| [z.re, z.im])
        .collect()
}

/// For `kernels/whole.cl`.
pub(super) fn whole_twiddles(team: &Team, length: usize) -> Vec<f64> {
    twiddles(team, (0..=length / 4).map(|bin| 0.25 + bin as f64 / length as f64))
}

/// For `kernels/split_down.cl`.
pub(super) fn down_twiddles(team: &Team) -> Vec<f64> {
    twiddles(team, std::iter::empty())
}

/// For `kernels/split_along.cl`.
pub(super) fn along_twiddles(team: &Team, length: usize) -> Vec<f64> {
    let (lines, butterflies) = (length / team.size / 2 + 1, team.size / team.radices[0]);
    let strips = (0..butterflies).chain((0..team.size).step_by(butterflies));
    twiddles(team, strips.flat_map(|strip| (0..lines).map(move |line| (line * strip) as f64 / length as f64)))
}

/// The map as an array of `Row` in `kernels/rows.cl`.
///
/// # Panics
///
/// If the map was made for a transform with more than `bin_count` bins.
pub(super) fn rows(map: &RowMap, bin_count: usize) -> Vec<f64> {
    let fields = |row: &Row| {
        let (kind, first, last, weights) = match *row {
            Row::Sum { first, last, first_weight, weight, last_weight } => {
                (ROW_SUM, first, last, [first_weight, weight, last_weight])
            }
            Row::Max { first, last } => (ROW_MAX, first, last, [0.0; 3]),
            Row::Between { below, fraction } => (ROW_BETWEEN, below, below + 1, [0.0, fraction, 0.0]),
        };
        assert!(first <= last && last < bin_count, "{row:?} lies outside {bin_count} bins");
        [kind, first, last].map(|number| number as f64).into_iter().chain(weights)
    };
    map.rows().iter().flat_map(fields).collect()
}

/// The bins of the map's widest row.
pub(super) fn widest_row(map: &RowMap) -> usize {
    let width = |row: &Row| match *row {
        Row::Sum { first, last, .. } | Row::Max { first, last } => last + 1 - first,
        Row::Between { .. } => 2,
    };
    map.rows().iter().map(width).max().unwrap_or(0)
}

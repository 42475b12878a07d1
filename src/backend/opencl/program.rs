//! The kernels, built for one shape, and the tables that they read.

use ocl::core::{self, Kernel, Mem};

use super::Result;
use super::driver::Context;
use super::shape::Shape;
use crate::dsp::{Row, RowMap};
use crate::settings::Transform;

const FILES: &[&str] = &["common.cl", "butterflies.cl", "fft.cl", "spectrum.cl", "rows.cl", "stft.cl"];

const ROW_SUM: u32 = 0;
const ROW_MAX: u32 = 1;
const ROW_BETWEEN: u32 = 2;

/// The kernels of `kernels/stft.cl`.
pub(super) struct Program {
    pub(super) shape: Shape,
    pub(super) twiddles: Mem,
    pub(super) window_bins: Kernel,
    pub(super) pool_windows: Kernel,
    pub(super) merge_slices: Kernel,
    pub(super) finish_columns: Kernel,
}

impl Program {
    /// Runs the driver's compiler, which may take seconds.
    pub(super) fn build(context: &Context, shape: Shape) -> Result<Self> {
        let rows = format!("-D ROW_SUM={ROW_SUM} -D ROW_MAX={ROW_MAX} -D ROW_BETWEEN={ROW_BETWEEN}");
        // Some drivers print their warnings to the user's terminal, so -w turns them off.
        let program = context.build(FILES, &format!("-cl-std=CL1.2 -w {rows} {}", shape.options()))?;
        Ok(Self {
            shape,
            twiddles: context.table(&shape.twiddles())?,
            window_bins: core::create_kernel(&program, "window_bins")?,
            pool_windows: core::create_kernel(&program, "pool_windows")?,
            merge_slices: core::create_kernel(&program, "merge_slices")?,
            finish_columns: core::create_kernel(&program, "finish_columns")?,
        })
    }
}

/// The window function, with zeros up to the transform's length.
pub(super) fn taper_table(transform: Transform) -> Vec<f32> {
    let coefficients = transform.window.coefficients(transform.size).into_iter().map(|value| value as f32);
    coefficients.chain(std::iter::repeat(0.0)).take(transform.length).collect()
}

/// The map as an array of `Row` in `kernels/rows.cl`.
///
/// # Panics
///
/// If the map was made for a transform with more than `bin_count` bins.
pub(super) fn row_table(map: &RowMap, bin_count: usize) -> Vec<u32> {
    let words = |row: &Row| {
        let (kind, first, last, weights) = match *row {
            Row::Sum { first, last, first_weight, weight, last_weight } => {
                (ROW_SUM, first, last, [first_weight, weight, last_weight])
            }
            Row::Max { first, last } => (ROW_MAX, first, last, [0.0; 3]),
            Row::Between { below, fraction } => (ROW_BETWEEN, below, below + 1, [0.0, fraction, 0.0]),
        };
        assert!(first <= last && last < bin_count, "{row:?} lies outside {bin_count} bins");
        [kind, first as u32, last as u32].into_iter().chain(weights.map(|weight| (weight as f32).to_bits()))
    };
    map.rows().iter().flat_map(words).collect()
}

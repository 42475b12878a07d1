//! The launches that make reassigned columns: three transforms of each window, then `kernels/reassign.cl`.

use std::iter;

use ocl::core::{ArgVal, Mem};

use super::kernels::{Kernels, Resident};
use super::program::Reassigning;
use super::units::RUN;
use crate::backend::Job;
use crate::backend::error::Result;
use crate::dsp::Cells;

/// The launches for one round of a job that has cells.
pub(super) struct Reassignment<'a> {
    /// Its windows are the ones whose cells are wanted.
    pub(super) kernels: Kernels<'a>,
    pub(super) own: &'a Reassigning,
    pub(super) job: &'a Job<'a>,
    pub(super) cells: Cells,
    /// For X, Xd and Xt.
    pub(super) tapers: &'a [Mem],
    /// It has room for three spectra of each of `windows_at_once`, as the kernels' `halfway` has for one.
    pub(super) spectra: &'a Mem,
    pub(super) windows_at_once: usize,
    /// It has room for every wanted cell.
    pub(super) sums: &'a Mem,
}

impl Reassignment<'_> {
    /// Pools each `group` of cells into a column of `merged`, with what that holds if `resume`.
    pub(super) fn make_columns(&self, group: usize, merged: &Mem, resume: bool) -> Result<()> {
        let (wanted, height, reach) =
            (self.kernels.windows, self.cells.height as u32, self.job.reach() as i64);
        let values = wanted.count * height;
        let arguments = [ArgVal::mem(self.sums), ArgVal::scalar(&values)];
        self.kernels.launch(&self.own.clear_cells, arguments.into_iter(), values as usize)?;

        let end = i64::from(wanted.count) + reach;
        for first in (-reach..end).step_by(self.windows_at_once) {
            let (start, count) =
                (wanted.start + first * wanted.hop, (end - first).min(self.windows_at_once as i64));
            self.place(
                &Resident { valid: wanted.valid.clone(), start, count: count as u32, ..*wanted },
                first,
            )?;
        }

        let numbers = [height, wanted.count, group as u32, self.kernels.summing, u32::from(resume)];
        let arguments =
            [self.sums, merged].map(ArgVal::mem).into_iter().chain(numbers.iter().map(ArgVal::scalar));
        let items = (wanted.count as usize).div_ceil(group) * self.cells.height;
        self.kernels.launch(&self.own.pool_cells, arguments, items)
    }

    /// Adds the powers of `windows`, of which the first is centred on `first_cell`.
    fn place(&self, windows: &Resident<'_>, first_cell: i64) -> Result<()> {
        let Cells { height, first_bin, bin_count, origin, bend, scale, weight, agreement } = self.cells;
        let bins = [first_bin as u32, bin_count as u32];
        for (index, taper) in (0..).zip(self.tapers) {
            let start = index * u64::from(windows.count) * bin_count as u64;
            let rest =
                bins.iter().map(ArgVal::scalar).chain([ArgVal::mem(self.spectra), ArgVal::scalar(&start)]);
            let kernels = Kernels { windows, taper, ..self.kernels };
            kernels.transform(&self.own.complex_windows, windows.count as usize, rest)?;
        }

        let (transform, hop) = (self.job.transform, self.job.windows.hop.0 as f32);
        let counts = [windows.count, bins[0], bins[1], self.kernels.windows.count];
        let places = [first_cell as i32, self.job.reach() as i32, height as i32, origin.0];
        let axis = [origin.1, bend, scale, transform.length as f32 / 2.0, weight, agreement];
        let time = [transform.size as f32 / hop, Cells::FRAME_NUDGE / hop];
        let arguments = iter::empty()
            .chain([self.spectra, self.sums].map(ArgVal::mem))
            .chain(counts.iter().map(ArgVal::scalar))
            .chain(places.iter().map(ArgVal::scalar))
            .chain(axis.iter().chain(&time).map(ArgVal::scalar));
        self.kernels.launch(&self.own.place_bins, arguments, windows.count as usize * bin_count.div_ceil(RUN))
    }
}

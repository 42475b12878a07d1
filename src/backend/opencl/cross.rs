//! The launches that make cross powers: a transform of each signal, then `kernels/cross.cl`.

use ocl::core::{ArgVal, Mem};

use super::kernels::{Columns, Kernels, Resident};
use super::program::Crossing;
use crate::backend::error::Result;

/// The launches for one round of a job that has a partner.
pub(super) struct CrossPowers<'a> {
    /// The second half of its windows' samples is the partner's.
    pub(super) kernels: Kernels<'a>,
    pub(super) own: &'a Crossing,
    /// It has room for two spectra of each window.
    pub(super) spectra: &'a Mem,
    /// It has room for the round's columns.
    pub(super) sums: &'a Mem,
}

impl CrossPowers<'_> {
    /// Sums each `group` of windows, with the earlier ones if `resume`. Writes `columns` if these are their last.
    pub(super) fn make_columns(
        &self,
        group: usize,
        resume: bool,
        is_last: bool,
        columns: &Columns<'_>,
    ) -> Result<()> {
        let (signal, length) = (self.kernels.windows, self.kernels.program.shape.length as u32);
        let partner =
            Resident { start: signal.start + signal.valid.end / 2, valid: signal.valid.clone(), ..*signal };
        let bins = [0, length / 2 + 1];
        for (index, windows) in (0..).zip([signal, &partner]) {
            let start = index * u64::from(signal.count) * u64::from(bins[1]);
            let rest =
                bins.iter().map(ArgVal::scalar).chain([ArgVal::mem(self.spectra), ArgVal::scalar(&start)]);
            Kernels { windows, ..self.kernels }.transform(
                &self.own.complex_windows,
                signal.count as usize,
                rest,
            )?;
        }

        let numbers = [length, signal.count, group as u32, u32::from(resume), u32::from(is_last)];
        let buffers = [self.spectra, self.sums].map(ArgVal::mem).into_iter();
        let arguments = buffers.chain(numbers.iter().map(ArgVal::scalar)).chain(columns.arguments());
        self.kernels.launch(&self.own.sum_cross_powers, arguments, columns.count as usize * bins[1] as usize)
    }
}

//! One method for each kernel, which mirrors its arguments.

use std::ops::Range;

use ocl::core::{ArgVal, Mem};

use super::driver::Queue;
use super::program::{Kernel, Pooling, Program};
use crate::backend::error::Result;

/// One work-item merges this many slices in turn. More are merged in several launches.
const MERGED_AT_ONCE: u32 = 64;

/// `COLUMN_ARGUMENTS` in `kernels/rows.cl`.
pub(super) struct Columns<'a> {
    pub(super) count: u32,
    pub(super) divisor: u32,
    pub(super) last_divisor: u32,
    pub(super) rows: Option<&'a Mem>,
    pub(super) row_count: u32,
    pub(super) lanes: u32,
    pub(super) decibels: u32,
    pub(super) out: &'a Mem,
    pub(super) out_start: u64,
}

impl<'a> Columns<'a> {
    /// Pooled bin powers, as they are.
    pub(super) fn raw(count: usize, out: &'a Mem) -> Self {
        let count = count as u32;
        Self {
            count,
            divisor: 1,
            last_divisor: 1,
            rows: None,
            row_count: 0,
            lanes: 1,
            decibels: 0,
            out,
            out_start: 0,
        }
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = ArgVal<'_>> {
        let counts = [&self.count, &self.divisor, &self.last_divisor].map(ArgVal::scalar);
        let rows = self.rows.map_or(ArgVal::mem_null(), ArgVal::mem);
        let form = [&self.row_count, &self.lanes, &self.decibels].map(ArgVal::scalar);
        counts
            .into_iter()
            .chain([rows])
            .chain(form)
            .chain([ArgVal::mem(self.out), ArgVal::scalar(&self.out_start)])
    }
}

/// The launches for some windows.
#[derive(Clone, Copy)]
pub(super) struct Kernels<'a> {
    pub(super) queue: &'a Queue,
    pub(super) program: &'a Program,
    pub(super) windows: &'a Resident<'a>,
    pub(super) taper: &'a Mem,
    pub(super) halfway: &'a Mem,
    pub(super) size: i32,
    /// The powers that each window gives.
    pub(super) pooled_height: u32,
    pub(super) summing: u32,
}

impl Kernels<'_> {
    /// Transforms the windows, and pools each of the `slices` of each `group` into one of `columns`.
    pub(super) fn make_columns(
        &self,
        own: &Pooling,
        group: usize,
        slices: usize,
        columns: &Columns<'_>,
    ) -> Result<()> {
        if group == 1 {
            return self.transform(&own.single_windows, columns.count as usize, columns.arguments());
        }
        let pooling = [group as u32, slices as u32, self.summing];
        let arguments = pooling.iter().map(ArgVal::scalar).chain(columns.arguments());
        self.transform(&own.pool_windows, columns.count as usize, arguments)
    }

    /// Launches the teams of `count` windows on a kernel that takes `WINDOW_ARGUMENTS` and then `rest`.
    pub(super) fn transform<'a>(
        &'a self,
        kernel: &Kernel,
        count: usize,
        rest: impl Iterator<Item = ArgVal<'a>>,
    ) -> Result<()> {
        let Program { plan, down, twiddles, .. } = self.program;
        if let Some(down) = down {
            let items = self.windows.count as usize * down.items_per_window;
            self.launch(&down.kernel, self.window_arguments(&down.twiddles), items)?;
        }
        let items = count * plan.teams_per_window() * plan.last_team().members;
        self.launch(kernel, self.window_arguments(twiddles).chain(rest), items)
    }

    /// Pools each column's slices into `merged`, with what that holds if `resume`. Overwrites `sliced`.
    pub(super) fn merge_slices(
        &self,
        own: &Pooling,
        sliced: &Mem,
        slices: usize,
        columns: usize,
        merged: &Mem,
        resume: bool,
    ) -> Result<()> {
        let (bins, slices, columns) = (self.pooled_height, slices as u32, columns as u32);
        let merge = |into, room, count, parts, resume: bool| {
            let numbers = [bins, columns, slices, room, count, parts, self.summing, u32::from(resume)];
            let arguments =
                [sliced, into].map(ArgVal::mem).into_iter().chain(numbers.iter().map(ArgVal::scalar));
            self.launch(&own.merge_slices, arguments, (columns * parts * bins) as usize)
        };
        let mut count = slices;
        while count > MERGED_AT_ONCE {
            let parts = count.div_ceil(MERGED_AT_ONCE);
            merge(sliced, slices, count, parts, false)?;
            count = parts;
        }
        merge(merged, 1, count, 1, resume)
    }

    pub(super) fn finish_columns(&self, merged: &Mem, columns: &Columns<'_>) -> Result<()> {
        let bins = self.pooled_height;
        let height = if columns.rows.is_some() { columns.row_count } else { bins };
        let arguments = [ArgVal::mem(merged), ArgVal::scalar(&bins)].into_iter().chain(columns.arguments());
        let items = columns.count as usize * height as usize * columns.lanes as usize;
        self.launch(&self.program.finish_columns, arguments, items)
    }

    /// `WINDOW_ARGUMENTS` in `kernels/windows.cl`.
    fn window_arguments<'a>(&'a self, twiddles: &'a Mem) -> impl Iterator<Item = ArgVal<'a>> {
        let Resident { samples, valid, start, hop, count, .. } = self.windows;
        let positions = [start, hop, &valid.start, &valid.end].map(ArgVal::scalar);
        let counts = [ArgVal::scalar(&self.size), ArgVal::scalar(count)];
        let tables = [self.taper, twiddles, self.halfway].map(ArgVal::mem);
        [ArgVal::mem(samples)].into_iter().chain(positions).chain(counts).chain(tables)
    }

    pub(super) fn launch<'a>(
        &self,
        kernel: &Kernel,
        arguments: impl Iterator<Item = ArgVal<'a>>,
        items: usize,
    ) -> Result<()> {
        // SAFETY: the callers mirror the kernels' signatures, `Launcher` has reserved every buffer
        // that they write, and `tables::rows` has checked every row. Oclgrind tests all three.
        unsafe { self.queue.launch(&kernel.handle, arguments, items, kernel.work_group_size) }
    }
}

/// Windows over samples that are on the device. Positions are indices into `samples`.
pub(super) struct Resident<'a> {
    pub(super) samples: &'a Mem,
    /// The samples that may be read, which `samples` must hold. All others count as zeros.
    pub(super) valid: Range<i64>,
    pub(super) start: i64,
    pub(super) hop: i64,
    pub(super) count: u32,
    /// How many of the job's windows came before these. It is 0 unless the job is a single column.
    pub(super) done: usize,
}

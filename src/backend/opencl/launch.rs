//! The kernel launches that turn samples on the device into values on the device.

use std::ops::Range;

use ocl::core::{ArgVal, Kernel, Mem};

use super::driver::{Buffer, Context, Queue};
use super::program::{Program, row_table, taper_table};
use super::{Limits, Result};
use crate::backend::recent::Recent;
use crate::backend::{Job, Unit};
use crate::dsp::Pool;
use crate::settings::Transform;

/// Columns are sliced until each compute unit has this many work-groups, so that all end together.
const WORK_GROUPS_PER_UNIT: usize = 32;
/// The fewest windows that are worth a slice's trip through device memory.
const MIN_SLICE_LENGTH: usize = 8;
/// One work-item merges a bin's slices in turn, so they must be few.
const MAX_SLICES: usize = 1024;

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

/// A queue, with the tables and buffers that its jobs reuse.
pub(super) struct Launcher {
    pub(super) context: Context,
    pub(super) queue: Queue,
    pub(super) limits: Limits,
    tapers: Recent<Transform, Mem, 8>,
    /// By the map's id and the transform's bin count.
    row_maps: Recent<(u64, usize), Mem, 32>,
    sliced: Buffer,
    merged: Buffer,
}

impl Launcher {
    pub(super) fn new(context: &Context, limits: Limits) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            queue: context.queue()?,
            limits,
            tapers: Recent::default(),
            row_maps: Recent::default(),
            sliced: context.buffer(1)?,
            merged: context.buffer(1)?,
        })
    }

    /// Queues the work on `windows`, which stand in for the job's signal. The job's last windows put its
    /// result in `values`, in the job's precision.
    pub(super) fn enqueue(
        &mut self,
        program: &Program,
        job: &Job<'_>,
        windows: &Resident<'_>,
        values: &mut Buffer,
    ) -> Result<()> {
        let (column_count, bin_count) = (job.column_count(), job.transform.bin_count());
        let is_whole = windows.count as usize == job.windows.count;
        let group = job.group.min(windows.count as usize);
        let slices = self.slices_per_column(program, job, group);
        let is_direct = is_whole && slices == 1;

        let Self { context, queue, tapers, row_maps, sliced, merged, .. } = self;
        let precision = job.transform.precision;
        values.reserve(context, column_count * job.height(), precision)?;
        if !is_direct {
            sliced.reserve(context, column_count * slices * bin_count, precision)?;
            merged.reserve(context, column_count * bin_count, precision)?;
        }
        let taper = tapers.get_or_make(job.transform, || context.table(&taper_table(job.transform)))?;
        let rows = job.rows.map(|map| {
            row_maps.get_or_make((map.id(), bin_count), || context.table(&row_table(map, bin_count)))
        });
        let columns = Columns::of(job, rows.transpose()?, values);
        let launches = Launches { queue, program, windows, taper, size: job.transform.size as i32 };
        let summing = u32::from(job.pool == Pool::Mean);

        if is_direct && group == 1 && job.rows.is_none() {
            return launches.window_bins(&columns);
        }
        if is_direct {
            return launches.pool_windows(group as u32, 1, summing, &columns);
        }
        launches.pool_windows(
            group as u32,
            slices as u32,
            summing,
            &Columns::raw(column_count * slices, sliced),
        )?;
        launches.merge_slices(sliced, slices as u32, summing, columns.count, merged)?;
        if windows.done + windows.count as usize == job.windows.count {
            launches.finish_columns(merged, &columns)?;
        }
        Ok(())
    }

    /// How many teams should share each column's `group` of windows, to keep the device busy.
    fn slices_per_column(&self, program: &Program, job: &Job<'_>, group: usize) -> usize {
        let teams = self.limits.compute_units * WORK_GROUPS_PER_UNIT * program.shape.teams;
        let room = self.limits.buffer_values() / (job.column_count() * job.transform.bin_count());
        teams.div_ceil(job.column_count()).min(group / MIN_SLICE_LENGTH).min(room).clamp(1, MAX_SLICES)
    }
}

/// `COLUMN_ARGUMENTS` in `kernels/stft.cl`.
struct Columns<'a> {
    count: u32,
    share: f32,
    last_share: f32,
    rows: Option<&'a Mem>,
    row_count: u32,
    decibels: u32,
    out: &'a Buffer,
}

impl<'a> Columns<'a> {
    /// Pooled bin powers, as they are.
    fn raw(count: usize, out: &'a Buffer) -> Self {
        Self { count: count as u32, share: 1.0, last_share: 1.0, rows: None, row_count: 0, decibels: 0, out }
    }

    /// The job's result.
    fn of(job: &Job<'_>, rows: Option<&'a Mem>, out: &'a Buffer) -> Self {
        let share = |windows: usize| if job.pool == Pool::Mean { 1.0 / windows as f32 } else { 1.0 };
        Self {
            share: share(job.group),
            last_share: share(job.windows.count - (job.column_count() - 1) * job.group),
            rows,
            row_count: rows.map_or(0, |_| job.height() as u32),
            decibels: u32::from(job.unit == Unit::Decibels),
            ..Self::raw(job.column_count(), out)
        }
    }

    fn arguments(&self) -> [ArgVal<'_>; 7] {
        [
            ArgVal::scalar(&self.count),
            ArgVal::scalar(&self.share),
            ArgVal::scalar(&self.last_share),
            self.rows.map_or(ArgVal::mem_null(), ArgVal::mem),
            ArgVal::scalar(&self.row_count),
            ArgVal::scalar(&self.decibels),
            ArgVal::mem(&self.out.memory),
        ]
    }
}

/// One method for each kernel in `kernels/stft.cl`.
struct Launches<'a> {
    queue: &'a Queue,
    program: &'a Program,
    windows: &'a Resident<'a>,
    taper: &'a Mem,
    size: i32,
}

impl Launches<'_> {
    fn window_bins(&self, columns: &Columns<'_>) -> Result<()> {
        let rest = [ArgVal::scalar(&columns.decibels), ArgVal::mem(&columns.out.memory)];
        self.launch(&self.program.window_bins, self.window_arguments().chain(rest), self.items_for(columns))
    }

    fn pool_windows(&self, group: u32, slices: u32, summing: u32, columns: &Columns<'_>) -> Result<()> {
        let pooling = [&group, &slices, &summing].map(ArgVal::scalar);
        let arguments = self.window_arguments().chain(pooling).chain(columns.arguments());
        self.launch(&self.program.pool_windows, arguments, self.items_for(columns))
    }

    fn merge_slices(
        &self,
        sliced: &Buffer,
        slices: u32,
        summing: u32,
        columns: u32,
        merged: &Buffer,
    ) -> Result<()> {
        let resume = u32::from(self.windows.done > 0);
        let numbers = [&slices, &summing, &resume, &columns].map(ArgVal::scalar);
        let arguments =
            [ArgVal::mem(&sliced.memory)].into_iter().chain(numbers).chain([ArgVal::mem(&merged.memory)]);
        self.launch(
            &self.program.merge_slices,
            arguments,
            columns as usize * (self.program.shape.length / 2 + 1),
        )
    }

    fn finish_columns(&self, merged: &Buffer, columns: &Columns<'_>) -> Result<()> {
        let arguments = [ArgVal::mem(&merged.memory)].into_iter().chain(columns.arguments());
        self.launch(&self.program.finish_columns, arguments, self.items_for(columns))
    }

    /// `WINDOW_ARGUMENTS` in `kernels/stft.cl`.
    fn window_arguments(&self) -> impl Iterator<Item = ArgVal<'_>> {
        let Resident { samples, valid, start, hop, count, .. } = self.windows;
        let positions = [start, hop, &valid.start, &valid.end].map(ArgVal::scalar);
        let counts = [ArgVal::scalar(&self.size), ArgVal::scalar(count)];
        let tables = [self.taper, &self.program.twiddles].map(ArgVal::mem);
        [ArgVal::mem(samples)].into_iter().chain(positions).chain(counts).chain(tables)
    }

    /// A team of work-items for each column.
    fn items_for(&self, columns: &Columns<'_>) -> usize {
        columns.count as usize * self.program.shape.team_size()
    }

    fn launch<'a>(
        &self,
        kernel: &Kernel,
        arguments: impl Iterator<Item = ArgVal<'a>>,
        items: usize,
    ) -> Result<()> {
        // SAFETY: the methods above mirror the kernels' signatures, `Launcher::enqueue` has reserved every
        // buffer that they write, and `row_table` has checked every row. Oclgrind tests all three.
        unsafe { self.queue.launch(kernel, arguments, items, self.program.shape.work_group_size()) }
    }
}

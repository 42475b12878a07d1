//! Cuts the work on samples that are on the device into rounds of launches, and picks each one's route.
//!
//! | Round | Launches |
//! |---|---|
//! | Many columns | `make_columns` writes the result |
//! | Rows of long windows | `make_columns`, `finish_columns` |
//! | Few columns, or part of one | `make_columns` in slices, `merge_slices`, `finish_columns` |
//! | Reassigned | those of [`Reassignment`], `finish_columns` |
//! | With a partner | those of [`CrossPowers`] |

use ocl::core::Mem;

use super::cross::CrossPowers;
use super::driver::{Buffer, Context, Queue, value_bytes};
use super::kernels::{Columns, Kernels, Resident};
use super::program::{Method, Program};
use super::reassign::Reassignment;
use super::{Limits, tables};
use crate::backend::error::Result;
use crate::backend::recent::Recent;
use crate::backend::{Job, Product, Unit};
use crate::dsp::Pool;
use crate::settings::{Precision, Transform};

/// Columns are sliced until each compute unit has this many work-groups, so that all end together.
const WORK_GROUPS_PER_UNIT: usize = 8;
/// The fewest windows that are worth a slice's trip through device memory.
const MIN_SLICE_LENGTH: usize = 8;
/// The most that each of the launcher's four buffers holds.
const SCRATCH_BYTES: usize = 512 << 20;
/// The complex bins that reassignment has in device memory at once.
const SPECTRA_BINS: usize = 1 << 24;
/// How much slower double precision is on most GPUs that drive a display.
const DOUBLE_SLOWDOWN: usize = 16;
/// The fewest bins of the widest row that are worth a work-item of their own.
const MIN_LANE_BINS: usize = 32;

/// A row map on the device.
struct Rows {
    table: Mem,
    widest: usize,
}

/// A queue, with the tables and buffers that its jobs reuse.
pub(super) struct Launcher {
    pub(super) context: Context,
    pub(super) queue: Queue,
    pub(super) limits: Limits,
    /// By the transform, and whether it is reassigned.
    tapers: Recent<(Transform, bool), Vec<Mem>, 24>,
    /// By the map's id, and the transform's bin count and precision.
    row_maps: Recent<(u64, usize, Precision), Rows, 128>,
    halfway: Buffer,
    spectra: Buffer,
    /// The slices or the cells that a round's columns are pooled from.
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
            halfway: context.buffer(1)?,
            spectra: context.buffer(1)?,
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
        values.reserve(&self.context, job.column_count() * job.height(), job.transform.precision)?;
        let (count, longest) = (windows.count as usize, self.longest_round(program, job));
        // A round has whole columns, unless a single one is too long for it.
        let stride = (longest / job.group).max(1) * job.group;
        for first in (0..count).step_by(stride) {
            let end = count.min(first.saturating_add(stride));
            for from in (first..end).step_by(longest) {
                let part = Resident {
                    valid: windows.valid.clone(),
                    start: windows.start + from as i64 * windows.hop,
                    count: (end - from).min(longest) as u32,
                    done: windows.done + from,
                    ..*windows
                };
                self.enqueue_round(program, job, &part, values)?;
            }
        }
        Ok(())
    }

    /// The most windows that keep a launch short, and that the buffers have room for.
    fn longest_round(&self, program: &Program, job: &Job<'_>) -> usize {
        let Transform { length, precision, .. } = job.transform;
        let slowdown = if precision == Precision::F64 { DOUBLE_SLOWDOWN } else { 1 };
        let in_time = self.limits.launch_samples / slowdown / length.max(job.height() / job.group);
        let per_window = match job.shape().product {
            Product::Powers => program.plan.halfway_values(),
            Product::Reassigned => job.pooled_height(),
            Product::CrossPowers => program.plan.halfway_values().max(job.pooled_height()),
        };
        let in_room = self.scratch_values(precision).checked_div(per_window);
        in_time.min(in_room.unwrap_or(usize::MAX)).max(1)
    }

    /// How many windows' complex bins the buffers should hold, in a job that keeps `bins` of each.
    fn spectra_at_once(&self, program: &Program, bins: usize) -> usize {
        let room = self.scratch_values(program.shape.precision);
        let in_room = room / program.plan.halfway_values().max(6 * bins);
        in_room.min(SPECTRA_BINS / (3 * bins)).max(1)
    }

    fn scratch_values(&self, precision: Precision) -> usize {
        (self.limits.buffer_values() * size_of::<f32>()).min(SCRATCH_BYTES) / value_bytes(precision)
    }

    /// How many slices each of the round's columns should have, to keep the device busy.
    fn slices_per_column(&self, program: &Program, job: &Job<'_>, round: &Round) -> usize {
        let teams = self.limits.compute_units * WORK_GROUPS_PER_UNIT * program.plan.last_team().teams;
        let wanted = teams.div_ceil(round.columns * program.plan.teams_per_window());
        let room = self.scratch_values(job.transform.precision) / (round.columns * job.transform.bin_count());
        let slices = wanted.min(round.group / MIN_SLICE_LENGTH).min(room).max(1);
        round.group.div_ceil(round.group.div_ceil(slices))
    }

    fn enqueue_round(
        &mut self,
        program: &Program,
        job: &Job<'_>,
        windows: &Resident<'_>,
        values: &Buffer,
    ) -> Result<()> {
        let round = Round::of(job, windows);
        let slices = self.slices_per_column(program, job, &round);
        let at_once = match job.cells {
            Some(cells) => {
                self.spectra_at_once(program, cells.bin_count).min(windows.count as usize + 2 * job.reach())
            }
            None => windows.count as usize,
        };
        let Self { context, queue, tapers, row_maps, halfway, spectra, sliced, merged, .. } = self;
        let (transform, precision, bins) = (job.transform, job.transform.precision, job.pooled_height());

        halfway.reserve(context, at_once * program.plan.halfway_values(), precision)?;
        let tapers = tapers.get_or_make((transform, job.cells.is_some()), || {
            let tapers = tables::tapers(transform, job.cells.is_some());
            tapers.iter().map(|taper| tables::upload(context, taper, precision)).collect()
        })?;
        let rows = job.rows.map(|map| {
            row_maps.get_or_make((map.id(), bins, precision), || {
                let table = tables::upload(context, &tables::rows(map, bins), precision)?;
                Result::Ok(Rows { table, widest: tables::widest_row(map) })
            })
        });
        let rows = rows.transpose()?;
        let (size, summing) = (transform.size as i32, u32::from(job.pool == Pool::Mean));
        let (taper, halfway, pooled_height) = (&tapers[0], &halfway.memory, bins as u32);
        let kernels = Kernels { queue, program, windows, taper, halfway, size, pooled_height, summing };

        let is_unsliced = slices == 1 && round.is_first;
        match (&program.method, job.cells) {
            (Method::Pooling(own), _)
                if is_unsliced && round.is_last && (rows.is_none() || program.down.is_none()) =>
            {
                let max_lanes = program.plan.last_team().members / job.height();
                return kernels.make_columns(
                    own,
                    round.group,
                    1,
                    &round.result(job, rows, max_lanes, values),
                );
            }
            (Method::Pooling(own), _) if is_unsliced => {
                merged.reserve(context, round.columns * bins, precision)?;
                kernels.make_columns(own, round.group, 1, &Columns::raw(round.columns, &merged.memory))?;
            }
            (Method::Pooling(own), _) => {
                merged.reserve(context, round.columns * bins, precision)?;
                sliced.reserve(context, round.columns * slices * bins, precision)?;
                let raw = Columns::raw(round.columns * slices, &sliced.memory);
                kernels.make_columns(own, round.group, slices, &raw)?;
                kernels.merge_slices(
                    own,
                    &sliced.memory,
                    slices,
                    round.columns,
                    &merged.memory,
                    !round.is_first,
                )?;
            }
            (Method::Crossing(own), _) => {
                merged.reserve(context, round.columns * bins, precision)?;
                spectra.reserve(context, at_once * bins, precision)?;
                let launches = CrossPowers { kernels, own, spectra: &spectra.memory, sums: &merged.memory };
                let columns = round.result(job, None, 1, values);
                return launches.make_columns(round.group, !round.is_first, round.is_last, &columns);
            }
            (Method::Reassigning(own), cells) => {
                let cells = cells.expect("a job's shape picks its program");
                merged.reserve(context, round.columns * bins, precision)?;
                sliced.reserve(context, windows.count as usize * bins, Precision::F32)?;
                spectra.reserve(context, 6 * at_once * cells.bin_count, precision)?;
                let (spectra, sums, windows_at_once) = (&spectra.memory, &sliced.memory, at_once);
                let launches =
                    Reassignment { kernels, own, job, cells, tapers, spectra, windows_at_once, sums };
                launches.make_columns(round.group, &merged.memory, !round.is_first)?;
            }
        }
        if round.is_last {
            let max_lanes = program.finish_columns.work_group_size;
            kernels.finish_columns(&merged.memory, &round.result(job, rows, max_lanes, values))?;
        }
        Ok(())
    }
}

/// Where some windows lie in their job: they make whole columns, or a part of one.
struct Round {
    first_column: usize,
    columns: usize,
    /// The windows that the round has for each column, apart perhaps from the last.
    group: usize,
    /// Whether the round has its columns' first windows, and their last.
    is_first: bool,
    is_last: bool,
}

impl Round {
    fn of(job: &Job<'_>, windows: &Resident<'_>) -> Self {
        let (count, end) = (windows.count as usize, windows.done + windows.count as usize);
        Self {
            first_column: windows.done / job.group,
            columns: count.div_ceil(job.group),
            group: job.group.min(count),
            is_first: windows.done.is_multiple_of(job.group),
            is_last: end.is_multiple_of(job.group) || end == job.windows.count,
        }
    }

    /// The round's part of the job's result.
    fn result<'a>(
        &self,
        job: &Job<'_>,
        rows: Option<&'a Rows>,
        max_lanes: usize,
        values: &'a Buffer,
    ) -> Columns<'a> {
        let divisor = |column: usize| match job.pool {
            Pool::Mean => job.group.min(job.windows.count - column * job.group) as u32,
            Pool::Max => 1,
        };
        let lanes = rows.map_or(1, |rows| (rows.widest / MIN_LANE_BINS).min(max_lanes).max(1));
        Columns {
            divisor: divisor(self.first_column),
            last_divisor: divisor(self.first_column + self.columns - 1),
            rows: rows.map(|rows| &rows.table),
            row_count: rows.map_or(0, |_| job.height() as u32),
            lanes: 1 << lanes.ilog2(),
            decibels: u32::from(job.unit == Unit::Decibels),
            out_start: (self.first_column * job.height()) as u64,
            ..Columns::raw(self.columns, &values.memory)
        }
    }
}

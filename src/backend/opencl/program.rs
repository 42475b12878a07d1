//! The kernels, built for one shape.

use ocl::core::{self, Mem};

use super::Limits;
use super::driver::Context;
use super::plan::Plan;
use super::tables::{self, ROW_BETWEEN, ROW_MAX, ROW_SUM};
use super::team::Team;
use crate::backend::error::Result;
use crate::backend::{BackendError, Product, Shape};
use crate::dsp::Cells;
use crate::settings::Precision;

/// The files that every transforming program starts with.
const FFT_FILES: [&str; 6] = ["common.cl", "roots.cl", "butterflies.cl", "team.cl", "fft.cl", "windows.cl"];
/// The work-group of `kernels/columns.cl`, on a device that allows it.
const COLUMN_WORK_GROUP: usize = 256;

/// A kernel, with the size of work-group that it was built for.
pub(super) struct Kernel {
    pub(super) handle: core::Kernel,
    pub(super) work_group_size: usize,
}

impl Kernel {
    fn find(program: &core::Program, name: &str, work_group_size: usize) -> Result<Self> {
        Ok(Self { handle: core::create_kernel(program, name)?, work_group_size })
    }
}

/// The first of a long window's two launches.
pub(super) struct Down {
    pub(super) kernel: Kernel,
    pub(super) twiddles: Mem,
    pub(super) items_per_window: usize,
}

/// Every kernel that a job of this shape may need.
pub(super) struct Program {
    pub(super) shape: Shape,
    pub(super) plan: Plan,
    pub(super) down: Option<Down>,
    /// For the teams that end with the bins.
    pub(super) twiddles: Mem,
    pub(super) method: Method,
    pub(super) finish_columns: Kernel,
}

/// How windows become pooled powers.
pub(super) enum Method {
    Pooling(Pooling),
    Reassigning(Reassigning),
    Crossing(Crossing),
}

/// From `kernels/stft.cl` and `kernels/columns.cl`.
pub(super) struct Pooling {
    pub(super) single_windows: Kernel,
    pub(super) pool_windows: Kernel,
    pub(super) merge_slices: Kernel,
}

/// From `kernels/spectra.cl` and `kernels/reassign.cl`.
pub(super) struct Reassigning {
    pub(super) complex_windows: Kernel,
    pub(super) clear_cells: Kernel,
    pub(super) place_bins: Kernel,
    pub(super) pool_cells: Kernel,
}

/// From `kernels/spectra.cl` and `kernels/cross.cl`.
pub(super) struct Crossing {
    pub(super) complex_windows: Kernel,
    pub(super) sum_cross_powers: Kernel,
}

impl Program {
    /// Runs the driver's compiler, which may take seconds.
    pub(super) fn build(context: &Context, shape: Shape, limits: Limits) -> Result<Self> {
        let length = shape.length;
        let plan = Plan::fit(shape, limits)
            .ok_or_else(|| BackendError::Failed(format!("no kernel fits a transform of length {length}")))?;
        let builder = Builder { context, shape, is_cpu: limits.is_cpu };
        let last_file = if shape.product == Product::Powers { "stft.cl" } else { "spectra.cl" };
        let (down, teams, twiddles) = match &plan {
            Plan::Whole(team) => {
                let files = ["whole.cl", "rows.cl", last_file];
                let teams = builder.for_team(team, &files, "-D IS_WHOLE=1 -D POWERS_IN=local")?;
                (None, teams, tables::whole_twiddles(team, length))
            }
            Plan::Split { down, along } => {
                let files = ["split_along.cl", "rows.cl", last_file];
                let teams = builder.for_team(along, &files, "-D IS_WHOLE=0 -D POWERS_IN=global")?;
                (Some(builder.down(down)?), teams, tables::along_twiddles(along, length))
            }
        };
        let team_kernel = |name| Kernel::find(&teams, name, plan.last_team().work_group_size());
        let group = 1 << COLUMN_WORK_GROUP.min(limits.work_items).ilog2();
        let options = format!("-D WORK_GROUP={group} -D POWERS_IN=global");
        let columns = builder.build(&["common.cl", "rows.cl", "columns.cl"], &options)?;
        let method = match shape.product {
            Product::Reassigned => {
                let options = format!("{options} -D RUN={RUN} -D ROW_NUDGE={}f", Cells::ROW_NUDGE);
                let cells = builder.build(&["common.cl", "rows.cl", "reassign.cl"], &options)?;
                Method::Reassigning(Reassigning {
                    complex_windows: team_kernel("complex_windows")?,
                    clear_cells: Kernel::find(&cells, "clear_cells", group)?,
                    place_bins: Kernel::find(&cells, "place_bins", group)?,
                    pool_cells: Kernel::find(&cells, "pool_cells", group)?,
                })
            }
            Product::CrossPowers => {
                let cross = builder.build(&["common.cl", "rows.cl", "cross.cl"], &options)?;
                Method::Crossing(Crossing {
                    complex_windows: team_kernel("complex_windows")?,
                    sum_cross_powers: Kernel::find(&cross, "sum_cross_powers", group)?,
                })
            }
            Product::Powers => Method::Pooling(Pooling {
                single_windows: team_kernel("single_windows")?,
                pool_windows: team_kernel("pool_windows")?,
                merge_slices: Kernel::find(&columns, "merge_slices", group)?,
            }),
        };
        let twiddles = tables::upload(context, &twiddles, shape.precision)?;
        let finish_columns = Kernel::find(&columns, "finish_columns", group)?;
        Ok(Self { shape, plan, down, twiddles, method, finish_columns })
    }
}

struct Builder<'a> {
    context: &'a Context,
    shape: Shape,
    is_cpu: bool,
}

impl Builder<'_> {
    fn down(&self, team: &Team) -> Result<Down> {
        let program = self.for_team(team, &["split_down.cl"], "")?;
        Ok(Down {
            kernel: Kernel::find(&program, "transform_down", team.work_group_size())?,
            twiddles: tables::upload(self.context, &tables::down_twiddles(team), self.shape.precision)?,
            items_per_window: (self.shape.length / team.size).div_ceil(2) * team.members,
        })
    }

    fn for_team(&self, team: &Team, files: &[&str], options: &str) -> Result<core::Program> {
        let (length, keeps_phase) = (self.shape.length, u8::from(self.shape.product != Product::Powers));
        let options = format!("-D LENGTH={length} -D KEEPS_PHASE={keeps_phase} {} {options}", team.options());
        self.build(&[&FFT_FILES, files].concat(), &options)
    }

    fn build(&self, files: &[&str], options: &str) -> Result<core::Program> {
        let [is_double, is_cpu] = [self.shape.precision == Precision::F64, self.is_cpu].map(u8::from);
        let rows = format!("-D ROW_SUM={ROW_SUM} -D ROW_MAX={ROW_MAX} -D ROW_BETWEEN={ROW_BETWEEN}");
        // Some drivers print their warnings to the user's terminal, so -w turns them off.
        let options =
            format!("-cl-std=CL1.2 -w -D IS_DOUBLE={is_double} -D IS_CPU={is_cpu} {rows} {options}");
        self.context.build(files, options.trim_end())
    }
}

/// The neighbouring bins that a work-item places.
pub(super) const RUN: usize = 4;

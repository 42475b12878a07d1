//! The kernels, built for one shape.

use ocl::core::{self, Mem};

use super::driver::Context;
use super::plan::{Plan, Shape};
use super::tables::{self, ROW_BETWEEN, ROW_MAX, ROW_SUM};
use super::team::Team;
use super::{Limits, Result};
use crate::backend::BackendError;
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
    /// For the two kernels of `kernels/stft.cl`.
    pub(super) twiddles: Mem,
    pub(super) single_windows: Kernel,
    pub(super) pool_windows: Kernel,
    pub(super) merge_slices: Kernel,
    pub(super) finish_columns: Kernel,
}

impl Program {
    /// Runs the driver's compiler, which may take seconds.
    pub(super) fn build(context: &Context, shape: Shape, limits: Limits) -> Result<Self> {
        let length = shape.length;
        let plan = Plan::fit(shape, limits)
            .ok_or_else(|| BackendError::Failed(format!("no kernel fits a transform of length {length}")))?;
        let builder = Builder { context, shape, is_cpu: limits.is_cpu };
        let (down, stft, twiddles) = match &plan {
            Plan::Whole(team) => {
                let files = ["whole.cl", "rows.cl", "stft.cl"];
                let stft = builder.for_team(team, &files, "-D IS_WHOLE=1 -D POWERS_IN=local")?;
                (None, stft, tables::whole_twiddles(team, length))
            }
            Plan::Split { down, along } => {
                let files = ["split_along.cl", "rows.cl", "stft.cl"];
                let stft = builder.for_team(along, &files, "-D IS_WHOLE=0 -D POWERS_IN=global")?;
                (Some(builder.down(down)?), stft, tables::along_twiddles(along, length))
            }
        };
        let team_group = plan.last_team().work_group_size();
        let column_group = 1 << COLUMN_WORK_GROUP.min(limits.work_items).ilog2();
        let options = format!("-D WORK_GROUP={column_group} -D POWERS_IN=global");
        let columns = builder.build(&["common.cl", "rows.cl", "columns.cl"], &options)?;
        Ok(Self {
            shape,
            plan,
            down,
            twiddles: tables::upload(context, &twiddles, shape.precision)?,
            single_windows: Kernel::find(&stft, "single_windows", team_group)?,
            pool_windows: Kernel::find(&stft, "pool_windows", team_group)?,
            merge_slices: Kernel::find(&columns, "merge_slices", column_group)?,
            finish_columns: Kernel::find(&columns, "finish_columns", column_group)?,
        })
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
        let options = format!("-D LENGTH={} {} {options}", self.shape.length, team.options());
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

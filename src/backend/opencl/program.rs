//! The kernels, built for one shape.

use ocl::core::{self, Mem};

use super::driver::Context;
use super::plan::Plan;
use super::units::{CompileUnit, CompileUnits};
use super::{Limits, tables};
use crate::backend::error::Result;
use crate::backend::{BackendError, Product, Shape};

/// A kernel, with the size of work-group that it was built for.
pub(super) struct Kernel {
    pub(super) handle: core::Kernel,
    pub(super) work_group_size: usize,
}

impl Kernel {
    /// Fails with [`BackendError::WorkGroup`] if the kernel needs so many registers that fewer work-items fit.
    pub(super) fn find(
        context: &Context,
        program: &core::Program,
        name: &str,
        work_group_size: usize,
    ) -> Result<Self> {
        let handle = core::create_kernel(program, name)?;
        match context.work_group_limit(&handle)? {
            limit if limit < work_group_size => Err(BackendError::WorkGroup(limit)),
            _ => Ok(Self { handle, work_group_size }),
        }
    }
}

/// What `build` makes within `limits`, with smaller work-groups for as long as a kernel asks for them.
pub(super) fn fitted<T>(mut limits: Limits, build: impl Fn(Limits) -> Result<T>) -> Result<T> {
    loop {
        match build(limits) {
            Err(BackendError::WorkGroup(limit)) if (1..limits.work_items).contains(&limit) => {
                limits.work_items = limit
            }
            outcome => return outcome,
        }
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
    pub(super) widen_samples: Kernel,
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
        fitted(limits, |limits| Self::build_within(context, shape, limits))
    }

    fn build_within(context: &Context, shape: Shape, limits: Limits) -> Result<Self> {
        let length = shape.length;
        let plan = Plan::fit(shape, limits)
            .ok_or_else(|| BackendError::Failed(format!("no kernel fits a transform of length {length}")))?;
        let units = CompileUnits::new(shape, &plan, limits);
        // Some drivers print their warnings to the user's terminal, so -w turns them off.
        let build = |unit: &CompileUnit| context.build(&unit.files, &format!("-w {}", unit.options));
        let upload = |table: Vec<f64>| tables::upload(context, &table, shape.precision);
        let (teams, columns) = (build(&units.teams)?, build(&units.columns)?);
        let from_spectra = units.from_spectra.as_ref().map_or(Ok(columns.clone()), build)?;
        let team_kernel = |name| Kernel::find(context, &teams, name, plan.last_team().work_group_size());
        let kernel = |program, name| Kernel::find(context, program, name, units.work_group);
        let method = match shape.product {
            Product::Reassigned => Method::Reassigning(Reassigning {
                complex_windows: team_kernel("complex_windows")?,
                clear_cells: kernel(&from_spectra, "clear_cells")?,
                place_bins: kernel(&from_spectra, "place_bins")?,
                pool_cells: kernel(&from_spectra, "pool_cells")?,
            }),
            Product::CrossPowers => Method::Crossing(Crossing {
                complex_windows: team_kernel("complex_windows")?,
                sum_cross_powers: kernel(&from_spectra, "sum_cross_powers")?,
            }),
            Product::Powers => Method::Pooling(Pooling {
                single_windows: team_kernel("single_windows")?,
                pool_windows: team_kernel("pool_windows")?,
                merge_slices: kernel(&columns, "merge_slices")?,
            }),
        };
        let down = match (&plan, &units.down) {
            (Plan::Split { down: team, .. }, Some(unit)) => Some(Down {
                kernel: Kernel::find(context, &build(unit)?, "transform_down", team.work_group_size())?,
                twiddles: upload(tables::down_twiddles(team))?,
                items_per_window: (length / team.size).div_ceil(2) * team.members,
            }),
            _ => None,
        };
        let twiddles = upload(match &plan {
            Plan::Whole(team) => tables::whole_twiddles(team, length),
            Plan::Split { along, .. } => tables::along_twiddles(along, length),
        })?;
        let (finish_columns, widen_samples) =
            (kernel(&columns, "finish_columns")?, kernel(&columns, "widen_samples")?);
        Ok(Self { shape, plan, down, twiddles, method, finish_columns, widen_samples })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_groups_shrink_until_every_kernel_allows_them() {
        let build = |limits: Limits| match [48, 20].into_iter().find(|&most| most < limits.work_items) {
            Some(most) => Err(BackendError::WorkGroup(most)),
            None => Ok(limits.work_items),
        };
        assert_eq!(fitted(Limits::SMALL, build).ok(), Some(20));
        assert!(fitted(Limits::SMALL, |_| Result::<()>::Err(BackendError::WorkGroup(48))).is_err());
    }
}

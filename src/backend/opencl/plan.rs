//! Whether a transform takes one launch or two, and the teams of each.

use super::Limits;
use super::driver::value_bytes;
use super::team::{Role, Team};
use crate::backend::Shape;

/// The work-items that a whole window may take, with the most bytes of points that each may then hold. Small
/// work-groups wait less at barriers, until their points no longer fit in registers.
const WHOLE_BUDGETS: [(usize, usize); 3] = [(128, 256), (256, 256), (256, 512)];
/// The work-items that the teams of a long window may take together.
const SPLIT_WORK_ITEMS: usize = 512;

/// The teams that transform a window.
#[derive(Clone, Debug)]
pub(super) enum Plan {
    /// One team, as in `kernels/whole.cl`.
    Whole(Team),
    /// Teams that go down a grid of the samples, and then teams that go along it: `kernels/split_*.cl`.
    Split { down: Team, along: Team },
}

impl Plan {
    /// The plan with the fewest launches within `limits`. Only a device with tiny limits has none.
    pub(super) fn fit(shape: Shape, limits: Limits) -> Option<Self> {
        Self::whole(shape, limits).or_else(|| Self::split(shape, limits))
    }

    fn whole(Shape { length, precision, .. }: Shape, limits: Limits) -> Option<Self> {
        let size = if length.is_multiple_of(2) { length / 2 } else { length };
        if size * size_of::<f32>() > limits.local_bytes {
            return None;
        }
        WHOLE_BUDGETS.into_iter().find_map(|(work_items, bytes)| {
            let limits = Limits { work_items: limits.work_items.min(work_items), ..limits };
            let team = Team::fit(size, Role::Whole { values: length / 2 + 1 }, precision, limits)?;
            (team.points() * 2 * value_bytes(precision) <= bytes.min(limits.point_bytes))
                .then_some(Self::Whole(team))
        })
    }

    fn split(Shape { length, precision, .. }: Shape, limits: Limits) -> Option<Self> {
        // Some grid is always this close to a square, since no factor is above 13. Its sides fit 16 KiB.
        let is_squat = |height: usize| height.max(length / height).pow(2) <= 16 * length;
        let heights =
            (2..=4 * length.isqrt()).filter(|&height| length.is_multiple_of(height) && is_squat(height));
        let limits = Limits { work_items: limits.work_items.min(SPLIT_WORK_ITEMS), ..limits };
        let team = |size| Team::fit(size, Role::Part, precision, limits);
        // Of two equal grids the taller comes first, and wins: its first launch writes longer runs.
        let grids = heights.rev().filter_map(|height| team(height).zip(team(length / height)));
        // Samples are read in aligned pairs only from a grid of even width.
        let cost = |(down, along): &(Team, Team)| down.cost + along.cost + 0.5 * (along.size % 2) as f64;
        grids.min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|(down, along)| Self::Split { down, along })
    }

    /// The teams that end with the bins' powers.
    pub(super) fn last_team(&self) -> &Team {
        match self {
            Self::Whole(team) | Self::Split { along: team, .. } => team,
        }
    }

    /// How many of the last teams share a window.
    pub(super) fn teams_per_window(&self) -> usize {
        match self {
            Self::Whole(_) => 1,
            Self::Split { down, .. } => down.size / 2 + 1,
        }
    }

    /// The real values that a window has in device memory between two launches.
    pub(super) fn halfway_values(&self) -> usize {
        match self {
            Self::Whole(_) => 0,
            Self::Split { down, along } => down.size * along.size.next_multiple_of(2),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Precision;

    #[test]
    fn lengths_of_every_kind_have_a_plan_within_a_small_devices_limits() {
        let lengths = crate::backend::tests::every_length().into_iter();
        // The powers of each prime make the longest and narrowest grids.
        let awkward = [1 << 20, 531_441, 781_250, 823_543, 966_306, 371_293, 742_586];
        for length in lengths.step_by(101).chain(awkward) {
            for precision in [Precision::F32, Precision::F64] {
                let teams = match Plan::fit(Shape::plain(length, precision), Limits::SMALL).unwrap() {
                    Plan::Whole(team) => vec![team],
                    Plan::Split { down, along } => vec![down, along],
                };
                for team in teams {
                    assert!(team.work_group_size() <= 64, "{team:?}");
                    assert!(team.local_bytes(precision) <= 16 << 10, "{team:?}");
                }
            }
        }
    }

    #[test]
    fn a_window_that_fits_local_memory_takes_one_launch() {
        for (length, kib) in [(4096, 16), (4800, 16), (8192, 32), (16_384, 48)] {
            let limits = Limits { local_bytes: kib << 10, work_items: 256, ..Limits::SMALL };
            let plan = Plan::fit(Shape::plain(length, Precision::F32), limits);
            assert!(matches!(plan, Some(Plan::Whole(_))), "{plan:?}");
        }
    }
}

//! How a transform is laid out on a device's work-items. `kernels/common.cl` explains the terms.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use num_complex::Complex64;

use super::Limits;
use crate::settings::{Precision, Transform};

/// The transform lengths that one team can hold.
const LENGTHS: RangeInclusive<usize> = 256..=8192;
/// The longest DFT in `kernels/butterflies.cl`.
const MAX_RADIX: usize = 16;
/// The points that a work-item may hold. More take more registers, and serve small work-groups.
const POINTS: [usize; 3] = [16, 32, 64];
/// Short transforms share a work-group until it has this many work-items.
const FULL_WORK_GROUP: usize = 128;

/// Everything that a program is specialised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) length: usize,
    points: usize,
    pub(super) teams: usize,
    slots: usize,
}

impl Shape {
    /// The layout of `transform` within `limits`, if the kernels have one.
    pub(super) fn fit(transform: Transform, limits: Limits) -> Option<Self> {
        let (length, half) = (transform.length, transform.length / 2);
        if transform.precision != Precision::F32 || !length.is_power_of_two() || !LENGTHS.contains(&length) {
            return None;
        }
        let room = limits.local_bytes / size_of::<[f32; 2]>();
        let slots = [half + half / 16, half].into_iter().find(|&slots| slots <= room)?;
        let points = POINTS.into_iter().find(|points| half / points <= limits.work_items)?;
        let teams = (FULL_WORK_GROUP.min(limits.work_items) / (half / points)).clamp(1, room / slots);
        Some(Self { length, points, teams, slots })
    }

    pub(super) fn team_size(self) -> usize {
        self.length / 2 / self.points
    }

    pub(super) fn work_group_size(self) -> usize {
        self.teams * self.team_size()
    }

    /// Each pass's radix, and the length of the transforms that it joins.
    fn passes(self) -> impl Iterator<Item = (usize, usize)> {
        let half = self.length / 2;
        let spans = std::iter::successors(Some(1), |span| Some(span * MAX_RADIX));
        spans.take_while(move |&span| span < half).map(move |span| (MAX_RADIX.min(half / span), span))
    }

    /// The compiler options that specialise the kernels.
    pub(super) fn options(self) -> String {
        let Self { length, points, teams, slots } = self;
        let passes: String = self.passes().map(|(radix, _)| format!("PASS({radix})")).collect();
        format!("-D LENGTH={length} -D POINTS={points} -D TEAMS={teams} -D SLOTS={slots} -D PASSES={passes}")
    }

    /// The table that `join` and `untangle` read, as real and imaginary parts in turn.
    pub(super) fn twiddles(self) -> Vec<f32> {
        let joining = self.passes().flat_map(|(radix, span)| {
            (span..radix * span).map(move |at| ((at / span) * (at % span)) as f64 / (radix * span) as f64)
        });
        let untangling = (0..self.length / 4).map(|bin| 0.25 + bin as f64 / self.length as f64);
        let turns = std::iter::once(0.0).chain(joining).chain(untangling);
        turns.map(|turn| Complex64::cis(-TAU * turn)).flat_map(|z| [z.re as f32, z.im as f32]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::Window;

    #[test]
    fn shapes_stay_within_a_small_devices_limits() {
        let fit = |length, local_bytes, work_items| {
            let limits = Limits { local_bytes, work_items, buffer_bytes: 1 << 27, compute_units: 1 };
            Shape::fit(Transform::plain(length, Window::Hann), limits)
        };
        for length in (8..=13).map(|octave| 1 << octave) {
            let shape = fit(length, 32 << 10, 64).unwrap();
            assert!(shape.work_group_size() <= 64 && shape.teams * shape.slots * 8 <= 32 << 10, "{shape:?}");
        }
        assert_eq!(fit(8192, 16 << 10, 256), None);
        assert_eq!(fit(4096, 32 << 10, 1), None);
    }
}

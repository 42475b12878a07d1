//! From a column's bin powers to a job's rows and unit.

use std::f64::consts::LOG10_2;

use super::real::Real;
use crate::backend::{Job, Unit};
use crate::dsp::{Pool, Row};
use crate::units::{Db, Power};

/// Turns the pooled bin powers of a column of `count` windows into the job's rows and unit.
pub(super) fn reduce<T: Real>(job: &Job<'_>, pooled: &mut [T], count: usize, out: &mut [T]) {
    if job.pool == Pool::Mean && count > 1 {
        let share = T::of(1.0 / count as f64);
        pooled.iter_mut().for_each(|sum| *sum = *sum * share);
    }
    match (job.rows, job.unit) {
        (None, Unit::Power) => out.copy_from_slice(pooled),
        (None, Unit::Decibels) => out.iter_mut().zip(pooled).for_each(|(slot, power)| *slot = level(*power)),
        (Some(map), Unit::Power) => {
            out.iter_mut().zip(map.rows()).for_each(|(slot, row)| *slot = T::of(row.power(pooled)))
        }
        (Some(map), Unit::Decibels) => row_levels(map.rows(), pooled, out),
    }
}

/// Half the rows of a logarithmic picture lie between bins. Interpolating their levels, and not their
/// powers, spares each of them a power and a logarithm.
fn row_levels<T: Real>(rows: &[Row], powers: &[T], out: &mut [T]) {
    for (slot, row) in out.iter_mut().zip(rows) {
        *slot = match row {
            Row::Between { .. } => T::one(),
            pooled => T::of(pooled.power(powers)),
        };
    }
    out.iter_mut().for_each(|value| *value = level(*value));

    let mut ends = (usize::MAX, [T::zero(); 2]);
    for (slot, &row) in out.iter_mut().zip(rows) {
        if let Row::Between { below, fraction } = row {
            if ends.0 != below {
                ends = (below, [level(powers[below]), level(powers[below + 1])]);
            }
            let [low, high] = ends.1;
            *slot = low + (high - low) * T::of(fraction);
        }
    }
}

#[inline]
fn level<T: Real>(power: T) -> T {
    let level = T::of(10.0 * LOG10_2) * power.doublings();
    if power > T::of(Power::SILENCE.0) { level } else { T::of(Db::SILENCE.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_precision_level_is_within_rounding_of_the_exact_one() {
        for step in -29_999..=30_000 {
            let power = 10f32.powf(step as f32 / 1000.0);
            let exact = 10.0 * f64::from(power).log10();
            let error = (f64::from(level(power)) - exact).abs();
            assert!(error < 1e-6 + 2e-7 * exact.abs(), "{power}: {error}");
        }
        assert_eq!([level(0f32), level(f32::NAN), level(1f32)], [-300.0, -300.0, 0.0]);
    }
}

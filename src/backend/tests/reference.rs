//! What a job means, computed by the DFT's definition in `f64`.

use std::f64::consts::TAU;

use num_complex::Complex64;

use crate::backend::{Job, Unit};
use crate::dsp::{Pool, Windows};

/// The greatest error of a column's amplitudes, relative to their norm.
const TOLERANCE: f64 = 1e-6;
/// A level in `f32` is itself rounded by up to 4e-6 dB, or 4e-7 of its amplitude, at each step.
const DECIBEL_TOLERANCE: f64 = 3e-6;

/// A job's powers, column by column.
pub(super) struct Reference {
    columns: Vec<Vec<f64>>,
    unit: Unit,
    label: String,
}

impl Reference {
    pub(super) fn of(job: &Job<'_>) -> Self {
        let column = |index| {
            let powers = pooled_powers(job, job.windows.part(index * job.group..(index + 1) * job.group));
            match job.rows {
                Some(map) => map.rows().iter().map(|row| row.power(&powers)).collect(),
                None => powers,
            }
        };
        let Job { transform, windows, group, pool, unit, .. } = *job;
        let label =
            format!("{transform:?}, {windows:?}, {pool:?} of {group}, height {}, {unit:?}", job.height());
        Self { columns: (0..job.column_count()).map(column).collect(), unit, label }
    }

    pub(super) fn assert_matches(&self, backend: &str, columns: &[Vec<f64>]) {
        let label = format!("{backend}, {}", self.label);
        assert_eq!(columns.len(), self.columns.len(), "{label}");
        for (index, (actual, expected)) in columns.iter().zip(&self.columns).enumerate() {
            assert_eq!(actual.len(), expected.len(), "{label}");
            let (amplitude, tolerance): (fn(f64) -> f64, _) = match self.unit {
                Unit::Power => (f64::sqrt, TOLERANCE),
                Unit::Decibels => (|level| 10f64.powf(level / 20.0), DECIBEL_TOLERANCE),
            };
            let errors = actual.iter().zip(expected).map(|(&a, b)| (amplitude(a) - b.sqrt()).powi(2));
            // Silence reads −300 dB, which is an amplitude of 1e-15.
            let norm = expected.iter().sum::<f64>().sqrt().max(1e-7);
            let error = errors.sum::<f64>().sqrt() / norm;
            assert!(error < tolerance, "column {index} is off by {error:e}: {label}");
        }
    }
}

fn pooled_powers(job: &Job<'_>, windows: Windows) -> Vec<f64> {
    let (size, length) = (job.transform.size, job.transform.length);
    let taper = job.transform.window.coefficients(size);
    let turns: Vec<_> = (0..length).map(|n| Complex64::cis(-TAU * n as f64 / length as f64)).collect();
    let mut samples = vec![0.0; size];
    let mut pooled = vec![0.0; job.transform.bin_count()];
    for index in 0..windows.count {
        job.signal.read(windows.start + windows.hop * index as i64, &mut samples);
        for (bin, pooled) in pooled.iter_mut().enumerate() {
            let terms = (0..size).map(|n| turns[n * bin % length] * (f64::from(samples[n]) * taper[n]));
            let scale = if bin == 0 || 2 * bin == length { 0.25 } else { 1.0 };
            let power = scale * terms.sum::<Complex64>().norm_sqr();
            *pooled = match job.pool {
                Pool::Max => power.max(*pooled),
                Pool::Mean => *pooled + power / windows.count as f64,
            };
        }
    }
    pooled
}

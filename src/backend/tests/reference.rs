//! What a job means, computed plainly in `f64`.

use std::f64::consts::TAU;

use num_complex::Complex64;

use crate::backend::{Job, Unit};
use crate::dsp::{Pool, Windows};
use crate::settings::{Precision, Transform};
use crate::tape::Signal;
use crate::units::Frame;

/// The greatest error of a column's amplitudes, relative to their norm.
const TOLERANCE: f64 = 1e-6;
/// A level in `f32` is itself rounded by up to 4e-6 dB, or 4e-7 of its amplitude, at each step.
const DECIBEL_TOLERANCE: f64 = 3e-6;
const DOUBLE_TOLERANCE: f64 = 1e-13;

/// A job's powers, column by column.
pub(super) struct Reference {
    columns: Vec<Vec<f64>>,
    unit: Unit,
    tolerance: f64,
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
        let tolerance = match (transform.precision, unit) {
            (Precision::F32, Unit::Power) => TOLERANCE,
            (Precision::F32, Unit::Decibels) => DECIBEL_TOLERANCE,
            (Precision::F64, _) => DOUBLE_TOLERANCE,
        };
        Self { columns: (0..job.column_count()).map(column).collect(), unit, tolerance, label }
    }

    pub(super) fn assert_matches(&self, backend: &str, columns: &[Vec<f64>]) {
        let label = format!("{backend}, {}", self.label);
        assert_eq!(columns.len(), self.columns.len(), "{label}");
        for (index, (actual, expected)) in columns.iter().zip(&self.columns).enumerate() {
            assert_eq!(actual.len(), expected.len(), "{label}");
            let amplitude: fn(f64) -> f64 = match self.unit {
                Unit::Power => f64::sqrt,
                Unit::Decibels => |level| 10f64.powf(level / 20.0),
            };
            // Silence reads −300 dB, which is an amplitude of 1e-15.
            let least = if self.unit == Unit::Decibels { 1e-15 } else { 0.0 };
            let errors =
                actual.iter().zip(expected).map(|(&a, b)| (amplitude(a) - b.sqrt().max(least)).powi(2));
            let norm = expected.iter().sum::<f64>().sqrt().max(1e-7);
            let error = errors.sum::<f64>().sqrt() / norm;
            assert!(error < self.tolerance, "column {index} is off by {error:e}: {label}");
        }
    }
}

fn pooled_powers(job: &Job<'_>, windows: Windows) -> Vec<f64> {
    let mut pooled = vec![0.0; job.transform.bin_count()];
    for index in 0..windows.count {
        let bins = window_bins(job.transform, job.signal, windows.start + windows.hop * index as i64);
        for (pooled, value) in pooled.iter_mut().zip(bins) {
            *pooled = match job.pool {
                Pool::Max => value.norm_sqr().max(*pooled),
                Pool::Mean => *pooled + value.norm_sqr() / windows.count as f64,
            };
        }
    }
    pooled
}

/// The DFT of the window at `start`, with DC and Nyquist halved.
pub(super) fn window_bins(transform: Transform, signal: Signal<'_>, start: Frame) -> Vec<Complex64> {
    let Transform { size, length, window, .. } = transform;
    let turns: Vec<_> = (0..length).map(|n| Complex64::cis(-TAU * n as f64 / length as f64)).collect();
    let mut samples = vec![0.0; size];
    signal.read(start, &mut samples);
    let mut tapered: Vec<_> =
        samples.iter().zip(window.coefficients(size)).map(|(&x, w)| f64::from(x) * w).collect();
    tapered.resize(length, 0.0);
    let scale = |bin| if bin == 0 || 2 * bin == length { 0.5 } else { 1.0 };
    dft(&tapered, 1, &turns).into_iter().enumerate().map(|(bin, value)| value * scale(bin)).collect()
}

/// The DFT of every `stride`th sample: by the definition when they are few, or else as the sum of the DFTs of
/// interleaved parts. `turns` holds the roots of unity for a stride of 1.
fn dft(samples: &[f64], stride: usize, turns: &[Complex64]) -> Vec<Complex64> {
    let length = turns.len() / stride;
    let turn = |n: usize, bin: usize| turns[n * bin % length * stride];
    let Some(count) = (2..length).find(|&count| length > 16 && length.is_multiple_of(count)) else {
        return (0..length)
            .map(|bin| (0..length).map(|n| turn(n, bin) * samples[n * stride]).sum())
            .collect();
    };
    let parts: Vec<_> = (0..count).map(|n| dft(&samples[n * stride..], stride * count, turns)).collect();
    (0..length).map(|bin| (0..count).map(|n| turn(n, bin) * parts[n][bin % (length / count)]).sum()).collect()
}

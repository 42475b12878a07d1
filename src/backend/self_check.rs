//! A quick test that a device computes what the CPU does.

use std::time::Instant;

use super::cpu::Cpu;
use super::{BackendError, Job, Partner, Product, Shape, Values};
use crate::dsp::{Cells, FrequencyAxis, Pool, Row, RowMap, Scale, Window, Windows};
use crate::settings::{Channel, Transform};
use crate::tape::{Encoding, Format, Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate};

/// How far a level may lie from the CPU's.
const TOLERANCE_DB: f64 = 0.01;
/// Rounding may send a bin that lies on the edge of a cell either way.
const REASSIGNED_TOLERANCE_DB: f64 = 0.2;
/// How far a cross power may lie from the CPU's, as a share of the greatest power.
const CROSS_TOLERANCE: f64 = 1e-4;
/// How far below a job's highest level the check reaches. Rounding moves a level there by under a tenth of
/// the tolerance, but a long transform of noise has some bins that are far weaker.
const DEPTH_DB: f64 = 60.0;

/// Has `run` do small jobs of this shape, which between them use every kernel and every kind of row.
pub(super) fn self_check(
    Shape { length, precision, product }: Shape,
    mut run: impl FnMut(&Job<'_>, &mut Values) -> Result<(), BackendError>,
) -> Result<(), BackendError> {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<f32> = (0..4 * length).map(|_| random.f32() - 0.5).collect();
    let rows = RowMap::new(vec![
        Row::Between { below: 2, fraction: 0.25 },
        Row::Max { first: 3, last: length / 3 },
        Row::Sum { first: 5, last: length / 2, first_weight: 0.5, weight: 1.0, last_weight: 2.0 },
    ]);
    let transform = Transform { precision, ..Transform::plain(length, Window::Hann) };
    let job = |count| {
        let windows = Windows { start: Frame(-2), hop: Frames::of(length / 16 + 1), count };
        Job::new(transform, Signal::from_slice(&noise), windows).in_decibels()
    };
    let (cpu, mut expected, mut actual) = (Cpu::default(), Values::default(), Values::default());
    let jobs = [job(3), job(5).pooled(2, Pool::Max).reduced_to(&rows), job(16).pooled(16, Pool::Mean)];
    let axis = FrequencyAxis { scale: Scale::Mel, low: Hz(2000.0), high: Hz(22_000.0) };
    let cells = Cells::new(transform.bins(SampleRate(48_000)), length, transform.noise_bins(), axis, 3);
    let partner = Partner { signal: Signal::from_slice(&noise), lag: Frames(3) };
    let jobs = jobs.map(|job| match product {
        Product::Powers => job,
        Product::Reassigned => job.reassigned_to(cells),
        Product::CrossPowers => job.crossed_with(partner, job.group),
    });
    // Enough integers for a GPU to be sent them as they are.
    let integers = Tape::new(Format { encoding: Encoding::Integer(16), ..Format::float(48_000, 1) });
    integers
        .append(&Vec::from_iter((0..1 << 17).map(|_| f32::from(random.i16(..)) / 32_768.0)), Instant::now());
    let windows =
        Windows { start: Frame(0), hop: Frames::of(length), count: (1_usize << 17).div_ceil(length) };
    let widened = Job::new(transform, Signal::from_tape(&integers, Channel::Mix), windows)
        .pooled(windows.count, Pool::Mean);
    for job in jobs.into_iter().chain((product == Product::Powers).then_some(widened.in_decibels())) {
        cpu.compute(&job, &mut expected);
        run(&job, &mut actual)?;
        match product {
            Product::Powers => compare_levels(&actual, &expected, TOLERANCE_DB),
            Product::Reassigned => compare_levels(&actual, &expected, REASSIGNED_TOLERANCE_DB),
            Product::CrossPowers => compare_cross_powers(&actual, &expected),
        }?;
    }
    Ok(())
}

fn compare_levels(actual: &Values, expected: &Values, tolerance: f64) -> Result<(), BackendError> {
    let floor = expected.columns().flatten().fold(f64::MIN, f64::max) - DEPTH_DB;
    let is_wrong = |&(a, b): &(f64, f64)| a.is_nan() || (a.max(floor) - b.max(floor)).abs() > tolerance;
    let mut levels = actual.columns().flatten().zip(expected.columns().flatten());
    levels.find(is_wrong).map_or(Ok(()), |(actual, expected)| {
        Err(BackendError::Failed(format!("its self-check read {actual:.2} dB for {expected:.2} dB")))
    })
}

fn compare_cross_powers(actual: &Values, expected: &Values) -> Result<(), BackendError> {
    let tolerance = CROSS_TOLERANCE * expected.columns().flatten().fold(0.0, f64::max);
    let is_wrong = |&(a, b): &(f64, f64)| a.is_nan() || (a - b).abs() > tolerance;
    let mut values = actual.columns().flatten().zip(expected.columns().flatten());
    values.find(is_wrong).map_or(Ok(()), |(actual, expected)| {
        Err(BackendError::Failed(format!("its self-check read a power of {actual:e} for {expected:e}")))
    })
}

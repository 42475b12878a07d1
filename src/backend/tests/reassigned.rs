//! Reassigned cells, against sums made from the definition.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::{RATE, columns, noise, on_each_backend, open_within, windows};
use crate::backend::Job;
use crate::backend::opencl::Limits;
use crate::dsp::{Cells, FrequencyAxis, Pool, Scale, Window};
use crate::settings::{Precision, Transform};
use crate::tape::Signal;
use crate::units::Hz;

const AXIS: FrequencyAxis = FrequencyAxis { scale: Scale::Mel, low: Hz(300.0), high: Hz(24_000.0) };
const HEIGHT: usize = 7;

fn cells(transform: Transform, axis: FrequencyAxis, height: usize) -> Cells {
    Cells::new(transform.bins(RATE), transform.size, transform.noise_bins(), axis, height)
}

/// The cells of a job with Hann's window, by a plain DFT with the window's derivative in closed form.
fn by_definition(job: &Job<'_>, samples: &[f32]) -> Vec<Vec<f64>> {
    let (Transform { size, length, .. }, hop) = (job.transform, job.windows.hop.0);
    let (mut sums, squares) = (vec![vec![0.0; HEIGHT]; job.windows.count], 0.375 * size as f64);
    let reach = job.reach() as i64;
    // A bin's power, frequency in bins, and time in frames from the window's centre.
    let measure = |index: i64, bin: usize| {
        let [mut plain, mut sloped, mut timed] = [Complex64::ZERO; 3];
        for n in 0..size {
            let sample = samples.get((job.windows.start.0 + index * hop + n as i64) as usize).copied();
            let term =
                Complex64::from_polar(sample.unwrap_or(0.0).into(), -TAU * (bin * n) as f64 / length as f64);
            let (sine, cosine) = (TAU * n as f64 / size as f64).sin_cos();
            plain += term * (0.5 - 0.5 * cosine);
            sloped += term * sine * PI / size as f64;
            timed += term * (0.5 - 0.5 * cosine) * (n as f64 - (size / 2) as f64);
        }
        (plain.norm_sqr(), bin as f64 - (sloped / plain).im / TAU * length as f64, (timed / plain).re)
    };
    for index in -reach..sums.len() as i64 + reach {
        let bins: Vec<_> = (0..=length / 2).map(|bin| measure(index, bin)).collect();
        for (bin, &own @ (power, frequency, _)) in bins.iter().enumerate() {
            let power = if 2 * bin % length == 0 { power / 2.0 } else { power };
            let below = (frequency as usize).min(length / 2 - 1);
            let leader = bins[below + usize::from(bins[below + 1].0 > bins[below].0)];
            let agrees = (leader.1 - frequency).abs() < 0.05 * length as f64 / size as f64;
            let (_, frequency, time) = if agrees { leader } else { own };
            let hz = (frequency / length as f64).clamp(0.0, 0.5) * RATE.hz();
            let row = AXIS.position_from_hz(Hz(hz)) * HEIGHT as f64 + f64::from(Cells::ROW_NUDGE);
            let shift = ((time + f64::from(Cells::FRAME_NUDGE)) / hop as f64).round() as i64;
            if let Some(cell) =
                sums.get_mut((index + shift.clamp(-reach, reach)) as usize).filter(|_| row >= 0.0)
            {
                cell[(row as usize).min(HEIGHT - 1)] += 4.0 * power / (length as f64 * squares);
            }
        }
    }
    sums
}

#[track_caller]
fn assert_close(name: &str, actual: &[Vec<f64>], expected: &[Vec<f64>]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().flatten().zip(expected.iter().flatten()) {
        assert!((actual - expected).abs() < 1e-5, "{name}: {actual} is not {expected}");
    }
}

#[test]
fn cells_match_the_definition() {
    let samples = noise(400);
    for (size, length, hop, precision) in [
        (64, 64, 16, Precision::F32),
        (40, 64, 7, Precision::F32),
        (64, 64, 90, Precision::F32),
        (45, 45, 9, Precision::F64),
    ] {
        let transform = Transform { size, length, window: Window::Hann, precision };
        let job = Job::new(transform, Signal::from_slice(&samples), windows(-30, hop, 5));
        let job = job.reassigned_to(cells(transform, AXIS, HEIGHT));
        let expected = by_definition(&job, &samples);
        on_each_backend(&job).iter().for_each(|(name, actual)| assert_close(name, actual, &expected));

        let pair = |pair: &[Vec<f64>]| {
            (0..HEIGHT)
                .map(|row| pair.iter().map(|cell| cell[row]).sum::<f64>() / pair.len() as f64)
                .collect()
        };
        let means: Vec<_> = expected.chunks(2).map(pair).collect();
        on_each_backend(&job.pooled(2, Pool::Mean))
            .iter()
            .for_each(|(name, actual)| assert_close(name, actual, &means));
    }
}

#[test]
fn a_window_that_takes_two_launches_matches_the_definition() {
    let (samples, transform) = (noise(1500), Transform::plain(600, Window::Hann));
    let job = Job::new(transform, Signal::from_slice(&samples), windows(3, 450, 1));
    let job = job.reassigned_to(cells(transform, AXIS, HEIGHT));
    let mut device = open_within(|limits| Limits { local_bytes: 1 << 10, ..limits });
    assert_close("OpenCL", &columns(&mut device, &job), &by_definition(&job, &samples));
}

#[test]
fn edges_of_tiles_batches_and_rounds_leave_no_mark() {
    let (samples, transform) = (noise(40_000), Transform::plain(64, Window::Hann));
    let job = Job::new(transform, Signal::from_slice(&samples), windows(0, 8, 4500));
    let job = job.reassigned_to(cells(transform, AXIS, HEIGHT));
    let mut cramped =
        open_within(|limits| Limits { buffer_bytes: 64 << 10, launch_samples: 1 << 14, ..limits });
    for group in [1, 3, 1500] {
        let job = job.pooled(group, Pool::Max);
        let [(_, whole), (_, on_device)] = on_each_backend(&job);
        assert_close("in small rounds", &columns(&mut cramped, &job), &on_device);
        let tile = |first: usize| Job { windows: job.windows.part(first..first + 150 * group), ..job };
        let tiles: Vec<_> =
            (0..4500).step_by(150 * group).map(|first| on_each_backend(&tile(first))).collect();
        let joined =
            |backend: usize| tiles.iter().flat_map(|tile| tile[backend].1.clone()).collect::<Vec<_>>();
        assert_eq!(joined(0), whole);
        assert_close("in tiles", &joined(1), &on_device);
    }
}

#[test]
fn every_tapered_window_gathers_a_tone_at_its_level() {
    let samples: Vec<f32> =
        (0..4000).map(|n| (0.5 * (TAU * 6051.0 * f64::from(n) / RATE.hz()).sin()) as f32).collect();
    let axis = FrequencyAxis { scale: Scale::Linear, low: Hz(5000.0), high: Hz(7000.0) };
    for window in Window::ALL.into_iter().filter(|&window| window != Window::Rectangular) {
        let transform = Transform::plain(1024, window);
        let job = Job::new(transform, Signal::from_slice(&samples), windows(1000, 256, 2));
        for (name, cells) in on_each_backend(&job.reassigned_to(cells(transform, axis, 100)).in_decibels()) {
            assert!(
                cells.iter().all(|cell| (cell[52] + 6.02).abs() < 0.02),
                "{name}, {window}: {}",
                cells[0][52]
            );
        }
    }
}

//! Signals whose levels are known in closed form read true on every backend.

use std::f64::consts::TAU;

use super::{LENGTHS, LOG_AXIS, RATE, bands, noise, on_each_backend, windows};
use crate::backend::Job;
use crate::dsp::{Pool, RowMap, Window};
use crate::settings::Transform;
use crate::tape::Signal;
use crate::units::Hz;

const SIZE: usize = 4096;
const BIN_HZ: f64 = 48_000.0 / SIZE as f64;

/// Two windows' worth of cosines, each given as a frequency and an amplitude.
fn tones(tones: &[(f64, f64)]) -> Vec<f32> {
    let at =
        |n: usize| tones.iter().map(|(hz, size)| size * (TAU * hz * n as f64 / RATE.hz()).cos()).sum::<f64>();
    (0..2 * SIZE).map(|n| at(n) as f32).collect()
}

/// The mean levels of five overlapping windows.
fn levels(samples: &[f32], window: Window) -> Job<'_> {
    let job = Job::new(Transform::plain(SIZE, window), Signal::from_slice(samples), windows(0, SIZE / 4, 5));
    job.pooled(5, Pool::Mean).in_decibels()
}

#[track_caller]
fn assert_reads(job: Job<'_>, row: usize, expected: f64, tolerance: f64) {
    for (backend, columns) in on_each_backend(&job) {
        let (level, window) = (columns[0][row], job.transform.window);
        assert!((level - expected).abs() <= tolerance, "{backend}, {window}: row {row} reads {level}");
    }
}

#[test]
fn a_full_scale_sine_reads_zero_in_its_band_under_every_taper() {
    for (band, hz) in [120.0, 997.0, 10_007.0].into_iter().enumerate() {
        let samples = tones(&[(hz, 1.0)]);
        for window in Window::ALL.into_iter().filter(|&window| window != Window::Rectangular) {
            let job = levels(&samples, window);
            assert_reads(job.reduced_to(&bands(job.transform)), band, 0.0, 0.01);
        }
    }
}

#[test]
fn the_bands_of_noise_add_up_to_its_rms_level_at_every_size_and_overlap() {
    let samples = noise(1 << 18);
    let power = 2.0 * samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64;
    for size in LENGTHS {
        let transform = Transform::plain(size, Window::Hann);
        let rows = bands(transform);
        for hop in [size, size * 2 / 3, size / 2, size / 4, size / 16] {
            let count = (samples.len() - size) / hop + 1;
            let job = Job::new(transform, Signal::from_slice(&samples), windows(0, hop, count));
            for (backend, columns) in on_each_backend(&job.pooled(count, Pool::Mean).reduced_to(&rows)) {
                let error = 10.0 * (columns[0].iter().sum::<f64>() / power).log10();
                assert!(error.abs() < 0.05, "{backend}, size {size}, hop {hop}: off by {error} dB");
            }
        }
    }
}

#[test]
fn dc_and_nyquist_read_their_amplitude_in_a_bin_and_their_rms_level_in_a_band() {
    for (hz, bin, band) in [(0.0, 0, 0), (24_000.0, SIZE / 2, 2)] {
        let samples = tones(&[(hz, 0.5)]);
        let job = levels(&samples, Window::Hann);
        assert_reads(job, bin, 20.0 * 0.5f64.log10(), 0.001);
        assert_reads(job.reduced_to(&bands(job.transform)), band, 10.0 * 0.5f64.log10(), 0.001);
    }
}

#[test]
fn a_tone_at_minus_140_dbfs_reads_true_even_beside_a_full_scale_one() {
    let quiet = (700.0 * BIN_HZ, 1e-7);
    let alone = tones(&[quiet]);
    let job = levels(&alone, Window::Hann);
    assert_reads(job, 700, -140.0, 0.001);
    assert_reads(job.reduced_to(&bands(job.transform)), 2, -140.0, 0.001);
    // Rounding the loud tone to `f32` leaves noise some 35 dB below the quiet one.
    assert_reads(levels(&tones(&[quiet, (997.0, 1.0)]), Window::Hann), 700, -140.0, 0.5);
}

#[test]
fn a_mean_of_a_hundred_thousand_windows_does_not_drift() {
    let samples = vec![0.7; 100_255];
    let job =
        Job::new(Transform::plain(256, Window::Hann), Signal::from_slice(&samples), windows(0, 1, 100_000));
    assert_reads(job.pooled(100_000, Pool::Mean).in_decibels(), 0, 20.0 * 0.7f64.log10(), 0.0002);
}

#[test]
fn one_click_in_a_long_group_keeps_its_level() {
    let mut samples = vec![0.0; 1 << 18];
    samples[201_216] = 1.0;
    let job =
        Job::new(Transform::plain(256, Window::Hann), Signal::from_slice(&samples), windows(0, 64, 4000));
    // The click meets the peak of one window, which is 4/N.
    assert_reads(job.pooled(4000, Pool::Max).in_decibels(), 50, 20.0 * (4.0f64 / 256.0).log10(), 0.0002);
}

#[test]
fn silence_reads_minus_300_in_every_bin_and_row() {
    let job = levels(&[0.0; SIZE], Window::Hann);
    let rows = RowMap::pixels(job.transform.bins(RATE), LOG_AXIS, 400, Pool::Max);
    for job in [job, job.pooled(1, Pool::Max), job.reduced_to(&rows)] {
        for (backend, columns) in on_each_backend(&job) {
            assert!(columns.iter().flatten().all(|&level| level == -300.0), "{backend}");
        }
    }
}

#[test]
fn high_tones_keep_their_level_in_a_400_row_log_picture() {
    /// Hann's window reads this much low, half-way between bins.
    const SCALLOPING_DB: f64 = 1.4236;
    let rows = RowMap::pixels(Transform::plain(SIZE, Window::Hann).bins(RATE), LOG_AXIS, 400, Pool::Max);
    for hz in (0..=137).map(|step| 10_000.0 + f64::from(step) * 10_000.0 / 137.0) {
        let samples = tones(&[(hz, 1.0)]);
        let nearest_bin = Hz((hz / BIN_HZ).round() * BIN_HZ);
        let row = (LOG_AXIS.position_from_hz(nearest_bin) * 400.0) as usize;
        let job = levels(&samples, Window::Hann).pooled(5, Pool::Max).reduced_to(&rows);
        assert_reads(job, row, -SCALLOPING_DB / 2.0, SCALLOPING_DB / 2.0 + 0.001);
    }
}

//! Random jobs against the reference, on both backends. Each case follows from its seed alone.
//!
//! A case builds a program, which takes seconds, so few are run. `HERTZFALL_TEST_SEEDS=100..400` runs others.

use std::ops::Range;

use fastrand::Rng;

use super::reference::Reference;
use super::{LOG_AXIS, RATE, bands, columns, every_length, noise, open_within, small_gpu, windows};
use crate::backend::cpu::Cpu;
use crate::backend::opencl::Limits;
use crate::backend::{Backend, Job};
use crate::dsp::{Pool, RowMap, Window};
use crate::settings::{Precision, Transform};
use crate::tape::Signal;

/// The samples that a random job transforms at most, unless two windows have more.
const JOB_SAMPLES: usize = 1 << 19;

fn seeds() -> Range<u64> {
    let text = std::env::var("HERTZFALL_TEST_SEEDS").unwrap_or("0..6".to_owned());
    let (start, end) = text.split_once("..").unwrap();
    start.parse().unwrap()..end.parse().unwrap()
}

/// A length that is as likely to lie in one octave as in another.
fn random_length(random: &mut Rng) -> usize {
    let least = (4.0 + 16.0 * random.f64()).exp2() as usize;
    every_length().into_iter().find(|&length| length >= least).unwrap()
}

fn assert_conforms(job: &Job<'_>, device: &mut dyn Backend, case: &str) {
    let reference = Reference::of(job);
    reference.assert_matches(&format!("{case}, CPU"), &columns(&mut Cpu::default(), job));
    reference.assert_matches(&format!("{case}, OpenCL"), &columns(device, job));
}

/// Runs a job with random padding, hop and batch size for each kind of reduction.
fn assert_random_jobs_conform(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let length = random_length(random);
    let precision = if seed.is_multiple_of(2) { Precision::F32 } else { Precision::F64 };
    // Small buffers and short launches cut a job into batches and rounds at random places.
    let (buffer_bytes, launch_samples) = (length * random.usize(32..256), length * random.usize(1..400));
    let mut device = open_within(|limits| {
        let limits = if seed % 4 < 2 { limits } else { small_gpu(limits) };
        Limits { buffer_bytes: buffer_bytes.min(limits.buffer_bytes), launch_samples, ..limits }
    });
    for (has_rows, is_pooled) in [(false, false), (false, true), (true, false), (true, true)] {
        let size = if random.bool() { length } else { length.div_ceil(random.usize(2..=16)) };
        let transform = Transform { size, length, window: Window::Hamming, precision };
        let (hop, count) =
            (random.usize(1..=size * 5 / 4), random.usize(2..=(JOB_SAMPLES / length).clamp(2, 200)));
        let samples = noise(hop * (count - 1) + size);
        let start = random.i64(-(size as i64) / 2..=size as i64 / 2);
        let pool = if random.bool() { Pool::Max } else { Pool::Mean };
        let rows = match random.bool() {
            true => bands(transform),
            false => RowMap::pixels(transform.bins(RATE), LOG_AXIS, random.usize(1..600), pool),
        };
        let job = Job::new(transform, Signal::from_slice(&samples), windows(start, hop, count));
        let job = job.pooled(if is_pooled { random.usize(2..=count) } else { 1 }, pool);
        assert_conforms(
            &Job { rows: has_rows.then_some(&rows), ..job },
            &mut device,
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn random_lengths_hops_padding_and_batches_match_the_dft() {
    seeds().for_each(assert_random_jobs_conform);
}

#[test]
fn the_longest_lengths_run_on_a_small_gpu() {
    let mut device = open_within(small_gpu);
    // The second is 7 to the power of 7, whose grid is 2401 long.
    for (length, precision) in [(1 << 20, Precision::F32), (823_543, Precision::F64)] {
        let (samples, transform) =
            (noise(length), Transform { precision, ..Transform::plain(length, Window::Hamming) });
        let job = Job::new(transform, Signal::from_slice(&samples), windows(0, 1, 1));
        assert_conforms(&job, &mut device, "bins");
        assert_conforms(&job.reduced_to(&bands(transform)), &mut device, "bands");
    }
}

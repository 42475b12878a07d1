//! Every backend against an `f64` DFT. `drivers.rs` runs these tests again under Oclgrind.

use std::time::Instant;

use super::reference::Reference;
use super::{LENGTHS, LOG_AXIS, RATE, bands, columns, noise, on_each_backend, open_within, windows};
use crate::backend::Job;
use crate::backend::opencl::Limits;
use crate::dsp::{Pool, Row, RowMap, Window};
use crate::settings::{Channel, Precision, Transform};
use crate::tape::{Encoding, Format, Signal, Tape};
use crate::units::{Frame, Span};

fn assert_conforms(job: Job<'_>) {
    let reference = Reference::of(&job);
    for (backend, columns) in on_each_backend(&job) {
        reference.assert_matches(backend, &columns);
    }
}

/// Hamming's window doesn't fall to zero, so a wrong sample at either end shows.
fn hamming(size: usize) -> Transform {
    Transform::plain(size, Window::Hamming)
}

fn pixels(transform: Transform, height: usize, pool: Pool) -> RowMap {
    RowMap::pixels(transform.bins(RATE), LOG_AXIS, height, pool)
}

#[test]
fn lengths_from_256_to_8192_match_the_dft() {
    for length in LENGTHS {
        let samples = noise(2 * length);
        let job = Job::new(hamming(length), Signal::from_slice(&samples), windows(0, length / 4 + 1, 2));
        assert_conforms(job);
        assert_conforms(job.pooled(2, Pool::Mean).reduced_to(&bands(job.transform)));
    }
}

#[test]
fn windows_of_any_size_and_hop_are_padded_with_zeros() {
    let samples = noise(3000);
    for (size, hop) in [(256, 1), (256, 256), (256, 301), (255, 64), (100, 33), (16, 1000), (1, 1)] {
        let transform = Transform { length: 256, ..hamming(size) };
        assert_conforms(Job::new(transform, Signal::from_slice(&samples), windows(-3, hop, 19)));
    }
}

#[test]
fn samples_outside_the_signals_span_count_as_zeros() {
    let samples = noise(2000);
    for (start, end) in [(0, 2000), (301, 1000), (500, 503), (0, 0)] {
        let signal = Signal::from_slice(&samples).within(Span::new(Frame(start), Frame(end)));
        let job = Job::new(hamming(256), signal, windows(-400, 150, 18));
        assert_conforms(job);
        assert_conforms(job.pooled(4, Pool::Mean).in_decibels());
        assert_conforms(Job { windows: windows(1 << 40, 64, 2), ..job });
    }
}

#[test]
fn groups_of_any_size_are_pooled_and_the_last_may_be_short() {
    let samples = noise(4000);
    for pool in [Pool::Max, Pool::Mean] {
        for (count, group) in [(0, 3), (1, 1), (37, 2), (7, 100), (70, 33), (90, 90)] {
            let job = Job::new(hamming(256), Signal::from_slice(&samples), windows(0, 41, count));
            assert_conforms(job.pooled(group, pool));
        }
    }
}

#[test]
fn every_kind_of_row_matches_its_definition() {
    let (samples, transform) = (noise(2000), hamming(256));
    // Ranges that start and end on, before and after the multiples of a team's size.
    let ranges = [(0, 0), (0, 1), (0, 128), (31, 64), (32, 63), (30, 97), (33, 40), (127, 128), (128, 128)];
    let sum = |(first, last)| Row::Sum { first, last, first_weight: 0.3, weight: 1.5, last_weight: 0.7 };
    let maps = [
        RowMap::new(ranges.map(sum).to_vec()),
        RowMap::new(ranges.map(|(first, last)| Row::Max { first, last }).to_vec()),
        bands(transform),
        pixels(transform, 9, Pool::Mean),
        pixels(transform, 4320, Pool::Max),
    ];
    for map in &maps {
        let job = Job::new(transform, Signal::from_slice(&samples), windows(0, 64, 2)).reduced_to(map);
        assert_conforms(job);
        assert_conforms(Job { windows: windows(0, 64, 20), ..job }.pooled(17, Pool::Max).in_decibels());
    }
}

#[test]
fn jobs_larger_than_the_devices_buffers_run_in_batches() {
    let mut backend = open_within(|limits| Limits { buffer_bytes: 4096, ..limits });
    let (samples, rows) = (noise(5000), bands(hamming(256)));
    for (hop, count, group) in [(64, 30, 1), (64, 40, 3), (32, 130, 60), (300, 15, 9)] {
        let job = Job::new(hamming(256), Signal::from_slice(&samples), windows(-128, hop, count));
        for job in [job.pooled(group, Pool::Max), job.pooled(group, Pool::Mean).reduced_to(&rows)] {
            Reference::of(&job).assert_matches("OpenCL", &columns(&mut backend, &job));
        }
    }
}

#[test]
fn jobs_too_long_for_one_launch_run_in_rounds() {
    let mut backend = open_within(|limits| Limits { launch_samples: 20 * 256, ..limits });
    let (samples, rows) = (noise(3000), bands(hamming(256)));
    for (count, group) in [(45, 1), (47, 3), (70, 37), (41, 1000)] {
        let job = Job::new(hamming(256), Signal::from_slice(&samples), windows(-128, 32, count));
        for job in [job.pooled(group, Pool::Max), job.pooled(group, Pool::Mean).reduced_to(&rows)] {
            Reference::of(&job).assert_matches("OpenCL", &columns(&mut backend, &job));
        }
    }
}

/// Takes every route through the kernels of one length, on a device with this much local memory.
fn assert_every_route_conforms(length: usize, precision: Precision, local_bytes: usize) {
    let mut backend = open_within(|limits| Limits { local_bytes, work_items: 16, ..limits });
    let transform = Transform { precision, ..hamming(length) };
    let (samples, bands, pixels) = (noise(2 * length), bands(transform), pixels(transform, 40, Pool::Max));
    let job = |count| Job::new(transform, Signal::from_slice(&samples), windows(-3, length / 16 + 2, count));
    for job in [
        job(3),
        job(2).reduced_to(&bands),
        job(3).pooled(2, Pool::Max).reduced_to(&pixels),
        job(17).pooled(17, Pool::Mean).in_decibels(),
    ] {
        Reference::of(&job).assert_matches("OpenCL", &columns(&mut backend, &job));
    }
}

#[test]
fn a_window_of_mixed_radices_fits_one_launch_in_little_local_memory() {
    assert_every_route_conforms(600, Precision::F32, 1536);
}

#[test]
fn a_window_of_odd_length_fits_one_launch_in_double_precision() {
    assert_every_route_conforms(143, Precision::F64, 16 << 10);
}

#[test]
fn a_window_too_long_for_local_memory_takes_two_launches() {
    assert_every_route_conforms(1296, Precision::F32, 2048);
}

#[test]
fn a_window_of_odd_length_takes_two_launches_in_double_precision_a_word_at_a_time() {
    assert_every_route_conforms(1225, Precision::F64, 256);
}

#[test]
fn integers_that_travel_at_their_own_width_give_what_floats_do() {
    let mut backend = open_within(|limits| Limits { fewest_packed: 0, ..limits });
    // The last file has more bits than it says.
    for (stated, bits) in [(8, 8), (16, 16), (24, 24), (16, 20)] {
        let full = (1 << (bits - 1)) as f32;
        let mut samples: Vec<_> = noise(301).iter().map(|sample| (sample * full).floor() / full).collect();
        samples[100..102].copy_from_slice(&[-1.0, 1.0 - 1.0 / full]);
        let tape = Tape::new(Format { encoding: Encoding::Integer(stated), ..Format::float(48_000, 1) });
        tape.append(&samples, Instant::now());
        let [integers, floats] =
            [Signal::from_tape(&tape, Channel::Mix), Signal::from_slice(&samples)].map(|signal| {
                columns(
                    &mut backend,
                    &Job::new(Transform::plain(256, Window::Hann), signal, windows(-3, 60, 2)),
                )
            });
        assert_eq!(integers, floats, "{bits} bits");
    }
}

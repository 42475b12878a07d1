//! Samples that stay on the device between jobs.

use std::time::Instant;

use super::{columns, noise, open_within, windows};
use crate::backend::cpu::Cpu;
use crate::backend::opencl::spy::calls_of;
use crate::backend::opencl::{Limits, OpenCl};
use crate::backend::{Backend, Job, Route};
use crate::dsp::{Pool, Window};
use crate::settings::{Channel, Transform};
use crate::tape::{Format, GapCause, Signal, Tape};
use crate::units::{Frames, Span};

/// The samples in a page of the small device, which has room for eight.
const PAGE: usize = 2048;
const UPLOAD: &str = "clEnqueueWriteBuffer";

fn small_device() -> OpenCl {
    open_within(|limits| Limits { buffer_bytes: 16 * PAGE, kept_bytes: 32 * PAGE, ..limits })
}

fn keeping_device() -> OpenCl {
    let mut backend = small_device();
    backend.keep_samples();
    backend
}

/// Windows of 256 at a hop of 64, which read exactly `length` frames from `start` on.
fn job(signal: Signal<'_>, start: i64, length: usize) -> Job<'_> {
    let windows = windows(start, 64, (length - 256) / 64 + 1);
    Job::new(Transform::plain(256, Window::Hamming), signal, windows).pooled(4, Pool::Max)
}

fn count_calls(name: &str, backend: &mut OpenCl, job: &Job<'_>) -> usize {
    calls_of(|_| false, || drop(columns(backend, job))).into_iter().filter(|&call| call == name).count()
}

#[test]
fn kept_samples_read_as_streamed_ones_while_a_tape_grows_and_is_forgotten() {
    let (mut keeping, mut streaming, samples) = (keeping_device(), small_device(), noise(36_000));
    for origin in [0, (1 << 32) - 5001] {
        let tape = Tape::new(Format::float(48_000, 2));
        tape.append_gap(Frames(origin), GapCause::Overrun);
        for block in samples.chunks(2 * 3001) {
            tape.append(block, Instant::now());
            let (mix, end) = (Signal::from_tape(&tape, Channel::Mix), tape.span().end);
            let middle = mix.within(Span::new(end - Frames(2500), end - Frames(700)));
            // The signals above were made while the tape still had these frames.
            tape.forget_before(end - Frames(7000));
            for signal in [middle, mix, Signal::from_tape(&tape, Channel::Side)] {
                let job = job(signal, end.0 - 9001, 9600);
                for job in [job, job.pooled(job.windows.count, Pool::Max)] {
                    let actual = columns(&mut keeping, &job);
                    assert_eq!(keeping.route(&job), Route::Kept);
                    assert_eq!(actual, columns(&mut streaming, &job));
                    let expected = columns(&mut Cpu::default(), &job).concat();
                    assert!(actual.concat().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6));
                }
            }
        }
    }
}

#[test]
fn a_job_uploads_only_what_it_reads_and_the_device_lacks() {
    let (tape, mut backend) = (Tape::of(48_000, 1, &noise(8 * PAGE)), keeping_device());
    let part = |start, length| job(Signal::from_tape(&tape, Channel::Mix), start, length);
    assert_eq!(count_calls(UPLOAD, &mut backend, &part(512, 512)), 1);
    assert_eq!(
        [511, 512, 513].map(|start| backend.route(&part(start, 512)) == Route::Kept),
        [false, true, false]
    );
    // One batch, which lacks both sides of the first part and the start of the second page.
    assert_eq!(count_calls(UPLOAD, &mut backend, &part(0, PAGE + 512)), 3);
    let other = Job { transform: Transform::plain(256, Window::Hann), ..part(100, PAGE) };
    assert_eq!(count_calls(UPLOAD, &mut backend, &other), 0);
    backend.forget_samples();
    assert_eq!(count_calls(UPLOAD, &mut backend, &other), 2);
}

#[test]
fn the_pages_used_longest_ago_make_room_within_the_budget() {
    let (tape, mut backend) = (Tape::of(48_000, 1, &noise(20 * PAGE)), keeping_device());
    let signal = Signal::from_tape(&tape, Channel::Mix);
    let page = |number: i64| job(signal, number * PAGE as i64, PAGE);
    for number in (0..8).chain([0]) {
        columns(&mut backend, &page(number));
    }
    for number in 8..12 {
        assert_eq!(count_calls("clCreateBuffer", &mut backend, &page(number)), 0);
    }
    // Neither a job that is too long for the budget nor a single window takes a page.
    for job in [job(signal, 0, 20 * PAGE), job(signal, 15 * PAGE as i64, 256)] {
        assert_eq!(count_calls("clEnqueueCopyBuffer", &mut backend, &job), 0);
    }
    let kept: Vec<_> = (0..20).filter(|&number| backend.route(&page(number)) == Route::Kept).collect();
    assert_eq!(kept, [0, 5, 6, 7, 8, 9, 10, 11]);
    assert_eq!(columns(&mut backend, &page(11)), columns(&mut small_device(), &page(11)));
}

#[test]
fn a_device_that_fails_to_keep_samples_streams_them() {
    let (tape, mut backend) = (Tape::of(48_000, 1, &noise(8 * PAGE)), keeping_device());
    let job = job(Signal::from_tape(&tape, Channel::Mix), 0, 8 * PAGE);
    let expected = columns(&mut small_device(), &job);
    let run = || assert_eq!(columns(&mut backend, &job), expected);
    assert!(calls_of(|call| call == "clEnqueueCopyBuffer", run).contains(&"clEnqueueCopyBuffer"));
    assert_eq!(count_calls("clEnqueueCopyBuffer", &mut backend, &job), 0);
}

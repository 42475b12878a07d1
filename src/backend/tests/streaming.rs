//! Batches on their way through the device: what they ask of the driver, and what a failure leaves behind.

use super::reference::Reference;
use super::{bands, columns, noise, on_each_backend, test_device, windows};
use crate::backend::opencl::OpenCl;
use crate::backend::opencl::spy::calls_of;
use crate::backend::{Backend, Job, Values};
use crate::dsp::{Pool, Window};
use crate::settings::{Channel, Transform};
use crate::tape::{Signal, Tape};

/// A device so small that a few dozen windows take several batches.
fn small_device() -> OpenCl {
    let mut device = test_device();
    device.limits.buffer_bytes = 32 << 10;
    OpenCl::open(&device).unwrap()
}

/// A job of one batch, one of many, and one whose only column takes many.
fn jobs(samples: &[f32]) -> [Job<'_>; 3] {
    let transform = Transform::plain(256, Window::Hamming);
    let job = |count| Job::new(transform, Signal::from_slice(samples), windows(-128, 200, count));
    [job(1), job(50), job(60).pooled(60, Pool::Mean)]
}

#[test]
fn a_repeated_job_builds_and_allocates_nothing() {
    let (samples, mut backend, mut values) = (noise(12_000), small_device(), Values::default());
    let mut run_all = || jobs(&samples).iter().for_each(|job| backend.run(job, &mut values).unwrap());
    let makes =
        |call: &&str| ["clCreate", "clBuild", "clEnqueueMap"].iter().any(|verb| call.starts_with(verb));
    assert!(calls_of(|_| false, &mut run_all).iter().any(makes));
    assert_eq!(calls_of(|_| false, &mut run_all).into_iter().find(makes), None);
    assert_eq!(allocation_counter::measure(run_all).count_total, 0);
}

#[test]
fn several_batches_are_queued_before_the_host_waits_for_any() {
    let (samples, mut backend) = (noise(12_000), small_device());
    let calls = calls_of(|_| false, || drop(columns(&mut backend, &jobs(&samples)[1]))).join(" ");
    // New pinned memory is waited for too, and is no batch.
    let calls = calls.replace("clEnqueueMapBuffer clFlush clWaitForEvents", "");
    let before_waiting = calls.split(' ').take_while(|call| !["clWaitForEvents", "clFinish"].contains(call));
    assert!(before_waiting.filter(|&call| call == "clEnqueueReadBuffer").count() >= 3, "{calls}");
}

#[test]
fn a_failure_at_any_call_is_reported_and_spoils_no_later_job() {
    let (samples, mut backend) = (noise(12_000), small_device());
    let can_fail = |call: &str| ["clEnqueue", "clFlush", "clWait"].iter().any(|verb| call.starts_with(verb));
    for job in jobs(&samples) {
        let expected = columns(&mut backend, &job);
        Reference::of(&job).assert_matches("OpenCL", &expected);
        let calls = calls_of(|_| false, || drop(columns(&mut backend, &job)));
        for failing in 1..=calls.iter().filter(|call| can_fail(call)).count() {
            let mut count = 0;
            let refuses = move |call: &str| {
                count += usize::from(can_fail(call));
                can_fail(call) && count == failing
            };
            // The failed job's samples and result are freed at once, and differ from the next job's.
            let fail = || {
                let signal = vec![0.5; samples.len()];
                let job = Job { signal: Signal::from_slice(&signal), ..job };
                assert!(backend.run(&job, &mut Values::default()).is_err(), "call {failing} of {calls:?}");
            };
            calls_of(refuses, fail);
            assert_eq!(columns(&mut backend, &job), expected, "after call {failing}");
        }
    }
}

#[test]
fn memory_that_a_copy_may_still_be_using_is_never_released() {
    let released = |is_lost: bool| {
        let (samples, mut backend) = (noise(300), small_device());
        let mut is_queued = false;
        let refuses = move |call: &str| {
            is_queued |= call == "clEnqueueReadBuffer";
            is_lost && is_queued && ["clWaitForEvents", "clFinish"].contains(&call)
        };
        columns(&mut backend, &jobs(&samples)[0]);
        let calls = calls_of(refuses, move || {
            assert_eq!(backend.run(&jobs(&samples)[0], &mut Values::default()).is_err(), is_lost);
        });
        calls.iter().filter(|&&call| call == "clReleaseMemObject").count()
    };
    // One upload and one read-back were under way.
    assert_eq!(released(true), released(false) - 2);
}

#[test]
fn a_job_that_all_cores_stage_matches_the_cpu() {
    let tape = Tape::of(48_000, 2, &noise(10_000_000));
    let transform = Transform::plain(256, Window::Hamming);
    let rows = bands(transform);
    for hop in [250, 260] {
        let job = Job::new(transform, Signal::from_tape(&tape, Channel::Mix), windows(-128, hop, 19_000));
        let [(_, expected), (_, actual)] = on_each_backend(&job.reduced_to(&rows));
        assert_eq!(actual.len(), 19_000);
        for (actual, expected) in actual.iter().zip(&expected) {
            let total: f64 = expected.iter().sum();
            assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5 * total));
        }
    }
}

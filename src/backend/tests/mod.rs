//! Tests that every backend must pass, and tests of choosing and losing a device.
//!
//! `HERTZFALL_TEST_DEVICE` picks the OpenCL device, as `--device` would. The default is the best one.

mod conformance;
mod crossed;
mod drivers;
mod fallback;
mod levels;
mod order;
mod properties;
mod reassigned;
mod reference;
#[cfg(not(target_vendor = "apple"))]
mod resident;
mod scanned;
#[cfg(not(target_vendor = "apple"))]
mod streaming;

use std::sync::LazyLock;

use parking_lot::Mutex;

use super::choice::candidates;
use super::cpu::Cpu;
use super::opencl::{Device, Limits, OpenCl};
use super::{Backend, Job, Values};
use crate::dsp::{FrequencyAxis, RowMap, Scale, Windows};
use crate::settings::{Precision, Transform};
use crate::units::{Frame, Frames, Hz, SampleRate};

const DEVICE_VARIABLE: &str = "HERTZFALL_TEST_DEVICE";
const RATE: SampleRate = SampleRate(48_000);
const LOG_AXIS: FrequencyAxis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: Hz(24_000.0) };
/// The lengths that the program picks by itself.
const LENGTHS: [usize; 6] = [256, 512, 1024, 2048, 4096, 8192];

/// Every length from 16 to 1048576 whose prime factors are at most 13, ascending.
pub(super) fn every_length() -> Vec<usize> {
    let multiples = |length, prime| std::iter::successors(Some(length), move |length| Some(length * prime));
    let mut lengths = [2, 3, 5, 7, 11, 13].into_iter().fold(vec![1], |lengths, prime| {
        lengths
            .into_iter()
            .flat_map(|length| multiples(length, prime).take_while(|&length| length <= 1 << 20))
            .collect()
    });
    lengths.retain(|&length| length >= 16);
    lengths.sort_unstable();
    lengths
}

/// The test device, with its limits lowered by `lower`.
fn open_within(lower: impl FnOnce(Limits) -> Limits) -> OpenCl {
    let mut device = test_device();
    device.limits = lower(device.limits);
    OpenCl::open(&device).unwrap()
}

/// The limits of the smallest GPU that must run every length.
fn small_gpu(limits: Limits) -> Limits {
    Limits { local_bytes: 16 << 10, work_items: 64, buffer_bytes: 128 << 20, ..limits }
}

pub(super) fn test_device() -> Device {
    let choice = std::env::var(DEVICE_VARIABLE).unwrap_or("opencl".to_owned()).parse().unwrap();
    candidates(&choice, Device::all()).unwrap().remove(0)
}

/// The job's columns, with the name of the backend that made them.
///
/// All tests share one device, so each program is built once and every buffer holds stale values.
fn on_each_backend(job: &Job<'_>) -> [(&'static str, Vec<Vec<f64>>); 2] {
    static OPENCL: LazyLock<Mutex<OpenCl>> =
        LazyLock::new(|| Mutex::new(OpenCl::open(&test_device()).unwrap()));
    [("CPU", columns(&mut Cpu::default(), job)), ("OpenCL", columns(&mut *OPENCL.lock(), job))]
}

fn columns(backend: &mut dyn Backend, job: &Job<'_>) -> Vec<Vec<f64>> {
    let mut values = Values::default();
    match job.transform.precision {
        Precision::F32 => values.room_for_singles(job).fill(f32::NAN),
        Precision::F64 => values.room_for_doubles(job).fill(f64::NAN),
    }
    backend.run(job, &mut values).unwrap();
    values.columns().map(Iterator::collect).collect()
}

/// Checks one small job against the DFT.
pub(super) fn assert_works(backend: &mut dyn Backend) {
    let (samples, transform) = (noise(300), Transform::plain(256, crate::dsp::Window::Hann));
    let job = Job::new(transform, crate::tape::Signal::from_slice(&samples), windows(0, 40, 2));
    reference::Reference::of(&job).assert_matches("OpenCL", &columns(backend, &job));
}

fn windows(start: i64, hop: usize, count: usize) -> Windows {
    Windows { start: Frame(start), hop: Frames::of(hop), count }
}

fn bands(transform: Transform) -> RowMap {
    RowMap::bands(transform.bins(RATE), &[0.0, 250.0, 4000.0, 24_000.0].map(Hz), transform.noise_bins())
}

/// White noise, uniform between −1 and 1.
fn noise(length: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..length).map(|_| 2.0 * random.f32() - 1.0).collect()
}

//! Windowed transforms and their reductions, on the CPU or through OpenCL.

mod choice;
mod compute;
mod cpu;
mod device;
mod error;
mod interface;
mod job;
mod opencl;
mod order;
mod recent;
mod scan;
mod self_check;
#[cfg(test)]
mod tests;

pub(crate) use choice::list_devices;
pub(crate) use compute::{Compute, Pace};
pub(crate) use cpu::yield_to_other_threads;
pub(crate) use device::{DeviceInfo, DeviceKind};
pub(crate) use job::{Job, Partner, Product, Route, Shape, Unit, Values};
#[cfg(feature = "benchmarks")]
pub(crate) use opencl::Stopwatch;
pub(crate) use opencl::crash::{driver_has_crashed, end_process, forget_driver_crash};
pub(crate) use opencl::read_kernels_from;
pub(crate) use order::{Ranked, Runs};
pub(crate) use scan::{Candidate, Patch, Scan, Templates, tones};

pub(crate) use self::error::BackendError;
pub(crate) use self::interface::Backend;

//! Times the kernels alone, for benchmarks.

use std::time::{Duration, Instant};

use ocl::core::{Mem, OclPrm};

use super::driver::Buffer;
use super::kernels::Resident;
use super::program::Program;
use super::{Device, OpenCl};
use crate::backend::choice::candidates;
use crate::backend::error::Result;
use crate::backend::{DeviceInfo, Job};
use crate::settings::DeviceChoice;

/// A device that holds a copy of some samples.
pub(crate) struct Stopwatch {
    pub(crate) device: DeviceInfo,
    backend: OpenCl,
    samples: Mem,
    length: usize,
    values: Buffer,
}

impl Stopwatch {
    pub(crate) fn new(choice: &DeviceChoice, samples: &[f32]) -> anyhow::Result<Self> {
        let device = candidates(choice, Device::all())?.into_iter().next();
        let device = device.ok_or_else(|| anyhow::anyhow!("\"{choice}\" is not an OpenCL device"))?;
        let backend = OpenCl::open(&device)?;
        Ok(Self {
            samples: backend.context.table(samples)?,
            length: samples.len(),
            values: backend.context.buffer(1)?,
            device: device.info,
            backend,
        })
    }

    /// Runs `job` on the held samples as one batch, and times it by the host's clock until the device is idle.
    pub(crate) fn time(&mut self, job: &Job<'_>) -> Result<Duration> {
        let shape = job.shape();
        let OpenCl { context, limits, programs, batches, .. } = &mut self.backend;
        let program = programs.get_or_make(shape, || Program::build(context, shape, *limits))?;
        let windows = Resident {
            samples: &self.samples,
            valid: 0..self.length as i64,
            start: job.windows.start.0,
            hop: job.windows.hop.0,
            count: job.windows.count as u32,
            done: 0,
        };
        let start = Instant::now();
        batches.launcher.enqueue(program, job, &windows, &mut self.values)?;
        batches.launcher.queue.finish()?;
        Ok(start.elapsed())
    }

    /// Fetches the result of the job that was timed last.
    pub(crate) fn read<T: OclPrm>(&self, out: &mut [T]) -> Result<()> {
        self.backend.batches.launcher.queue.read(&self.values, out)
    }
}

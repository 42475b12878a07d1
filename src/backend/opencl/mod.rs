//! The OpenCL backend: fused kernels from `kernels/`, on any OpenCL 1.2 device.
//!
//! A job has a [`Shape`], for which a [`Program`] is planned and built once. [`Batches`]
//! cuts the job to fit the device and uploads its samples, and `launch` queues the kernels.

#![allow(unsafe_code, reason = "OpenCL is a C interface")]

mod batches;
mod cache;
mod devices;
mod driver;
mod kernels;
mod launch;
#[cfg(not(target_vendor = "apple"))]
mod loader;
mod pinned;
mod plan;
mod pool;
mod program;
mod reassign;
mod resident;
mod source;
#[cfg(all(test, not(target_vendor = "apple")))]
pub(super) mod spy;
#[cfg(feature = "benchmarks")]
mod stopwatch;
mod tables;
mod team;
mod transfer;

use std::thread::{self, JoinHandle};

use batches::Batches;
pub(crate) use devices::{Device, Limits};
use driver::Context;
use program::Program;
pub(crate) use source::{kernels_are_the_users, read_kernels_from};
#[cfg(feature = "benchmarks")]
pub(crate) use stopwatch::Stopwatch;

use super::recent::Recent;
use super::self_check::self_check;
use super::{Backend, BackendError, Job, Route, Shape, Values};
use crate::settings::{Precision, Transform};

type Result<T> = std::result::Result<T, BackendError>;

/// An open OpenCL device.
pub(crate) struct OpenCl {
    context: Context,
    limits: Limits,
    batches: Batches,
    programs: Recent<Shape, Program, 24>,
    /// The one program that is being built in the background.
    building: Option<JoinHandle<Result<Program>>>,
}

impl OpenCl {
    /// Opens the device, and builds nothing yet.
    pub(crate) fn open(device: &Device) -> Result<Self> {
        let (context, limits) = (Context::new(device)?, device.limits);
        let batches = Batches::new(&context, limits)?;
        Ok(Self { context, limits, batches, programs: Recent::default(), building: None })
    }

    /// Makes every later job fail in the driver, by swapping in a queue from another context.
    #[cfg(test)]
    pub(super) fn lose_queue(&mut self, device: &Device) {
        self.batches.launcher.queue = Context::new(device).unwrap().queue().unwrap();
    }

    /// Builds and checks a program on another thread. Some drivers compile a kernel only when it is first
    /// launched, and the check launches them all.
    fn start_building(&mut self, shape: Shape) -> Result<()> {
        let (context, limits) = (self.context.clone(), self.limits);
        let build = move || {
            let program = Program::build(&context, shape, limits)?;
            let mut batches = Batches::new(&context, limits)?;
            self_check(shape, |job, out| batches.run(&program, job, out))?;
            Ok(program)
        };
        let thread = thread::Builder::new().name("kernel build".to_owned()).spawn(build);
        self.building = Some(thread.map_err(|error| BackendError::Failed(error.to_string()))?);
        Ok(())
    }
}

impl Backend for OpenCl {
    fn supports(&self, transform: Transform) -> bool {
        transform.precision == Precision::F32 || self.limits.has_doubles
    }

    fn prepare(&mut self, shape: Shape) -> Result<bool> {
        if let Some(thread) = self.building.take_if(|thread| thread.is_finished()) {
            let program =
                thread.join().map_err(|_| BackendError::Failed("a kernel build crashed".to_owned()))??;
            self.programs.get_or_make(program.shape, || Result::Ok(program))?;
        }
        let is_built = self.programs.contains(&shape);
        if !is_built && self.building.is_none() {
            self.start_building(shape)?;
        }
        Ok(is_built)
    }

    fn keep_samples(&mut self) {
        self.batches.start_pages();
    }

    fn forget_samples(&mut self) {
        if self.batches.pages.is_some() {
            self.batches.start_pages();
        }
    }

    fn route(&self, job: &Job<'_>) -> Route {
        match &self.batches.pages {
            _ if !self.programs.contains(&job.shape()) => Route::Cpu,
            Some(pages) if pages.serve(job) => Route::Kept,
            _ => Route::Streamed,
        }
    }

    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<()> {
        let shape = job.shape();
        let program =
            self.programs.get_or_make(shape, || Program::build(&self.context, shape, self.limits))?;
        self.batches.run(program, job, out)
    }
}

impl Drop for OpenCl {
    /// Waits for a build, because a driver's compiler may crash if the process exits under it.
    fn drop(&mut self) {
        drop(self.building.take().map(JoinHandle::join));
    }
}

//! The OpenCL backend: fused kernels from `kernels/`, on any OpenCL 1.2 device.
//!
//! A job has a [`Shape`], for which a [`Program`] is planned and built once. [`Batches`]
//! cuts the job to fit the device and uploads its samples, and `launch` queues the kernels.

#![allow(unsafe_code, reason = "OpenCL is a C interface")]

mod batches;
mod building;
mod cache;
pub(super) mod crash;
mod cross;
mod devices;
mod driver;
mod kernels;
mod launch;
#[cfg(not(target_vendor = "apple"))]
mod loader;
mod pieces;
mod pinned;
mod plan;
mod pool;
mod program;
mod reassign;
mod resident;
mod scan;
mod sort;
mod source;
#[cfg(all(test, not(target_vendor = "apple")))]
pub(super) mod spy;
mod staging;
#[cfg(feature = "benchmarks")]
mod stopwatch;
mod tables;
mod team;
mod timeout;
mod transfer;
mod units;

use batches::Batches;
use building::Building;
pub(crate) use devices::{Device, Limits};
use driver::Context;
use program::Program;
use sort::Sorter;
pub(crate) use source::{kernels_are_the_users, read_kernels_from};
#[cfg(feature = "benchmarks")]
pub(crate) use stopwatch::Stopwatch;

use self::scan::Scanner;
use super::error::Result;
use super::recent::Recent;
use super::scan::{Candidate, Scan};
use super::self_check::self_check;
use super::{Backend, Job, Ranked, Route, Runs, Shape, Values};
use crate::settings::{Precision, Transform};

/// An open OpenCL device.
pub(crate) struct OpenCl {
    context: Context,
    limits: Limits,
    batches: Batches,
    programs: Recent<Shape, Program, 24>,
    /// The one program that is being built in the background.
    building: Building<Program>,
    sorter: Option<Sorter>,
    building_sorter: Building<Sorter>,
    scanner: Option<Scanner>,
    building_scanner: Building<Scanner>,
}

impl OpenCl {
    /// Opens the device, and builds nothing yet.
    pub(crate) fn open(device: &Device) -> Result<Self> {
        let (context, limits) = (Context::new(device)?, device.limits);
        let batches = Batches::new(&context, limits)?;
        let (building, building_sorter) = (Building::idle(), Building::idle());
        Ok(Self {
            context,
            limits,
            batches,
            programs: Recent::default(),
            building,
            sorter: None,
            scanner: None,
            building_scanner: Building::idle(),
            building_sorter,
        })
    }

    /// Makes every later job fail in the driver, by swapping in a queue from another context.
    #[cfg(test)]
    pub(super) fn lose_queue(&mut self, device: &Device) {
        let foreign = Context::new(device).unwrap().queue().unwrap();
        self.sorter.iter_mut().for_each(|sorter| sorter.queue = foreign.clone());
        self.batches.launcher.queue = foreign;
    }

    /// Builds and checks a program on another thread. Some drivers compile a kernel only when it is first
    /// launched, and the check launches them all.
    fn start_building(&mut self, shape: Shape) -> Result<()> {
        let (context, limits) = (self.context.clone(), self.limits);
        self.building.start(move || {
            let program = Program::build(&context, shape, limits)?;
            let mut batches = Batches::new(&context, limits)?;
            self_check(shape, |job, out| batches.run(&program, job, out))?;
            Ok(program)
        })
    }
}

impl Backend for OpenCl {
    fn supports(&self, transform: Transform) -> bool {
        transform.precision == Precision::F32 || self.limits.has_doubles
    }

    fn prepare(&mut self, shape: Shape) -> Result<bool> {
        if let Some(program) = self.building.take()? {
            self.programs.get_or_make(program.shape, || Result::Ok(program))?;
        }
        let is_built = self.programs.contains(&shape);
        if !is_built {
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

    fn prepare_scanning(&mut self) -> Result<bool> {
        self.scanner = self.building_scanner.take()?.or(self.scanner.take());
        if self.scanner.is_none() {
            let (context, limits) = (self.context.clone(), self.limits);
            self.building_scanner.start(move || Scanner::build(&context, limits))?;
        }
        Ok(self.scanner.is_some())
    }

    fn scan(&mut self, job: &Job<'_>, scan: Scan<'_>) -> Result<Option<Vec<Candidate>>> {
        let (shape, size) = (job.shape(), [job.column_count(), job.height()]);
        // A candidate takes four values, and a buffer's size is rounded up.
        if 8 * size[0] * size[1] > self.limits.buffer_values() {
            return Ok(None);
        }
        let program =
            self.programs.get_or_make(shape, || Program::build(&self.context, shape, self.limits))?;
        let scanner = self.scanner.take().map_or_else(|| Scanner::build(&self.context, self.limits), Ok)?;
        self.batches.start(program, job)?;
        self.scanner
            .insert(scanner)
            .scan(&self.batches.launcher.queue, scan, &self.batches.columns.memory, size)
            .map(Some)
    }

    fn wins_at_sorting(&self, runs: Runs<'_>) -> bool {
        runs.values.len() >= self.limits.fewest_sorted && runs.length <= sort::longest_run(self.limits)
    }

    fn prepare_sorting(&mut self) -> Result<bool> {
        self.sorter = self.building_sorter.take()?.or(self.sorter.take());
        if self.sorter.is_none() {
            let (context, limits) = (self.context.clone(), self.limits);
            self.building_sorter.start(move || Sorter::build(&context, limits))?;
        }
        Ok(self.sorter.is_some())
    }

    fn sort(&mut self, runs: Runs<'_>, out: &mut Vec<Ranked>) -> Result<()> {
        let sorter = self.sorter.take().map_or_else(|| Sorter::build(&self.context, self.limits), Ok)?;
        self.sorter.insert(sorter).sort(runs, out)
    }
}

//! Windowed transforms and their reductions, on the CPU or through OpenCL.

mod choice;
mod compute;
mod cpu;
mod device;
mod job;
mod opencl;
mod order;
mod recent;
mod self_check;
#[cfg(test)]
mod tests;

pub(crate) use compute::Compute;
pub(crate) use cpu::yield_to_other_threads;
pub(crate) use device::{DeviceInfo, DeviceKind, list_devices};
pub(crate) use job::{Job, Partner, Product, Route, Shape, Unit, Values};
#[cfg(feature = "benchmarks")]
pub(crate) use opencl::Stopwatch;
pub(crate) use opencl::crash::{driver_has_crashed, end_process, forget_driver_crash};
pub(crate) use opencl::read_kernels_from;
pub(crate) use order::{Ranked, Runs};

use std::time::Duration;

use crate::dsp::Window;
use crate::settings::{Precision, Transform};

/// Something that runs jobs. A job's result depends on the job alone, so it may be run again elsewhere.
pub(crate) trait Backend: Send {
    /// Whether jobs with this transform can run here.
    fn supports(&self, _transform: Transform) -> bool {
        true
    }

    /// Whether any job in this precision can run here.
    fn has_precision(&self, precision: Precision) -> bool {
        self.supports(Transform { precision, ..Transform::plain(256, Window::Hann) })
    }

    /// Whether a job of this shape would start at once. If not, gets ready on another thread.
    fn prepare(&mut self, _shape: Shape) -> Result<bool, BackendError> {
        Ok(true)
    }

    /// Keeps the samples that jobs read from tapes, if that makes later jobs faster.
    fn keep_samples(&mut self) {}

    /// Drops the samples that have been kept so far.
    fn forget_samples(&mut self) {}

    /// How the job would run if it had to start at once.
    fn route(&self, _job: &Job<'_>) -> Route {
        Route::Streamed
    }

    /// Replaces the contents of `out` with the job's result.
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError>;

    /// Whether these are sorted faster here than on the CPU.
    fn wins_at_sorting(&self, _runs: Runs<'_>) -> bool {
        false
    }

    /// Whether a sort would start at once. If not, gets ready on another thread.
    fn prepare_sorting(&mut self) -> Result<bool, BackendError> {
        Ok(true)
    }

    /// Replaces the contents of `out` with each run in ascending order.
    fn sort(&mut self, runs: Runs<'_>, out: &mut Vec<Ranked>) -> Result<(), BackendError> {
        order::sort_on_cpu(runs, out);
        Ok(())
    }
}

/// Why a device can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BackendError {
    /// No device matches the choice.
    #[error("{0}")]
    Missing(String),
    /// The driver reported this error, or the device's results are wrong.
    #[error("{0}")]
    Failed(String),
    #[error("it has not answered for {} s", .0.as_secs())]
    Hung(Duration),
    /// A kernel file can't be read or compiled. The log may have many lines.
    #[error("the kernels don't build:\n{log}")]
    Build { log: String },
}

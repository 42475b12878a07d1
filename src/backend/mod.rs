//! Windowed transforms and their reductions, on the CPU or through OpenCL.

mod compute;
mod cpu;
mod device;
mod job;

pub(crate) use compute::Compute;
pub(crate) use device::{DeviceInfo, DeviceKind, list_devices};
pub(crate) use job::{Job, Unit, Values};

/// Something that runs jobs. A job's result depends on the job alone, so it may be run again elsewhere.
pub(crate) trait Backend: Send {
    /// Replaces the contents of `out` with the job's result.
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError>;
}

/// Why a device can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BackendError {
    /// No device matches the choice.
    #[error("{0}")]
    Missing(String),
}

//! The chosen device, with the CPU behind it.

use super::cpu::Cpu;
use super::{BackendError, DeviceInfo, Job, Values};
use crate::settings::DeviceChoice;

/// Runs jobs on the chosen device, and on the CPU when that device can't.
pub(crate) struct Compute {
    cpu: Cpu,
    device: DeviceInfo,
    notices: Vec<String>,
}

impl Compute {
    /// The CPU alone, which is ready at once.
    pub(crate) fn cpu() -> Self {
        Self { cpu: Cpu::default(), device: DeviceInfo::cpu(), notices: Vec::new() }
    }

    /// Finds and checks the device, which may take seconds.
    pub(crate) fn open(choice: &DeviceChoice) -> Result<Self, BackendError> {
        match choice {
            DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Self::cpu()),
            other => Err(BackendError::Missing(format!("no compute device matches \"{other}\""))),
        }
    }

    /// The device that jobs go to now.
    pub(crate) fn device(&self) -> &DeviceInfo {
        &self.device
    }

    /// What the user should be told since the last call, such as why the CPU took over.
    pub(crate) fn new_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Replaces the contents of `out` with the job's result.
    pub(crate) fn run(&mut self, job: &Job<'_>, out: &mut Values) {
        self.cpu.compute(job, out);
    }
}

//! The CPU backend: realfft's SIMD transforms, on every core.

mod plan;

use plan::Plans;

use super::{Backend, BackendError, Job, Values};
use crate::settings::Precision;

/// The backend that is always there.
#[derive(Default)]
pub(crate) struct Cpu {
    singles: Plans<f32>,
    doubles: Plans<f64>,
}

impl Cpu {
    /// Runs any job. Unlike a device, the CPU can't fail.
    pub(crate) fn compute(&mut self, job: &Job<'_>, out: &mut Values) {
        match job.transform.precision {
            Precision::F32 => self.singles.get(job.transform).run(job, out.room_for_singles(job)),
            Precision::F64 => self.doubles.get(job.transform).run(job, out.room_for_doubles(job)),
        }
    }
}

impl Backend for Cpu {
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        self.compute(job, out);
        Ok(())
    }
}

//! The CPU backend: SIMD transforms, on every core.

mod plan;
mod spectrum;

use std::convert::Infallible;

use plan::Plan;
use realfft::FftNum;
use realfft::num_traits::Float;

use super::recent::Recent;
use super::{Backend, BackendError, Job, Values};
use crate::settings::{Precision, Transform};

/// `f32` or `f64`.
trait Real: FftNum + Float + From<f32> + Into<f64> {
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

/// The plans used last.
type Plans<T> = Recent<Transform, Plan<T>, 6>;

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
            Precision::F32 => plan(&mut self.singles, job.transform).run(job, out.room_for_singles(job)),
            Precision::F64 => plan(&mut self.doubles, job.transform).run(job, out.room_for_doubles(job)),
        }
    }
}

fn plan<T: Real>(plans: &mut Plans<T>, transform: Transform) -> &Plan<T> {
    let Ok(plan) = plans.get_or_make(transform, || Ok::<_, Infallible>(Plan::new(transform)));
    plan
}

impl Backend for Cpu {
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        self.compute(job, out);
        Ok(())
    }
}

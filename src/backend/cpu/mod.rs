//! The CPU backend: SIMD transforms, on every core.

mod butterflies;
mod cross;
mod plan;
mod real;
mod reassign;
mod reduce;
mod spectrum;
mod vector_fft;

use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use plan::CpuTransform;
use thread_priority::ThreadPriority;

use self::real::Real;
use super::recent::Recent;
use super::{Backend, BackendError, Job, Values};
use crate::settings::{Precision, Transform};

/// Lowers the priority of the threads that transform, so that drawing and capture go first on busy cores.
///
/// It has no effect once the CPU has run a job.
pub(crate) fn yield_to_other_threads() {
    // About nice 7. At the lowest priority, other busy programs would stop the picture altogether.
    let Ok(low) = 30.try_into().map(ThreadPriority::Crossplatform) else { return };
    // Where a system refuses either request, the threads work as they are.
    let lower = move |_| drop(low.set_for_current());
    rayon::ThreadPoolBuilder::new().start_handler(lower).build_global().ok();
}

/// The plans used last.
type Plans<T> = Mutex<Recent<Transform, Arc<CpuTransform<T>>, 18>>;

/// The backend that is always there.
#[derive(Default)]
pub(crate) struct Cpu {
    singles: Plans<f32>,
    doubles: Plans<f64>,
}

impl Cpu {
    /// Runs any job. Unlike a device, the CPU can't fail.
    pub(crate) fn compute(&self, job: &Job<'_>, out: &mut Values) {
        match job.transform.precision {
            Precision::F32 => plan(&self.singles, job.transform).run(job, out.room_for_singles(job)),
            Precision::F64 => plan(&self.doubles, job.transform).run(job, out.room_for_doubles(job)),
        }
    }
}

fn plan<T: Real>(plans: &Plans<T>, transform: Transform) -> Arc<CpuTransform<T>> {
    let make = || Ok::<_, Infallible>(Arc::new(CpuTransform::new(transform)));
    let Ok(plan) = plans.lock().get_or_make(transform, make).cloned();
    plan
}

impl Backend for Cpu {
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        self.compute(job, out);
        Ok(())
    }
}

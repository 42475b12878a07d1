//! What the CPU and OpenCL have in common.

use super::scan::{Candidate, Scan};
use super::{BackendError, Job, Ranked, Route, Runs, Shape, Values, order};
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

    /// Whether a scan would start at once. If not, gets ready on another thread.
    fn prepare_scanning(&mut self) -> Result<bool, BackendError> {
        Ok(true)
    }

    /// Runs the job and searches its result, unless that is better left to the CPU.
    fn scan(&mut self, _job: &Job<'_>, _scan: Scan<'_>) -> Result<Option<Vec<Candidate>>, BackendError> {
        Ok(None)
    }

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

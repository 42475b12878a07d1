//! Cuts a job into batches that fit the device, and carries each there and back.

use std::ops::Range;

use ocl::core::OclPrm;

use super::driver::{Buffer, Context};
use super::launch::{Launcher, Resident};
use super::program::Program;
use super::{Limits, Result};
use crate::backend::{Job, Values};
use crate::dsp::Windows;
use crate::settings::Precision;

/// The most samples that a batch uploads, and the most values that it reads back.
const BATCH_VALUES: usize = 1 << 22;
/// The most samples that a batch transforms. This keeps launches short on a GPU that drives a display.
const BATCH_WORK: usize = 1 << 26;

/// Runs jobs whose samples and results are in host memory.
pub(super) struct Batches {
    pub(super) launcher: Launcher,
    samples: Buffer,
    values: Buffer,
    /// Samples on their way to the device, when they can't be sent from where they are.
    staging: Vec<f32>,
}

impl Batches {
    pub(super) fn new(context: &Context, limits: Limits) -> Result<Self> {
        Ok(Self {
            launcher: Launcher::new(context, limits)?,
            samples: context.buffer(1)?,
            values: context.buffer(1)?,
            staging: Vec::new(),
        })
    }

    /// Fills `out` with the job's result.
    pub(super) fn run(&mut self, program: &Program, job: &Job<'_>, out: &mut Values) -> Result<()> {
        match job.transform.precision {
            Precision::F32 => self.fill(program, job, out.room_for_singles(job)),
            Precision::F64 => self.fill(program, job, out.room_for_doubles(job)),
        }
    }

    fn fill<T: OclPrm>(&mut self, program: &Program, job: &Job<'_>, out: &mut [T]) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let room = BATCH_VALUES.min(self.launcher.limits.buffer_values() * size_of::<f32>() / size_of::<T>());
        let stride = job.windows.hop.count().clamp(1, job.transform.size);
        let max_windows =
            (room.saturating_sub(job.transform.size) / stride + 1).min(BATCH_WORK / job.transform.length);
        let max_columns = (max_windows / job.group).min(room / job.height()).max(1);

        let batch_length = max_columns * job.group;
        for (number, out) in out.chunks_mut(max_columns * job.height()).enumerate() {
            let first = number * batch_length;
            let batch = Job { windows: job.windows.part(first..first + batch_length), ..*job };
            // Only a single column can have too many windows. It is pooled in several steps.
            for done in (0..batch.windows.count).step_by(max_windows) {
                self.step(program, &batch, done..batch.windows.count.min(done + max_windows), out)?;
            }
        }
        Ok(())
    }

    /// Uploads and transforms the job's windows numbered `indices`. After its last, fills `out`.
    fn step<T: OclPrm>(
        &mut self,
        program: &Program,
        job: &Job<'_>,
        indices: Range<usize>,
        out: &mut [T],
    ) -> Result<()> {
        let Self { launcher, samples, values, staging } = self;
        let windows = job.windows.part(indices.clone());
        let (staged, start, hop) = stage(job, windows, staging);
        samples.reserve(&launcher.context, staged.len(), Precision::F32)?;
        let (valid, count) = (0..staged.len() as i64, windows.count as u32);
        let resident = Resident { samples: &samples.memory, valid, start, hop, count, done: indices.start };
        launcher.queue.clone().upload_then(&samples.memory, staged, || {
            launcher.enqueue(program, job, &resident, values)?;
            if indices.end == job.windows.count { launcher.queue.read(values, out) } else { Ok(()) }
        })
    }
}

/// The samples that `windows` read, with the first window's position among them and the hop.
fn stage<'a>(job: &Job<'a>, windows: Windows, staging: &'a mut Vec<f32>) -> (&'a [f32], i64, i64) {
    let size = job.transform.size;
    if windows.hop.count() <= size {
        let present = windows.span(size).intersect(job.signal.span());
        return (job.signal.borrow(present, staging), (windows.start - present.start).0, windows.hop.0);
    }
    // Windows that lie apart are sent end to end, without the samples between them.
    staging.resize(windows.count * size, 0.0);
    for (index, window) in (0..).zip(staging.chunks_exact_mut(size)) {
        job.signal.read(windows.start + windows.hop * index, window);
    }
    (staging, 0, size as i64)
}

//! Cuts a job into batches that fit the device, and streams them through it.
//!
//! Uploads, kernels and read-backs each have a queue, and batches take turns on a few lanes. So while one
//! batch is transformed, the next is uploaded and the last is read back. A job that suits [`Pages`] takes its
//! samples from them instead.

use std::ops::Range;

use bytemuck::Pod;
use ocl::core::Event;

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::launch::Launcher;
use super::pool::{in_pool, side_by_side};
use super::program::Program;
use super::resident::Pages;
use super::transfer::{ReadBack, Upload};
use crate::backend::error::Result;
use crate::backend::{Job, Values};
use crate::settings::Precision;

/// The batches under way at once: one each being staged, uploaded, transformed and read back.
const LANES: usize = 4;
/// The most samples that a batch uploads, and the most values that it reads back.
const BATCH_VALUES: usize = 1 << 22;
/// The most points that a batch transforms, which bounds its windows when they overlap heavily.
const BATCH_WORK: usize = 1 << 26;

/// Runs jobs whose samples and results are in host memory. Its buffers grow to fit, and are then reused.
pub(super) struct Batches {
    context: Context,
    pub(super) launcher: Launcher,
    uploads: Queue,
    read_backs: Queue,
    lanes: Vec<Lane>,
    /// The result of a job that stays on the device.
    pub(super) columns: Buffer,
    /// The samples that stay on the device, if any do.
    pub(super) pages: Option<Pages>,
}

/// What a batch has to itself while it is under way.
struct Lane {
    /// It stages a batch, and then tells the kernels where to read.
    upload: Upload,
    read_back: ReadBack,
    /// The end of the batch's kernels, if it has no read-back to tell of that.
    transformed: Option<(Queue, Event)>,
}

impl Lane {
    /// Waits for the lane's batch, and puts its values in `out`.
    fn clear<T: Pod + Send + Sync>(&mut self, out: &mut [T]) -> Result<()> {
        self.transformed.take().map(|(queue, event)| queue.wait_for(&event)).transpose()?;
        self.read_back.finish(out)
    }

    /// Queues the upload, kernels and read-back of a batch, which was staged here unless it comes from `pages`.
    fn start<T>(
        &mut self,
        context: &Context,
        launcher: &mut Launcher,
        transfers: [&Queue; 2],
        pages: Option<&mut Pages>,
        program: &Program,
        batch: Batch<'_>,
    ) -> Result<()> {
        let kernels = launcher.queue.clone();
        // A job's only batch has nothing to overlap with, and passing work between queues takes time.
        let [uploads, read_backs] = if batch.is_alone { [&kernels; 2] } else { transfers };
        let ends_its_columns = batch.indices.end == batch.columns.windows.count;

        let windows = match pages {
            Some(pages) => pages.gather(&kernels, program, &batch.columns, batch.indices)?,
            None => self.upload.send([uploads, &kernels], program, batch.indices)?,
        };
        launcher.enqueue(program, &batch.columns, &windows, &mut self.read_back.values)?;
        if !ends_its_columns {
            self.transformed = Some((kernels.clone(), kernels.mark()?));
            return kernels.flush();
        }
        if !batch.is_alone {
            read_backs.hold_until(&kernels.mark()?, &kernels)?;
        }
        self.read_back.start::<T>(context, read_backs, batch.place)
    }
}

/// Some of a job's columns, or a part of one column that is too large to go at once.
struct Batch<'a> {
    /// The job, cut down to those columns.
    columns: Job<'a>,
    /// Which of their windows the batch transforms.
    indices: Range<usize>,
    /// Where the columns belong in the whole job's result.
    place: Range<usize>,
    /// Whether the batch is the whole job.
    is_alone: bool,
}

impl Batches {
    pub(super) fn new(context: &Context, limits: Limits) -> Result<Self> {
        let (uploads, read_backs) = (context.queue()?, context.queue()?);
        let lane = |_| {
            let (upload, read_back) =
                (Upload::new(context, &uploads, limits)?, ReadBack::new(context, &read_backs)?);
            Ok(Lane { upload, read_back, transformed: None })
        };
        let lanes = (0..LANES).map(lane).collect::<Result<_>>()?;
        Ok(Self {
            context: context.clone(),
            launcher: Launcher::new(context, limits)?,
            uploads,
            read_backs,
            lanes,
            columns: context.buffer(1)?,
            pages: None,
        })
    }

    /// Keeps tapes' samples on the device from now on, starting with none. Failing that, jobs stream.
    pub(super) fn start_pages(&mut self) {
        self.pages = Pages::new(&self.context, &self.uploads, self.launcher.limits).ok();
    }

    /// Replaces the contents of `out` with the job's result.
    pub(super) fn run(&mut self, program: &Program, job: &Job<'_>, out: &mut Values) -> Result<()> {
        if let Some(mut pages) = self.pages.take_if(|pages| pages.suit(job)) {
            pages.drop_forgotten(job.signal);
            // Other programs may have taken the memory that pages need. Then they are given up, and jobs stream.
            if self.run_from(Some(&mut pages), program, job, out).is_ok() {
                self.pages = Some(pages);
                return Ok(());
            }
        }
        self.run_from(None, program, job, out)
    }

    /// Queues the job, whose result stays on the device in [`Self::columns`].
    pub(super) fn start(&mut self, program: &Program, job: &Job<'_>) -> Result<()> {
        let Self { context, launcher, uploads, lanes, columns, pages, .. } = self;
        let (kernels, mut pages) = (launcher.queue.clone(), pages.as_mut().filter(|pages| pages.suit(job)));
        pages.iter_mut().for_each(|pages| pages.drop_forgotten(job.signal));
        let room = BATCH_VALUES.min(launcher.limits.buffer_values() / LANES);
        for (turn, batch) in
            cut(job, pages.as_deref().map_or(room, Pages::batch_samples), usize::MAX).enumerate()
        {
            let first = batch.place.start / job.height() * job.group;
            let (lane, indices) =
                (&mut lanes[turn % LANES], first + batch.indices.start..first + batch.indices.end);
            if let Some(pages) = &mut pages {
                launcher.enqueue(program, job, &pages.gather(&kernels, program, job, indices)?, columns)?;
            } else {
                lane.clear::<f32>(&mut [])?;
                lane.upload.stage(context, job, indices.clone())?;
                launcher.enqueue(
                    program,
                    job,
                    &lane.upload.send([uploads, &kernels], program, indices)?,
                    columns,
                )?;
                lane.transformed = Some((kernels.clone(), kernels.mark()?));
            }
            kernels.flush()?;
        }
        Ok(())
    }

    fn run_from(
        &mut self,
        pages: Option<&mut Pages>,
        program: &Program,
        job: &Job<'_>,
        out: &mut Values,
    ) -> Result<()> {
        let is_large =
            (job.windows.count * stride(job)).max(job.column_count() * job.height()) > BATCH_VALUES;
        let run = |program: &Program| match job.transform.precision {
            Precision::F32 => self.stream(pages, program, job, out.room_for_singles(job)),
            Precision::F64 => self.stream(pages, program, job, out.room_for_doubles(job)),
        };
        let outcome = if is_large { in_pool(program, run) } else { run(program) };
        outcome.inspect_err(|_| self.abandon())
    }

    fn stream<T: Pod + Send + Sync>(
        &mut self,
        mut pages: Option<&mut Pages>,
        program: &Program,
        job: &Job<'_>,
        out: &mut [T],
    ) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let Self { context, launcher, uploads, read_backs, lanes, .. } = self;
        // Between them, the lanes take the room of two large buffers.
        let bytes = launcher.limits.buffer_values() * size_of::<f32>() / LANES;
        let (room, is_staged) = (BATCH_VALUES.min(bytes / size_of::<T>()), pages.is_none());
        let batches = cut(job, pages.as_deref().map_or(room, Pages::batch_samples), room);

        // Each turn stages one batch, and meanwhile starts the one that was staged in the turn before.
        let mut staged = None;
        for (turn, next) in batches.map(Some).chain([None]).enumerate() {
            let both = lanes.get_disjoint_mut([turn % LANES, (turn + LANES - 1) % LANES]);
            let [lane, previous] = both.expect("there is more than one lane");
            let stage = |batch: &Batch<'_>| {
                lane.clear(out)?;
                if is_staged {
                    lane.upload.stage(context, &batch.columns, batch.indices.clone())?;
                }
                Ok(())
            };
            let start = |batch| {
                previous.start::<T>(
                    context,
                    launcher,
                    [uploads, read_backs],
                    pages.as_deref_mut(),
                    program,
                    batch,
                )
            };
            side_by_side(|| next.as_ref().map_or(Ok(()), stage), || staged.map_or(Ok(()), start))?;
            staged = next;
        }
        lanes.iter_mut().try_for_each(|lane| lane.clear(out))
    }

    /// Lets what a failed job has queued run out, and forgets it.
    fn abandon(&mut self) {
        for queue in [&self.uploads, &self.launcher.queue, &self.read_backs] {
            // The first error is the one to report.
            queue.finish().ok();
        }
        for lane in &mut self.lanes {
            (lane.transformed, lane.read_back.place) = (None, None);
        }
    }
}

/// The samples that each further window adds to an upload.
fn stride(job: &Job<'_>) -> usize {
    let longest = if job.partner.is_some() { usize::MAX } else { job.transform.size };
    job.windows.hop.count().clamp(1, longest)
}

/// The job's batches in order. Each has at most so many samples and values, unless one window or column has more.
fn cut<'a>(&job: &Job<'a>, samples: usize, values: usize) -> impl Iterator<Item = Batch<'a>> + use<'a> {
    let samples = if job.partner.is_some() { samples / 2 } else { samples };
    let max_windows = (samples
        .saturating_sub(Job { windows: job.windows.part(0..1), ..job }.span().length().count())
        / stride(&job)
        + 1)
    .min(BATCH_WORK / job.transform.length);
    let max_columns = (max_windows / job.group).min(values / job.height()).max(1);
    (0..job.column_count()).step_by(max_columns).flat_map(move |first| {
        let end = job.column_count().min(first + max_columns);
        let columns = Job { windows: job.windows.part(first * job.group..end * job.group), ..job };
        // Only a single column can have too many windows. It is pooled in several batches.
        (0..columns.windows.count).step_by(max_windows).map(move |done| Batch {
            columns,
            indices: done..columns.windows.count.min(done + max_windows),
            place: first * job.height()..end * job.height(),
            is_alone: job.windows.count <= max_windows && job.column_count() <= max_columns,
        })
    })
}

//! A batch's samples on their way to the device, and its values on their way back.

use std::ops::Range;

use bytemuck::Pod;

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::kernels::Resident;
use super::pieces::{copy_in_pieces, in_pieces, read_in_pieces};
use super::pinned::Pinned;
use super::program::Program;
use super::staging::Staging;
use crate::backend::Job;
use crate::backend::error::Result;
use crate::settings::Precision;

/// Brings a job's samples from host memory to where kernels can read them.
pub(super) struct Upload {
    staging: Staging,
    samples: Buffer,
    /// The first window's position among the staged samples, and the hop.
    layout: (i64, i64),
}

impl Upload {
    pub(super) fn new(context: &Context, queue: &Queue, limits: Limits) -> Result<Self> {
        Ok(Self {
            staging: Staging::new(context, queue, limits)?,
            samples: context.buffer(1)?,
            layout: (0, 0),
        })
    }

    /// Gathers the samples of the job's windows numbered `indices`. The kernels that read the last samples
    /// must have ended.
    pub(super) fn stage(&mut self, context: &Context, job: &Job<'_>, indices: Range<usize>) -> Result<()> {
        let (signal, size, windows) = (job.signal, job.transform.size, job.windows.part(indices));
        self.layout = if let Some(partner) = job.partner {
            // The partner's samples follow the signal's, and both have their zeros written out.
            let span = windows.span(size);
            let room = self.staging.floats(context, 2 * span.length().count())?;
            let (own, others) = room.split_at_mut(span.length().count());
            read_in_pieces(signal, span.start, own);
            read_in_pieces(partner.signal, span.start + partner.lag, others);
            (0, windows.hop.0)
        } else if windows.hop.count() <= size {
            let present = Job { windows, ..*job }.span().intersect(signal.span());
            self.staging.stage(context, signal, present)?;
            ((windows.start - present.start).0, windows.hop.0)
        } else {
            // Windows that lie apart are sent end to end, without the samples between them.
            let room = self.staging.floats(context, windows.count * size)?;
            in_pieces(room, size, |offset, window| {
                signal.read(windows.start + windows.hop * (offset / size) as i64, window);
            });
            (0, size as i64)
        };
        self.samples.reserve(context, self.staging.length(), Precision::F32)
    }

    /// Sends the samples that were staged for these windows through the first of `queues`, to the second.
    pub(super) fn send(
        &mut self,
        queues: [&Queue; 2],
        program: &Program,
        indices: Range<usize>,
    ) -> Result<Resident<'_>> {
        let ((start, hop), length) = (self.layout, self.staging.length());
        if length > 0 {
            self.staging.send(queues, program, &self.samples, 0)?;
        }
        let (valid, count) = (0..length as i64, indices.len() as u32);
        Ok(Resident { samples: &self.samples.memory, valid, start, hop, count, done: indices.start })
    }
}

/// Brings the values that kernels write back to host memory.
pub(super) struct ReadBack {
    pub(super) values: Buffer,
    landed: Pinned,
    /// Where in the job's result the values under way belong.
    pub(super) place: Option<Range<usize>>,
}

impl ReadBack {
    pub(super) fn new(context: &Context, queue: &Queue) -> Result<Self> {
        Ok(Self { values: context.buffer(1)?, landed: Pinned::new(context, queue, 1)?, place: None })
    }

    /// Has `queue` fetch the values for this place in the job's result.
    pub(super) fn start<T>(&mut self, context: &Context, queue: &Queue, place: Range<usize>) -> Result<()> {
        let bytes = place.len() * size_of::<T>();
        self.landed.reserve(context, bytes)?;
        self.landed.fetch(queue, &self.values, bytes)?;
        self.place = Some(place);
        queue.flush()
    }

    /// Waits for the values under way, if there are any, and puts them in their place in `out`.
    pub(super) fn finish<T: Pod + Send + Sync>(&mut self, out: &mut [T]) -> Result<()> {
        if let Some(place) = self.place.take() {
            copy_in_pieces(self.landed.values(place.len())?, &mut out[place]);
        }
        Ok(())
    }
}

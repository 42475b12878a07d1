//! A batch's samples on their way to the device, and its values on their way back.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::driver::{Buffer, Context, Queue};
use super::kernels::Resident;
use super::pinned::Pinned;
use crate::backend::Job;
use crate::backend::error::Result;
use crate::settings::Precision;
use crate::tape::Signal;
use crate::units::{Frame, Frames};

/// The values that one core copies at a time. One core alone can't keep up with the bus.
const PIECE: usize = 1 << 15;
/// The fewest values that are worth waking other cores for.
const MIN_SHARED: usize = 1 << 18;

/// Brings a job's samples from host memory to where kernels can read them.
pub(super) struct Upload {
    staged: Pinned,
    samples: Buffer,
    /// The staged samples' number, the first window's position among them, and the hop.
    layout: (usize, i64, i64),
}

impl Upload {
    pub(super) fn new(context: &Context, queue: &Queue) -> Result<Self> {
        Ok(Self { staged: Pinned::new(context, queue, 1)?, samples: context.buffer(1)?, layout: (0, 0, 0) })
    }

    /// Gathers the samples of the job's windows numbered `indices`. The kernels that read the last samples
    /// must have ended.
    pub(super) fn stage(&mut self, context: &Context, job: &Job<'_>, indices: Range<usize>) -> Result<()> {
        let (signal, size, windows) = (job.signal, job.transform.size, job.windows.part(indices));
        self.layout = if let Some(partner) = job.partner {
            // The partner's samples follow the signal's, and both have their zeros written out.
            let span = windows.span(size);
            let room = self.room(context, 2 * span.length().count())?;
            let (own, others) = room.split_at_mut(span.length().count());
            read_in_pieces(signal, span.start, own);
            read_in_pieces(partner.signal, span.start + partner.lag, others);
            (room.len(), 0, windows.hop.0)
        } else if windows.hop.count() <= size {
            let present = Job { windows, ..*job }.span().intersect(signal.span());
            let room = self.room(context, present.length().count())?;
            read_in_pieces(signal, present.start, room);
            (room.len(), (windows.start - present.start).0, windows.hop.0)
        } else {
            // Windows that lie apart are sent end to end, without the samples between them.
            let room = self.room(context, windows.count * size)?;
            in_pieces(room, size, |offset, window| {
                signal.read(windows.start + windows.hop * (offset / size) as i64, window);
            });
            (room.len(), 0, size as i64)
        };
        Ok(())
    }

    /// Sends the samples that were staged for these windows through `queue`, and makes `kernels` wait for them.
    pub(super) fn send(
        &mut self,
        [queue, kernels]: [&Queue; 2],
        indices: Range<usize>,
    ) -> Result<Resident<'_>> {
        let (length, start, hop) = self.layout;
        if length > 0 {
            let arrival = self.staged.send(queue, &self.samples, 0..length * size_of::<f32>())?;
            kernels.hold_until(arrival, queue)?;
        }
        let (valid, count) = (0..length as i64, indices.len() as u32);
        Ok(Resident { samples: &self.samples.memory, valid, start, hop, count, done: indices.start })
    }

    fn room(&mut self, context: &Context, length: usize) -> Result<&mut [f32]> {
        self.samples.reserve(context, length, Precision::F32)?;
        self.staged.reserve(context, length * size_of::<f32>())?;
        self.staged.values(length)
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

/// Copies between slices of one length.
pub(super) fn copy_in_pieces<T: Copy + Send + Sync>(from: &[T], to: &mut [T]) {
    in_pieces(to, PIECE, |offset, piece| piece.copy_from_slice(&from[offset..][..piece.len()]));
}

/// Fills `out` with the signal's samples from `start` on.
pub(super) fn read_in_pieces(signal: Signal<'_>, start: Frame, out: &mut [f32]) {
    in_pieces(out, PIECE, |offset, piece| signal.read(start + Frames::of(offset), piece));
}

/// Has `fill` write each piece of `values`, given its offset, on all cores when there is much to write.
fn in_pieces<T: Send>(values: &mut [T], length: usize, fill: impl Fn(usize, &mut [T]) + Sync) {
    let fill = |(number, piece): (usize, &mut [T])| fill(number * length, piece);
    if values.len() < MIN_SHARED {
        values.chunks_mut(length).enumerate().for_each(fill);
    } else {
        values.par_chunks_mut(length).enumerate().with_max_len(PIECE.div_ceil(length)).for_each(fill);
    }
}

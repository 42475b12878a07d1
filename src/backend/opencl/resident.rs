//! Keeps tapes' samples on the device between jobs, so that analysing them again uploads nothing.
//!
//! They lie in pages of one size, which are fixed to the tape's clock. A batch uploads what its pages lack,
//! and the device copies them end to end for the kernels. All of that goes through the kernels' queue, in
//! order, so a page can be given to other samples as soon as its copy has been queued.

use std::ops::Range;

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::kernels::Resident;
use super::program::Program;
use super::staging::Staging;
use crate::backend::Job;
use crate::backend::error::Result;
use crate::settings::{Channel, Precision};
use crate::tape::{Signal, TapeId};
use crate::units::{Frame, Frames, Span};

/// The most samples in a page.
const PAGE: usize = 1 << 22;
/// The pages' worth of samples that a batch reads.
const PAGES_PER_BATCH: usize = 4;
/// A job that reads less than this part of a page is streamed, which takes fewer calls to the driver.
const SMALLEST_PART: usize = 64;

/// The samples that are on the device.
pub(super) struct Pages {
    context: Context,
    /// The samples in a page.
    length: usize,
    max_count: usize,
    /// The one used last is at the end.
    pages: Vec<Page>,
    /// One is filled while the other is uploaded.
    staged: [Staging; 2],
    gathered: Buffer,
}

struct Page {
    /// The tape's id, and the channel.
    identity: (TapeId, Channel),
    span: Span,
    /// The parts of `span` that have been uploaded. They are in order, and don't touch.
    held: Vec<Span>,
    samples: Buffer,
}

impl Pages {
    /// `queue` maps the memory that uploads go through.
    pub(super) fn new(context: &Context, queue: &Queue, limits: Limits) -> Result<Self> {
        let length = PAGE.min(limits.buffer_values().div_ceil(PAGES_PER_BATCH));
        Ok(Self {
            context: context.clone(),
            length,
            max_count: limits.kept_bytes / (length * size_of::<f32>()),
            pages: Vec::new(),
            staged: [Staging::new(context, queue, limits)?, Staging::new(context, queue, limits)?],
            gathered: context.buffer(1)?,
        })
    }

    /// The most samples that a batch should read.
    pub(super) fn batch_samples(&self) -> usize {
        self.length * PAGES_PER_BATCH
    }

    /// Whether the job reads an unbroken stretch of a tape that is worth keeping, and fits.
    pub(super) fn suit(&self, job: &Job<'_>) -> bool {
        let read = job.frames_read();
        job.signal.identity().is_some()
            && job.partner.is_none()
            && job.windows.count > 1
            && job.windows.hop.count() <= job.transform.size
            && read.length().count() > self.length / SMALLEST_PART
            && pages_of(read, self.length).count() <= self.max_count
    }

    /// Whether the job would upload nothing.
    pub(super) fn serve(&self, job: &Job<'_>) -> bool {
        let read = job.frames_read();
        let is_held = |span: Span| {
            let page = self.position(job.signal, span).map(|index| &self.pages[index]);
            page.is_some_and(|page| page.missing(span.intersect(read)).next().is_none())
        };
        self.suit(job) && pages_of(read, self.length).all(is_held)
    }

    /// Has `queue` bring together the samples of the job's windows numbered `indices`.
    pub(super) fn gather(
        &mut self,
        queue: &Queue,
        program: &Program,
        job: &Job<'_>,
        indices: Range<usize>,
    ) -> Result<Resident<'_>> {
        let windows = job.windows.part(indices.clone());
        let read = Job { windows, ..*job }.frames_read();
        self.gathered.reserve(&self.context, read.length().count(), Precision::F32)?;
        for span in pages_of(read, self.length) {
            let (mut page, part) = (self.take(job.signal, span)?, span.intersect(read));
            for missing in page.missing(part) {
                self.upload(queue, program, job.signal, missing, &page)?;
            }
            page.hold(part);
            let (from, to) = (bytes(part.start - span.start), bytes(part.start - read.start));
            queue.copy(&page.samples, from..from + bytes(part.length()), &self.gathered, to)?;
            self.pages.push(page);
        }
        Ok(Resident {
            samples: &self.gathered.memory,
            valid: 0..read.length().0,
            start: (windows.start - read.start).0,
            hop: windows.hop.0,
            count: windows.count as u32,
            done: indices.start,
        })
    }

    /// Frees the pages whose frames the signal's tape has forgotten.
    pub(super) fn drop_forgotten(&mut self, signal: Signal<'_>) {
        let (tape, oldest) = (signal.identity().map(|(tape, _)| tape), signal.stored().start);
        self.pages.retain(|page| Some(page.identity.0) != tape || page.span.end > oldest);
    }

    fn position(&self, signal: Signal<'_>, span: Span) -> Option<usize> {
        self.pages.iter().position(|page| Some(page.identity) == signal.identity() && page.span == span)
    }

    /// Takes out the page for `span`. Without one, it makes an empty page, from the oldest if there is no room.
    fn take(&mut self, signal: Signal<'_>, span: Span) -> Result<Page> {
        if let Some(index) = self.position(signal, span) {
            return Ok(self.pages.remove(index));
        }
        let samples = match self.pages.len() < self.max_count {
            true => self.context.buffer(bytes(span.length()))?,
            false => self.pages.remove(0).samples,
        };
        let identity = signal.identity().expect("only a tape's jobs suit pages");
        Ok(Page { identity, span, held: Vec::new(), samples })
    }

    fn upload(
        &mut self,
        queue: &Queue,
        program: &Program,
        signal: Signal<'_>,
        part: Span,
        page: &Page,
    ) -> Result<()> {
        self.staged.swap(0, 1);
        self.staged[0].stage(&self.context, signal, part)?;
        self.staged[0].send([queue; 2], program, &page.samples, (part.start - page.span.start).count())?;
        queue.flush()
    }
}

impl Page {
    /// The parts of `wanted` that haven't been uploaded.
    fn missing(&self, wanted: Span) -> impl Iterator<Item = Span> {
        let starts = [self.span.start].into_iter().chain(self.held.iter().map(|held| held.end));
        let ends = self.held.iter().map(|held| held.start).chain([self.span.end]);
        let holes = starts.zip(ends).map(|(start, end)| Span::new(start, end));
        holes.map(move |hole| hole.intersect(wanted)).filter(|part| !part.is_empty())
    }

    fn hold(&mut self, part: Span) {
        let touching = self.held.extract_if(.., |held| held.start <= part.end && part.start <= held.end);
        let joined = touching.fold(part, |a, b| Span::new(a.start.min(b.start), a.end.max(b.end)));
        self.held.insert(self.held.partition_point(|held| held.start < joined.start), joined);
    }
}

/// The spans of the pages of `length` samples that hold any of `frames`.
fn pages_of(frames: Span, length: usize) -> impl Iterator<Item = Span> {
    let first = frames.start.0 - frames.start.0.rem_euclid(length as i64);
    let end = if frames.is_empty() { first } else { frames.end.0 };
    (first..end).step_by(length).map(move |start| Span::at(Frame(start), Frames::of(length)))
}

fn bytes(samples: Frames) -> usize {
    samples.count() * size_of::<f32>()
}

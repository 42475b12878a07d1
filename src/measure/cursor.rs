//! Going through a span's windows in order, while its audio is still arriving.

use crate::dsp::{Grid, Windows};
use crate::units::{Frame, Frames, Span};

/// The most values that one run of windows may give, which bounds a job's memory.
const VALUES_PER_RUN: usize = 1 << 22;

/// Which windows at a span's ends belong to it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ends {
    /// Those whose centre lies in the span or on its end.
    Centred,
    /// Every one that reads a frame of the span.
    Overlapping,
    /// Those that read nothing outside the span.
    Inside,
}

/// How far a span's audio goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extent {
    /// To this frame, with more to come.
    SoFar(Frame),
    /// To this frame, where it ends.
    Final(Frame),
}

impl Extent {
    pub(crate) fn end(self) -> Frame {
        let (Self::SoFar(end) | Self::Final(end)) = self;
        end
    }
}

/// Hands out each window of a span once. The grid is laid from the span's start, so that an excerpt gives
/// the same numbers as a file of the same audio.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowCursor {
    grid: Grid,
    ends: Ends,
    start: Frame,
    /// The index of the first window not yet handed out.
    next: i64,
    longest_run: i64,
}

impl WindowCursor {
    /// A cursor from `start`, for jobs that give `height` values a window.
    pub(crate) fn new(grid: Grid, ends: Ends, start: Frame, height: usize) -> Self {
        let next = match ends {
            Ends::Centred => 0,
            Ends::Overlapping => grid.overlapping(Span::at(Frame(0), Frames(1))).start,
            Ends::Inside => grid.inside(Span::default()).start,
        };
        Self { grid, ends, start, next, longest_run: (VALUES_PER_RUN / height).max(1) as i64 }
    }

    /// The audio up to `extent`. Windows read zeros outside it.
    pub(crate) fn audio(&self, extent: Extent) -> Span {
        Span::new(self.start, extent.end())
    }

    /// The next run of windows that audio still to come can't change.
    pub(crate) fn next_run(&mut self, extent: Extent) -> Option<Windows> {
        let audio = Span::at(Frame(0), self.audio(extent).length());
        let ready = match (extent, self.ends) {
            (Extent::SoFar(_), _) | (_, Ends::Inside) => {
                self.grid.inside(Span::new(Frame(0) - self.grid.size, audio.end)).end
            }
            (Extent::Final(_), Ends::Centred) => self.grid.centred_in(audio).end,
            (Extent::Final(_), Ends::Overlapping) => self.grid.overlapping(audio).end,
        };
        let run = self.grid.windows(self.next..ready.min(self.next + self.longest_run));
        let run = Windows { start: self.needed_from(), ..run };
        self.next += run.count as i64;
        (run.count > 0).then_some(run)
    }

    /// The first frame that a later window reads.
    pub(crate) fn needed_from(&self) -> Frame {
        self.start + (self.grid.span(self.next).start - Frame(0))
    }
}

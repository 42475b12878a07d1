//! What every way of finding events has in common.

use super::event::Event;
use crate::backend::Compute;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};
/// Audio with no gap in it, and no break between two recordings.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub(super) span: Span,
    /// Whether it may yet go on.
    pub(super) is_open: bool,
}

impl Stretch {
    pub(super) fn ends_at(self, frame: Frame) -> bool {
        !self.is_open && frame >= self.span.end
    }
}

/// What it finds doesn't depend on the steps in which it is taken through the audio.
pub(super) trait Finder {
    /// Goes on through `stretch` as far as `until`. It may read all of the stretch. Another follows only once this has ended.
    fn advance(&mut self, compute: &Compute, tape: &Tape, stretch: Stretch, until: Frame);

    fn found(&self) -> Vec<Event>;

    /// The most frames that a step should have.
    fn longest_step(&self) -> Frames {
        Frames(1 << 22)
    }
}

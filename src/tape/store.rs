//! Audio that stays where it is, and is read from any frame.

use std::ops::Range;
use std::sync::Arc;

use super::Gap;
use crate::units::{Frames, Span};

/// Samples that any number of threads may read at once.
pub(crate) trait Store: std::fmt::Debug + Send + Sync {
    /// Whether reading one channel takes so much longer than a copy that the samples are worth keeping.
    fn is_costly(&self) -> bool;

    /// Fills `out` with `span` of each of `channels` in turn. Frames that are lost become zeros.
    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults;
}

/// What was wrong with a read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    /// They may reach beyond what was read.
    pub(crate) gaps: Vec<Gap>,
    pub(crate) warnings: Vec<String>,
}

/// A whole take that is read in place.
#[derive(Debug)]
pub(crate) struct StoredTake {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) length: Frames,
    /// Those that are known before any audio is read.
    pub(crate) faults: Faults,
}

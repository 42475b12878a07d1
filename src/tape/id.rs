//! The identity of a tape.

use std::sync::atomic::{AtomicU64, Ordering};

/// What tells a tape from every other in this process. A later tape has a greater one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TapeId(u64);

impl TapeId {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

//! A reader's claim on frames that it has yet to read.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use super::Tape;
use crate::units::Frame;

/// While this lives, ageing spares a tape's frames from some frame on.
///
/// It is a request: a reader that falls far behind, a full disk or clearing the history still loses frames.
#[derive(Debug)]
pub(crate) struct Hold {
    tape: Arc<Tape>,
    from: Arc<AtomicI64>,
}

impl PartialEq for Hold {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.from, &other.from)
    }
}

impl Hold {
    /// The first frame that is held.
    pub(crate) fn start(&self) -> Frame {
        Frame(self.from.load(Ordering::Relaxed))
    }

    /// Lets go of the frames before `frame`.
    pub(crate) fn advance(&self, frame: Frame) {
        self.from.fetch_max(frame.0, Ordering::Relaxed);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.tape.holds.lock().retain(|from| !Arc::ptr_eq(from, &self.from));
    }
}

impl Tape {
    /// Keeps the frames from `from` on past their age.
    pub(crate) fn hold(self: &Arc<Self>, from: Frame) -> Hold {
        let from = Arc::new(AtomicI64::new(from.0));
        self.holds.lock().push(Arc::clone(&from));
        Hold { tape: Arc::clone(self), from }
    }

    /// The first frame that a [`Hold`] claims.
    pub(super) fn held_from(&self) -> Option<Frame> {
        self.holds.lock().iter().map(|from| Frame(from.load(Ordering::Relaxed))).min()
    }
}

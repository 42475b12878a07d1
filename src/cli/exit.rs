//! How a call ends.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::invalid::Invalid;
use crate::protected::IsProtected;

/// A mistake in the call itself, as opposed to something that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct UsageError(pub(super) String);

impl From<Invalid> for UsageError {
    fn from(Invalid(reason): Invalid) -> Self {
        Self(reason)
    }
}

/// Ends the program at once, whatever its other threads are doing.
pub(super) fn end_process(status: i32) -> ! {
    crate::audio::host::restore_rates();
    crate::backend::end_process(status)
}

/// Whether the reader of standard output has had enough, as `head` does.
pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

impl From<IsProtected> for UsageError {
    fn from(refusal: IsProtected) -> Self {
        Self(refusal.to_string())
    }
}

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Has the call go on, and end with status 1.
pub(super) fn fail_at_end() {
    HAS_FAILED.store(true, Ordering::Relaxed);
}

pub(super) fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

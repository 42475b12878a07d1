//! Keeps the cores awake while a large job streams.
//!
//! Rayon's threads fall asleep within microseconds of running out of work, and waking them all takes about
//! as long as staging a batch. So the job is run from inside the pool, and staging goes on during the calls
//! to the driver.

use super::program::Program;
use crate::backend::error::Result;

/// Runs `work` on one of the pool's threads, and waits for it.
pub(super) fn in_pool(program: &Program, work: impl FnOnce(&Program) -> Result<()> + Send) -> Result<()> {
    struct Lent<'a>(&'a Program);
    // SAFETY: a kernel may be used from any thread, one at a time. It isn't `Sync`, so only this thread can
    // have other references to it, and this thread either waits for `work` or runs it.
    unsafe impl Send for Lent<'_> {}

    let lent = Lent(program);
    rayon::scope(move |_| work({ lent }.0))
}

/// Runs both tasks: at once on a thread of the pool, and elsewhere in turn, which wakes no other thread.
pub(super) fn side_by_side(
    anywhere: impl FnOnce() -> Result<()> + Send,
    here: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if rayon::current_thread_index().is_none() {
        return here().and_then(|()| anywhere());
    }
    let mut other = Ok(());
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| other = anywhere());
        here()
    });
    own.and(other)
}

//! Threads with names, which debuggers, `top` and the log show.

use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

/// Tells a sleeping thread that it has something to do. Any thread may call it.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    Builder::new().name(name.to_owned()).spawn(work).expect("the system can start a thread")
}

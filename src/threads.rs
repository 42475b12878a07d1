//! Threads with names, which debuggers, `top` and the log show.

use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

/// Tells a sleeping thread that it has something to do. Any thread may call it.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

/// Does `work` on each item at once, with a thread for each of up to `most` shares of them.
///
/// These threads aren't rayon's, so they may wait for a device or for the cores.
pub(crate) fn side_by_side<T: Send>(items: &mut [T], most: usize, work: impl Fn(&mut T) + Sync) {
    let mut shares = items.chunks_mut(items.len().div_ceil(most).max(1));
    let (own, work) = (shares.next_back(), &work);
    std::thread::scope(|scope| {
        for share in shares {
            let thread = Builder::new().name("measure".to_owned());
            thread
                .spawn_scoped(scope, move || share.iter_mut().for_each(work))
                .expect("the system can start a thread");
        }
        own.into_iter().flatten().for_each(work);
    });
}

pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    Builder::new().name(name.to_owned()).spawn(work).expect("the system can start a thread")
}

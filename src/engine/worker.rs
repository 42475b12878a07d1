//! The thread that steps the engine.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle, Thread};

use parking_lot::Mutex;

use super::{Command, Engine, Snapshot};

/// An engine on its own thread, which ends when this is dropped.
pub(crate) struct Worker {
    commands: Sender<Command>,
    latest: Arc<Mutex<Arc<Snapshot>>>,
    thread: Thread,
    handle: Option<JoinHandle<()>>,
}

impl Drop for Worker {
    /// Waits for the engine to complete the files that it is writing.
    fn drop(&mut self) {
        self.commands = mpsc::channel().0;
        self.thread.unpark();
        self.handle.take().map(JoinHandle::join);
    }
}

impl Worker {
    /// Starts the thread, which lets `prepare` set the engine up and shows each new snapshot to `on_snapshot`.
    pub(crate) fn spawn(
        prepare: impl FnOnce(&mut Engine) + Send + 'static,
        on_snapshot: impl Fn(&Snapshot) + Send + 'static,
    ) -> Self {
        let (commands, received) = mpsc::channel();
        let latest = Arc::new(Mutex::new(Arc::default()));
        let published = Arc::clone(&latest);
        let thread = thread::spawn(move || {
            let this_thread = thread::current();
            let mut engine = Engine::new(Arc::new(move || this_thread.unpark()));
            prepare(&mut engine);
            work(engine, &received, |snapshot| {
                let snapshot = Arc::new(snapshot);
                // The old snapshot is freed after the lock is released.
                let _old = std::mem::replace(&mut *published.lock(), Arc::clone(&snapshot));
                on_snapshot(&snapshot);
            });
        });
        Self { commands, latest, thread: thread.thread().clone(), handle: Some(thread) }
    }

    pub(crate) fn send(&self, command: Command) {
        if self.commands.send(command).is_ok() {
            self.thread.unpark();
        }
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&self.latest.lock())
    }
}

fn work(mut engine: Engine, commands: &Receiver<Command>, publish: impl Fn(Snapshot)) {
    loop {
        match commands.try_recv() {
            Ok(command) => engine.apply(command),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                let is_busy = engine.step();
                publish(engine.snapshot());
                if !is_busy {
                    thread::park();
                }
            }
        }
    }
}

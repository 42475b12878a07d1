//! The thread that steps the engine.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Command, Engine, Snapshot};
use crate::threads::spawn;

/// How long the engine has to end by itself.
const LAST_WAIT: Duration = Duration::from_secs(1);

/// An engine on its own thread, which ends when this is dropped.
pub(crate) struct Worker {
    commands: Sender<Command>,
    latest: Arc<Mutex<Arc<Snapshot>>>,
    handle: JoinHandle<()>,
}

impl Drop for Worker {
    /// Waits for the engine to complete the files that it is writing. If there are none, a driver that
    /// hangs or is still compiling is left behind.
    fn drop(&mut self) {
        self.commands = mpsc::channel().0;
        self.handle.thread().unpark();
        let started = Instant::now();
        let is_writing = || {
            let outputs = &self.snapshot().outputs;
            outputs.is_saving || outputs.recording.is_some()
        };
        while !self.handle.is_finished() && (started.elapsed() < LAST_WAIT || is_writing()) {
            thread::sleep(Duration::from_millis(5));
        }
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
        let handle = spawn("engine", move || {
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
        Self { commands, latest, handle }
    }

    pub(crate) fn send(&self, command: Command) {
        if self.commands.send(command).is_ok() {
            self.handle.thread().unpark();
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

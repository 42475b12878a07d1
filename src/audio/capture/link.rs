//! The link thread, which keeps one input open and opens it again whenever it is lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::time::Duration;

use super::ring::Reader;
use super::stream::Stream;
use crate::audio::AudioError;
use crate::audio::host::{self, FormatRequest, InputInfo};
use crate::tape::Format;
use crate::threads::spawn;
use crate::units::Frames;

const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// An input that is open.
pub(super) struct Opened {
    pub(super) reader: Reader,
    pub(super) format: Format,
    pub(super) cycle: Option<Frames>,
    pub(super) warning: Option<String>,
}

/// Dropping it closes the input, and doesn't wait for that.
pub(super) struct Link {
    /// Each opening, and each reason why the input is not open.
    pub(super) reports: Receiver<Result<Opened, AudioError>>,
    is_dropped: Arc<AtomicBool>,
    thread: Thread,
}

impl Link {
    /// Starts the thread. Each report and each callback unparks the calling thread.
    pub(super) fn spawn(input: InputInfo, request: FormatRequest) -> Self {
        let (sender, reports) = mpsc::channel();
        let is_dropped = Arc::<AtomicBool>::default();
        let keeper =
            Keeper { input, request, sender, reader: thread::current(), is_dropped: Arc::clone(&is_dropped) };
        let thread = spawn("input link", move || keeper.run()).thread().clone();
        Self { reports, is_dropped, thread }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

/// The thread's side of a link.
struct Keeper {
    input: InputInfo,
    request: FormatRequest,
    sender: Sender<Result<Opened, AudioError>>,
    reader: Thread,
    is_dropped: Arc<AtomicBool>,
}

impl Keeper {
    fn run(&self) {
        while self.is_wanted() {
            if let Err(error) = self.hold_open() {
                self.report(Err(error));
            }
            thread::sleep(RETRY_INTERVAL);
        }
    }

    /// Opens the input, and waits until its stream fails or is no longer wanted.
    fn hold_open(&self) -> Result<(), AudioError> {
        let name = &self.input.name;
        let endpoint = host::find_input(&self.input, self.request)?;
        let (stream, reader) =
            Stream::start(&endpoint, &self.reader).map_err(|error| host::cannot_open(name, error))?;
        let warning = endpoint.warning.clone();
        self.report(Ok(Opened { reader, format: endpoint.format, cycle: endpoint.cycle, warning }));
        while self.is_wanted() && !stream.has_failed() {
            thread::park();
        }
        // Reported before the stream is dropped, which may hang. The next attempt finds the cause.
        self.report(Err(AudioError::Failed(format!("{name} was interrupted"))));
        Ok(())
    }

    fn is_wanted(&self) -> bool {
        !self.is_dropped.load(Ordering::Acquire)
    }

    fn report(&self, report: Result<Opened, AudioError>) {
        if self.sender.send(report).is_ok() {
            self.reader.unpark();
        }
    }
}

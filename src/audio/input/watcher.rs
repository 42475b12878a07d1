//! Listing devices without waiting for ever: once, or again and again in the background.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::Catalog;
use super::system::System;
use crate::audio::AudioError;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const SURVEY_PATIENCE: Duration = Duration::from_secs(4);

/// The system's inputs and outputs. There are none while its sound server is frozen.
pub(crate) fn list() -> Catalog {
    survey_in_time().unwrap_or_default()
}

/// Surveys the system on another thread, which is left behind if it hangs.
pub(super) fn survey_in_time() -> Result<Catalog, AudioError> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(System::default().survey()));
    receiver.recv_timeout(SURVEY_PATIENCE).unwrap_or_else(|_| Err(super::tap::not_answering()))
}

/// Follows plugging and unplugging until it is dropped.
pub(crate) struct CatalogWatcher {
    latest: Arc<Mutex<Option<Catalog>>>,
    /// Dropping this ends the thread.
    _alive: Sender<()>,
}

impl CatalogWatcher {
    /// Starts a thread that calls `on_change` after the first survey, and after each one that differs.
    pub(crate) fn spawn(on_change: impl Fn() + Send + 'static) -> Self {
        let latest = Arc::new(Mutex::new(None));
        let (alive, dropped) = mpsc::channel();
        let shared = Arc::clone(&latest);
        thread::spawn(move || {
            let mut system = System::default();
            loop {
                let catalog = system.survey().unwrap_or_default();
                if shared.lock().replace(catalog.clone()) != Some(catalog) {
                    on_change();
                }
                if dropped.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Self { latest, _alive: alive }
    }

    /// The newest catalog, once the first survey is done.
    pub(crate) fn latest(&self) -> Option<Catalog> {
        self.latest.lock().clone()
    }
}

//! Listing devices without waiting for ever: once, or again and again in the background.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Catalog, NOT_ANSWERING};
use crate::audio::AudioError;
use crate::threads::spawn;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const SURVEY_TIMEOUT: Duration = Duration::from_secs(4);

/// The system's inputs and outputs. There are none while its sound server is frozen.
pub(crate) fn list() -> Catalog {
    survey_in_time().unwrap_or_default()
}

/// Surveys the system on another thread, which is left behind if it hangs.
pub(in crate::audio) fn survey_in_time() -> Result<Catalog, AudioError> {
    let (sender, receiver) = mpsc::channel();
    spawn("survey", move || sender.send(DeviceLister::default().survey()));
    receiver
        .recv_timeout(SURVEY_TIMEOUT)
        .unwrap_or_else(|_| Err(AudioError::Failed(NOT_ANSWERING.to_owned())))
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
        spawn("device watcher", move || {
            let mut surveyor = DeviceLister::default();
            loop {
                let catalog = surveyor.survey().unwrap_or_default();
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

/// Lists the machine's devices, and keeps what makes the next survey cheap.
#[derive(Default)]
struct DeviceLister {
    #[cfg(target_os = "linux")]
    server: super::pulse::DeviceLister,
    native: super::native::DeviceLister,
}

impl DeviceLister {
    /// Lists the sound server's devices if one is running, since it then owns the hardware.
    fn survey(&mut self) -> Result<Catalog, AudioError> {
        #[cfg(target_os = "linux")]
        if let Some(catalog) = self.server.survey()? {
            return Ok(catalog);
        }
        Ok(self.native.survey())
    }
}

//! Waiting for a device that may never answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use ocl::core::{self, CommandExecutionStatus, Event};

use crate::backend::error::Result;
use crate::backend::{BackendError, DeviceKind};

/// A GPU's launches are cut to take milliseconds. Other devices may compile or simulate while they are waited for.
const FOR_A_GPU: Duration = Duration::from_secs(5);
const FOR_OTHERS: Duration = Duration::from_secs(600);
/// A wait doesn't sleep at first, since the shortest sleep takes about 0.07 ms, which is longer than most jobs.
const AWAKE: Duration = Duration::from_millis(5);
/// After that, each nap is this many times shorter than the wait so far.
const PARTS: u32 = 50;

/// How long one device is waited for. Clones run out together.
#[derive(Clone)]
pub(super) struct Timeout {
    limit: Duration,
    has_run_out: Arc<AtomicBool>,
}

impl Timeout {
    pub(super) fn with(kind: DeviceKind) -> Self {
        Self {
            limit: if kind == DeviceKind::Gpu { FOR_A_GPU } else { FOR_OTHERS },
            has_run_out: Arc::default(),
        }
    }

    /// Waits for an event whose queue has been flushed. The driver's own wait has no limit, so this one polls.
    pub(super) fn wait_for(&self, event: &Event) -> Result<()> {
        use CommandExecutionStatus::{Queued, Running, Submitted};
        let (started, mut slept) = (Instant::now(), Duration::ZERO);
        while matches!(core::event_status(event), Ok(Queued | Submitted | Running)) {
            // Only naps count, so that time in which this process was stopped doesn't.
            if slept > self.limit || self.has_run_out.load(Ordering::Relaxed) {
                self.has_run_out.store(true, Ordering::Relaxed);
                return Err(BackendError::Hung(self.limit));
            } else if started.elapsed() < AWAKE {
                thread::yield_now();
            } else {
                let nap = (slept + AWAKE) / PARTS;
                thread::sleep(nap);
                slept += nap;
            }
        }
        // This returns at once, and names the error if there was one.
        Ok(core::wait_for_event(event)?)
    }
}

//! Finds and opens compute devices on other threads, since a driver may take seconds.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use crate::backend::{self, BackendError, Compute, DeviceInfo};
use crate::settings::DeviceChoice;
use crate::threads::{Wake, spawn};

/// What the window shows about compute devices.
#[derive(Clone, Debug, Default)]
pub(crate) struct ComputeStatus {
    /// The name of the device that was opened.
    pub(crate) chosen: String,
    /// The name of the device that is doing the work. It is the CPU while the other builds its kernels.
    pub(crate) in_use: String,
    pub(crate) is_switching: bool,
    /// Empty until the devices have been listed.
    pub(crate) available: Arc<[DeviceInfo]>,
}

/// The device in use, and the one that is about to replace it.
pub(super) struct Devices {
    wake: Wake,
    /// Exports share it.
    compute: Arc<Compute>,
    opening: Option<Receiver<Result<Compute, BackendError>>>,
    listing: Option<Receiver<Vec<DeviceInfo>>>,
    available: Arc<[DeviceInfo]>,
}

impl Devices {
    pub(super) fn new(wake: Wake) -> Self {
        Self {
            wake,
            compute: Arc::new(Compute::cpu()),
            opening: None,
            listing: None,
            available: Arc::default(),
        }
    }

    pub(super) fn compute(&self) -> &Arc<Compute> {
        &self.compute
    }

    /// The present device works on until the chosen one is ready.
    pub(super) fn choose(&mut self, choice: DeviceChoice) {
        self.opening = Some(self.in_background("open device", move || {
            Compute::open(&choice).map(|compute| compute.never_waiting().keep_samples())
        }));
    }

    pub(super) fn list(&mut self) {
        let list =
            || if backend::driver_has_crashed() { vec![DeviceInfo::cpu()] } else { backend::list_devices() };
        self.listing = Some(self.in_background("list devices", list));
    }

    fn in_background<T: Send + 'static>(
        &self,
        name: &str,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let ((sender, receiver), wake) = (mpsc::channel(), Arc::clone(&self.wake));
        // Sending fails when a newer choice has replaced this one.
        spawn(name, move || sender.send(task()).map(|()| wake()).ok());
        receiver
    }

    /// Takes over what the other threads have finished, and returns what the user should be told.
    pub(super) fn poll(&mut self) -> Vec<String> {
        let mut notices = self.compute.new_notices();
        if let Some(available) = finished(&mut self.listing) {
            self.available = available.into();
        }
        if let Some(opened) = finished(&mut self.opening) {
            let opened = opened.unwrap_or_else(|error| {
                notices.push(format!("The CPU is doing the analysis: {error}."));
                Compute::cpu()
            });
            tracing::info!(device = opened.chosen().name, "switching device");
            let replaced = std::mem::replace(&mut self.compute, Arc::new(opened));
            // Closing a device waits for any program that it is building.
            spawn("close device", move || drop(replaced));
            notices.extend(self.compute.new_notices());
        }
        notices
    }

    pub(super) fn status(&self) -> ComputeStatus {
        ComputeStatus {
            chosen: self.compute.chosen().name,
            in_use: self.compute.device().name,
            is_switching: self.opening.is_some(),
            available: Arc::clone(&self.available),
        }
    }
}

fn finished<T>(task: &mut Option<Receiver<T>>) -> Option<T> {
    let result = task.as_ref()?.try_recv().ok()?;
    *task = None;
    Some(result)
}

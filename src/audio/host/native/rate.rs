//! Putting a device back at its own rate. On macOS, the rate that a stream asks for stays, for every program.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use cpal::traits::DeviceTrait;
use cpal::{Device, SupportedStreamConfig};
use parking_lot::Mutex;

use super::mode::Direction;
use crate::threads::spawn;

/// How long the program's end waits for the devices.
const TIMEOUT: Duration = Duration::from_secs(2);

/// The devices whose rate is changed now.
static CHANGED: Mutex<Vec<Arc<Original>>> = Mutex::new(Vec::new());

struct Original {
    device: Device,
    direction: Direction,
    config: SupportedStreamConfig,
}

impl Original {
    /// cpal sets a rate only by building a stream. If that fails, the device has gone.
    fn restore(&self) {
        let (config, format) = (self.config.config(), self.config.sample_format());
        drop(match self.direction {
            Direction::Input => self.device.build_input_stream_raw(config, format, |_, _| {}, |_| {}, None),
            _ => self.device.build_output_stream_raw(config, format, |_, _| {}, |_| {}, None),
        });
    }
}

/// Restores a device's rate when it is dropped, unless [`restore_rates`] has.
pub(super) struct RateGuard(Arc<Original>);

impl RateGuard {
    pub(super) fn new(device: &Device, direction: Direction, own: &SupportedStreamConfig) -> Self {
        let original = Arc::new(Original { device: device.clone(), direction, config: *own });
        CHANGED.lock().push(Arc::clone(&original));
        Self(original)
    }
}

impl Drop for RateGuard {
    fn drop(&mut self) {
        let mut changed = CHANGED.lock();
        changed.extract_if(.., |other| Arc::ptr_eq(other, &self.0)).for_each(|original| original.restore());
    }
}

/// Restores every changed rate. The program calls this as it ends, since it doesn't wait for streams to close.
pub(crate) fn restore_rates() {
    let (done, finished) = mpsc::channel();
    spawn("restore rates", move || {
        CHANGED.lock().drain(..).rev().for_each(|original| original.restore());
        done.send(())
    });
    let _ = finished.recv_timeout(TIMEOUT);
}

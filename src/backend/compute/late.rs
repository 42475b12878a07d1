//! Opening a device only once that is likely to pay.

use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::threads::spawn;

/// How long the CPU works before a GPU is opened. Opening one takes several tenths of a second, and shorter
/// work would be over before the GPU had made up for that.
const WORTH_A_GPU: Duration = Duration::from_secs(2);

/// Whether it is worth asking the OpenCL drivers, which take up to 60 MiB just to answer.
///
/// On Linux a GPU needs a device file: the usual one, NVIDIA's, AMD's, Arm's or that of Windows' subsystem.
pub(super) fn may_have_gpu() -> bool {
    let files = ["/dev/dri", "/dev/nvidiactl", "/dev/kfd", "/dev/mali0", "/dev/dxg"];
    !cfg!(target_os = "linux") || files.iter().any(|file| Path::new(file).exists())
}

/// Opens something on another thread, once the CPU's transforms have proved to be what a run waits for.
pub(super) struct LateOpening<T> {
    open: Option<fn() -> T>,
    opening: Option<JoinHandle<T>>,
    started: Instant,
    busy: Duration,
}

impl<T: Send + 'static> LateOpening<T> {
    pub(super) fn new(open: fn() -> T) -> Self {
        Self { open: Some(open), opening: None, started: Instant::now(), busy: Duration::ZERO }
    }

    /// Counts the time that a job took on the CPU.
    pub(super) fn count(&mut self, took: Duration) {
        self.busy += took;
        // A run that mostly waits for its audio would be no faster on a GPU.
        if let Some(open) = self.open.take_if(|_| self.busy >= WORTH_A_GPU.max(self.started.elapsed() / 2)) {
            self.opening = Some(spawn("open device", open));
        }
    }

    /// What was opened, once it is ready. This never waits.
    pub(super) fn take_opened(&mut self) -> Option<T> {
        self.opening.take_if(|opening| opening.is_finished())?.join().ok()
    }
}

impl<T> Drop for LateOpening<T> {
    /// A driver may crash if the process ends while it is loading.
    fn drop(&mut self) {
        self.opening.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn nothing_is_opened_for_short_work_or_for_a_run_that_mostly_waits() {
        let mut late = LateOpening::new(|| "device");
        late.count(WORTH_A_GPU / 2);
        assert!(late.opening.is_none());
        late.started -= WORTH_A_GPU * 10;
        late.count(WORTH_A_GPU);
        assert!(late.opening.is_none());
        late.count(WORTH_A_GPU * 20);
        while !late.opening.as_ref().unwrap().is_finished() {
            thread::yield_now();
        }
        assert_eq!([late.take_opened(), late.take_opened()], [Some("device"), None]);
    }
}

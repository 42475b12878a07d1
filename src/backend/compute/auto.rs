//! What `auto` means for a command: the CPU at once, and a GPU if that is likely to pay and then proves to.

use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::threads::spawn;

/// Opening and closing a GPU take several tenths of a second. Less work than this would be over before it had
/// made up for them.
const WORTH_A_GPU: Duration = Duration::from_millis(900);
/// The same for the work so far, where nobody knows how much is to come.
const WORTH_A_GUESS: Duration = Duration::from_secs(2);
/// The first batches are slow, and tell little of the rest.
const WARM_UP: Duration = Duration::from_millis(60);
/// The batches in which a GPU must show itself to be the faster.
const TRIAL_BATCHES: usize = 8;

/// Whether it is worth asking the OpenCL drivers, which take up to 60 MiB just to answer.
///
/// On Linux a GPU needs a device file: the usual one, NVIDIA's, AMD's, Arm's or that of Windows' subsystem.
pub(super) fn may_have_gpu() -> bool {
    let files = ["/dev/dri", "/dev/nvidiactl", "/dev/kfd", "/dev/mali0", "/dev/dxg"];
    !cfg!(target_os = "linux") || files.iter().any(|file| Path::new(file).exists())
}

/// How a batch of a run went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub(crate) seconds_per_sample: f64,
    /// Those still to come, if that is known.
    pub(crate) samples_left: Option<f64>,
}

/// Opens a device on another thread, once the CPU's transforms have proved to be what a run waits for.
pub(super) struct AutoChoice<T> {
    open: Option<fn() -> T>,
    opening: Option<JoinHandle<T>>,
    started: Instant,
    /// The time that jobs have taken on the CPU.
    busy: Duration,
    /// The best seconds for a sample so far.
    cpu_pace: f64,
    device_pace: f64,
    device_batches: usize,
}

impl<T: Send + 'static> AutoChoice<T> {
    pub(super) fn new(open: fn() -> T) -> Self {
        Self {
            open: Some(open),
            opening: None,
            started: Instant::now(),
            busy: Duration::ZERO,
            cpu_pace: f64::INFINITY,
            device_pace: f64::INFINITY,
            device_batches: 0,
        }
    }

    /// Counts the time that a job took on the CPU.
    pub(super) fn count(&mut self, took: Duration) {
        self.busy += took;
    }

    pub(super) fn note_cpu_batch(&mut self, pace: Pace) {
        self.cpu_pace = self.cpu_pace.min(pace.seconds_per_sample);
        // A run that mostly waits for its audio would be no faster on a GPU.
        let share = self.busy.div_duration_f64(self.started.elapsed()).min(1.0);
        let to_come = pace.samples_left.unwrap_or(0.0) * self.cpu_pace * share;
        let is_foreseen = self.busy >= WARM_UP && to_come >= WORTH_A_GPU.as_secs_f64();
        let is_guessed =
            self.busy >= WORTH_A_GUESS && share >= 0.5 && self.started.elapsed() >= WORTH_A_GUESS;
        if let Some(open) = self.open.take_if(|_| is_foreseen || is_guessed) {
            self.opening = Some(spawn("open device", open));
        }
    }

    pub(super) fn note_device_batch(&mut self, pace: Pace) {
        self.device_pace = self.device_pace.min(pace.seconds_per_sample);
        self.device_batches += 1;
    }

    /// Whether the device has had its trial, and the CPU was faster.
    pub(super) fn prefers_cpu(&self) -> bool {
        self.device_batches >= TRIAL_BATCHES && self.cpu_pace < self.device_pace
    }

    /// What was opened, once it is ready. This never waits.
    pub(super) fn take_opened(&mut self) -> Option<T> {
        self.opening.take_if(|opening| opening.is_finished())?.join().ok()
    }
}

impl<T> Drop for AutoChoice<T> {
    /// A driver may crash if the process ends while it is loading.
    fn drop(&mut self) {
        self.opening.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Whether a device is opened after a batch, in a run of `elapsed` seconds whose jobs took `busy`.
    fn opens(elapsed: f64, busy: f64, seconds_left: Option<f64>) -> bool {
        let mut auto = AutoChoice::new(|| "device");
        auto.started -= Duration::from_secs_f64(elapsed);
        auto.count(Duration::from_secs_f64(busy));
        auto.note_cpu_batch(Pace {
            seconds_per_sample: 1e-9,
            samples_left: seconds_left.map(|left| left * 1e9),
        });
        while auto.opening.as_ref().is_some_and(|opening| !opening.is_finished()) {
            thread::yield_now();
        }
        auto.take_opened().is_some()
    }

    #[test]
    fn a_device_is_opened_early_for_long_work_and_never_for_short_work_or_a_run_that_mostly_waits() {
        assert!(opens(0.1, 0.1, Some(1000.0)) && opens(300.0, 300.0, None));
        assert!(!opens(0.1, 0.1, Some(0.5)) && !opens(1.0, 1.0, None));
        assert!(!opens(30.0, 3.0, Some(5.0)) && !opens(30.0, 3.0, None));
    }

    #[test]
    fn the_cpu_takes_the_work_back_from_a_device_that_stays_slower() {
        let pace = |seconds_per_sample| Pace { seconds_per_sample, samples_left: None };
        for (last, prefers_cpu) in [(3.0, true), (1.0, false)] {
            let mut auto = AutoChoice::new(|| ());
            auto.note_cpu_batch(pace(2.0));
            (1..TRIAL_BATCHES).for_each(|_| auto.note_device_batch(pace(9.0)));
            assert!(!auto.prefers_cpu());
            auto.note_device_batch(pace(last));
            assert_eq!(auto.prefers_cpu(), prefers_cpu);
        }
    }
}

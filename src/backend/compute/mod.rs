//! The chosen device, with the CPU behind it.

mod auto;
mod chosen;

use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};

use self::auto::AutoChoice;
pub(crate) use self::auto::Pace;
use self::chosen::{Chosen, Offered, Opened};
use super::cpu::Cpu;
use super::opencl::kernels_are_the_users;
use super::order::sort_on_cpu;
use super::scan::{Candidate, Scan, scan_on_cpu};
use super::{BackendError, DeviceInfo, Job, Ranked, Route, Runs, Values};
use crate::settings::{DeviceChoice, Transform};

/// Runs jobs on the chosen device, and on the CPU when that device can't. Several threads may share it.
///
/// None of them may be one of rayon's, which could take up another job while its own has the device.
pub(crate) struct Compute {
    cpu: Cpu,
    /// The OpenCL device, until it fails. It is locked for a whole job.
    chosen: Mutex<Option<Chosen>>,
    /// Whether a job waits for the device's compiler, and for another thread's job.
    may_wait: bool,
    auto: Option<Mutex<AutoChoice<Opened>>>,
    status: Mutex<Status>,
    /// The result for each channel after a job's first.
    further: Mutex<Values>,
}

/// What can be asked while a job runs.
#[derive(Default)]
struct Status {
    chosen: Option<DeviceInfo>,
    last_ran_on_cpu: bool,
    /// Why the kernels from the user's folder were given up.
    kernel_fault: Option<BackendError>,
    notices: Vec<String>,
}

impl Compute {
    /// The CPU alone, which is ready at once.
    pub(crate) fn cpu() -> Self {
        Self {
            cpu: Cpu::default(),
            chosen: Mutex::default(),
            may_wait: true,
            auto: None,
            status: Mutex::default(),
            further: Mutex::default(),
        }
    }

    /// The CPU at once, and the best GPU only when [`Self::note_batch`] shows that it pays.
    pub(crate) fn cpu_until_busy() -> Self {
        let open = || chosen::open(&DeviceChoice::Auto).unwrap_or_default();
        Self {
            auto: auto::may_have_gpu().then(|| Mutex::new(AutoChoice::new(open))),
            ..Self::cpu().never_waiting()
        }
    }

    /// Finds and checks the device, which may take seconds.
    pub(crate) fn open(choice: &DeviceChoice) -> Result<Self, BackendError> {
        chosen::open(choice).map(Self::with)
    }

    /// Takes the best of `devices` that suits `choice` and works.
    #[cfg(test)]
    pub(super) fn open_among(
        choice: &DeviceChoice,
        devices: Vec<super::opencl::Device>,
        open: impl Fn(&super::opencl::Device) -> Result<Box<dyn super::Backend>, BackendError>,
    ) -> Result<Self, BackendError> {
        chosen::open_among(choice, devices, open).map(Self::with)
    }

    fn with(opened: Opened) -> Self {
        let compute = Self::cpu();
        compute.adopt(opened);
        compute
    }

    fn adopt(&self, Opened { chosen, notices }: Opened) {
        let mut status = self.status.lock();
        status.chosen = chosen.as_ref().map(|chosen| chosen.info.clone());
        status.notices.extend(notices);
        drop(status);
        *self.chosen.lock() = chosen;
    }

    /// Fails if the chosen device lacks the transform's precision, or can't run it with the user's own
    /// kernels. It is for a device that was asked for by name, which the CPU shouldn't quietly replace.
    pub(crate) fn insist_on(&self, transform: Transform) -> Result<(), BackendError> {
        self.chosen.lock().as_mut().map_or(Ok(()), |chosen| chosen.insist_on(transform))
    }

    /// Fails if the CPU has had to take over from the user's own kernels.
    pub(crate) fn check_users_kernels(&self) -> Result<(), BackendError> {
        self.status.lock().kernel_fault.clone().map_or(Ok(()), Err)
    }

    /// A job runs on the CPU until its kernels are built, and while the device has another thread's job.
    pub(crate) fn never_waiting(self) -> Self {
        Self { may_wait: false, ..self }
    }

    /// Leaves tapes' samples on the device between jobs, for a caller that analyses them more than once.
    pub(crate) fn keep_samples(mut self) -> Self {
        if let Some(chosen) = self.chosen.get_mut() {
            chosen.backend.keep_samples();
        }
        self
    }

    /// Drops the samples that the device has kept so far.
    pub(crate) fn forget_samples(&self) {
        if let Some(chosen) = &mut *self.chosen.lock() {
            chosen.backend.forget_samples();
        }
    }

    /// How the job would run if it had to start at once.
    pub(crate) fn route(&self, job: &Job<'_>) -> Route {
        if is_mostly_gap(job) {
            return Route::Cpu;
        }
        let first = Job { signal: job.signal.parts()[0], ..*job };
        self.turn().and_then(|chosen| Some(chosen.as_ref()?.backend.route(&first))).unwrap_or(Route::Cpu)
    }

    /// The device that was opened, or the CPU once that has failed.
    pub(crate) fn chosen(&self) -> DeviceInfo {
        self.status.lock().chosen.clone().unwrap_or_else(DeviceInfo::cpu)
    }

    /// The device that ran the last job or, before any job, the chosen one.
    pub(crate) fn device(&self) -> DeviceInfo {
        let status = self.status.lock();
        status.chosen.clone().filter(|_| !status.last_ran_on_cpu).unwrap_or_else(DeviceInfo::cpu)
    }

    /// What the user should be told since the last call, such as why the CPU took over.
    pub(crate) fn new_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.status.lock().notices)
    }

    /// Tells `auto` how a batch of a run went.
    pub(crate) fn note_batch(&self, pace: Pace) {
        let Some(auto) = &self.auto else { return };
        match self.status.lock().last_ran_on_cpu {
            true => auto.lock().note_cpu_batch(pace),
            false => auto.lock().note_device_batch(pace),
        }
    }

    /// Replaces the contents of `out` with each run in ascending order.
    pub(crate) fn sort(&self, runs: Runs<'_>, out: &mut Vec<Ranked>) {
        let offer = |chosen: &mut Chosen| chosen.offer_sort(runs, out, self.may_wait);
        if self.turn().and_then(|chosen| self.attempt(chosen, offer)) != Some(true) {
            sort_on_cpu(runs, out);
        }
    }

    /// Sorts on the chosen device, however few the values are.
    #[cfg(feature = "benchmarks")]
    pub(crate) fn sort_on_device(&self, runs: Runs<'_>, out: &mut Vec<Ranked>) -> Result<(), BackendError> {
        let Some(chosen) = &mut *self.chosen.lock() else {
            sort_on_cpu(runs, out);
            return Ok(());
        };
        chosen.backend.sort(runs, out)
    }

    /// Replaces the contents of `out` with the job's result.
    pub(crate) fn run(&self, job: &Job<'_>, out: &mut Values) {
        let parts = job.signal.parts();
        self.run_one(&Job { signal: parts[0], ..*job }, out);
        for &signal in &parts[1..] {
            let mut further = std::mem::take(&mut *self.further.lock());
            self.run_one(&Job { signal, ..*job }, &mut further);
            out.raise_to(&further);
            *self.further.lock() = further;
        }
    }

    /// Runs a job on one signal, and searches its result where that lies. It waits for its turn on the device.
    pub(crate) fn scan(&self, job: &Job<'_>, scan: Scan<'_>) -> Vec<Candidate> {
        self.get_ready_for(job);
        let is_outpaced = self.auto.as_ref().is_some_and(|auto| auto.lock().prefers_cpu());
        let offer = |chosen: &mut Chosen| chosen.offer_scan(job, scan, self.may_wait);
        let found = if is_outpaced { None } else { self.attempt(self.chosen.lock(), offer).flatten() };
        self.status.lock().last_ran_on_cpu = found.is_none();
        found.unwrap_or_else(|| {
            let (mut values, started) = (Values::default(), Instant::now());
            self.cpu.compute(job, &mut values);
            let found = scan_on_cpu(scan, values.singles(), job.height());
            if let Some(auto) = &self.auto {
                auto.lock().count(started.elapsed());
            }
            found
        })
    }

    fn get_ready_for(&self, job: &Job<'_>) {
        if let Some(opened) = self.auto.as_ref().and_then(|auto| auto.lock().take_opened()) {
            self.adopt(opened);
        }
        if job.windows.hop.count() <= job.transform.size && self.route(job) != Route::Kept {
            job.signal.load(job.span());
        }
    }

    fn run_one(&self, job: &Job<'_>, out: &mut Values) {
        self.get_ready_for(job);
        if is_mostly_gap(job) {
            self.cpu.compute(job, out);
        } else if !self.run_on_device(job, out) {
            let started = Instant::now();
            self.cpu.compute(job, out);
            if let Some(auto) = &self.auto {
                auto.lock().count(started.elapsed());
            }
        }
    }

    /// Says whether the device took the job.
    fn run_on_device(&self, job: &Job<'_>, out: &mut Values) -> bool {
        let Some(chosen) = self.turn() else { return false };
        let is_outpaced = self.auto.as_ref().is_some_and(|auto| auto.lock().prefers_cpu());
        let offer = |chosen: &mut Chosen| chosen.offer(job, out, self.may_wait);
        let offered = if is_outpaced { None } else { self.attempt(chosen, offer) };
        let mut status = self.status.lock();
        status.last_ran_on_cpu = !matches!(offered, Some(Offered::Done));
        if let Some(Offered::Declined(reason)) = offered {
            status.notices.extend(reason);
        }
        !status.last_ran_on_cpu
    }

    /// The use of the device, unless that would mean waiting and this mayn't.
    fn turn(&self) -> Option<MutexGuard<'_, Option<Chosen>>> {
        if self.may_wait { Some(self.chosen.lock()) } else { self.chosen.try_lock() }
    }

    /// Has the device do `work`, if there is one. If that fails, all further work is left to the CPU.
    fn attempt<T>(
        &self,
        mut chosen: MutexGuard<'_, Option<Chosen>>,
        work: impl FnOnce(&mut Chosen) -> Result<T, BackendError>,
    ) -> Option<T> {
        let error = match work(chosen.as_mut()?) {
            Ok(outcome) => return Some(outcome),
            Err(error) => error,
        };
        let Chosen { info, backend, .. } = chosen.take()?;
        chosen::discard(backend, &error);
        let mut status = self.status.lock();
        status.chosen = None;
        status.notices.push(format!("{} failed, so the CPU has taken over: {error}", info.name));
        status.kernel_fault = kernels_are_the_users().then_some(error);
        None
    }
}

/// The CPU passes over long gaps, and a device would be sent their zeros.
fn is_mostly_gap(job: &Job<'_>) -> bool {
    job.windows.hop.count() <= job.transform.size && job.signal.heard_in(job.span()) * 8 < job.span().length()
}

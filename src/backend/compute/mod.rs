//! The chosen device, with the CPU behind it.

mod late;

use std::time::Instant;

use self::late::{LateOpening, may_have_gpu};
use super::choice::candidates;
use super::cpu::Cpu;
use super::opencl::{Device, OpenCl, crash, kernels_are_the_users};
use super::order::sort_on_cpu;
use super::self_check::self_check;
use super::{Backend, BackendError, DeviceInfo, Job, Ranked, Route, Runs, Shape, Values};
use crate::dsp::Windows;
use crate::settings::{DeviceChoice, Precision, Transform};
use crate::tape::Signal;
use crate::units::{Frame, Frames};

/// A GPU is checked at the usual default length, so that the check's program is most likely used again.
const CHECKED_SHAPE: Shape = Shape::plain(4096, Precision::F32);

const CRASHED: &str = "An earlier run ended while an OpenCL driver was starting, so the CPU is used. To try again, \
    pick Auto under Compute, or pass --device gpu";

/// Why a working device can't take a job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lack {
    Doubles,
    Length(usize),
}

/// Runs jobs on the chosen device, and on the CPU when that device can't.
pub(crate) struct Compute {
    cpu: Cpu,
    cpu_info: DeviceInfo,
    /// The OpenCL device, until it fails.
    chosen: Option<(DeviceInfo, Box<dyn Backend>)>,
    /// Opens a device if the CPU turns out to be kept busy.
    late: Option<LateOpening<Self>>,
    last_ran_on_cpu: bool,
    builds_in_background: bool,
    /// The programs that have passed the self-check, if each has to.
    checked: Option<Vec<Shape>>,
    /// Why the kernels from the user's folder were given up.
    kernel_fault: Option<BackendError>,
    /// The reasons already given for running jobs on the CPU.
    declined: Vec<Lack>,
    notices: Vec<String>,
    /// The result for each channel after a job's first.
    further: Values,
}

impl Compute {
    /// The CPU alone, which is ready at once.
    pub(crate) fn cpu() -> Self {
        Self {
            cpu: Cpu::default(),
            cpu_info: DeviceInfo::cpu(),
            chosen: None,
            late: None,
            last_ran_on_cpu: false,
            builds_in_background: false,
            checked: None,
            kernel_fault: None,
            declined: Vec::new(),
            notices: Vec::new(),
            further: Values::default(),
        }
    }

    /// The CPU at once, and the best GPU only when there is enough work to pay for opening it.
    pub(crate) fn cpu_until_busy() -> Self {
        let open = || Self::open(&DeviceChoice::Auto).unwrap_or_else(|_| Self::cpu());
        Self { late: may_have_gpu().then(|| LateOpening::new(open)), ..Self::cpu() }
    }

    /// Finds and checks the device, which may take seconds.
    pub(crate) fn open(choice: &DeviceChoice) -> Result<Self, BackendError> {
        match choice {
            DeviceChoice::Cpu => return Ok(Self::cpu()),
            DeviceChoice::Auto if crash::driver_has_crashed() => {
                return Ok(Self { notices: vec![CRASHED.to_owned()], ..Self::cpu() });
            }
            DeviceChoice::Auto => {}
            _ => crash::forget_driver_crash(),
        }
        crash::watch(|| Self::open_among(choice, Device::all(), |device| Ok(Box::new(OpenCl::open(device)?))))
    }

    /// Takes the best of `devices` that suits `choice` and works.
    pub(super) fn open_among(
        choice: &DeviceChoice,
        devices: Vec<Device>,
        open: impl Fn(&Device) -> Result<Box<dyn Backend>, BackendError>,
    ) -> Result<Self, BackendError> {
        let is_checked = matches!(choice, DeviceChoice::Auto | DeviceChoice::Gpu);
        let open_and_check = |device: &Device| {
            let mut backend = open(device)?;
            if is_checked && let Err(error) = self_check(CHECKED_SHAPE, |job, out| backend.run(job, out)) {
                discard(backend, &error);
                return Err(error);
            }
            Ok::<_, BackendError>(backend)
        };
        let mut notices = Vec::new();
        for device in candidates(choice, devices)? {
            match open_and_check(&device) {
                Ok(backend) => {
                    let checked = is_checked.then(|| vec![CHECKED_SHAPE]);
                    let checked = checked.or(kernels_are_the_users().then(Vec::new));
                    return Ok(Self {
                        chosen: Some((device.info, backend)),
                        checked,
                        notices,
                        ..Self::cpu()
                    });
                }
                Err(error @ BackendError::Build { .. }) if kernels_are_the_users() => return Err(error),
                Err(error) => notices.push(format!("{} can't be used: {error}", device.info.name)),
            }
        }
        match choice {
            DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Self { notices, ..Self::cpu() }),
            _ => Err(BackendError::Failed(notices.join("; "))),
        }
    }

    /// Fails if the chosen device lacks the transform's precision, or can't run it with the user's own
    /// kernels. It is for a device that was asked for by name, which the CPU shouldn't quietly replace.
    pub(crate) fn insist_on(&mut self, transform: Transform) -> Result<(), BackendError> {
        let Some((info, backend)) = &mut self.chosen else { return Ok(()) };
        if !backend.has_precision(transform.precision) {
            return Err(BackendError::Missing(format!(
                "{} has no double precision; use --precision f32, or --device auto or cpu",
                info.name
            )));
        }
        if kernels_are_the_users() && backend.supports(transform) {
            let window = Windows { start: Frame(0), hop: Frames(1), count: 1 };
            backend.run(&Job::new(transform, Signal::from_slice(&[0.0]), window), &mut Values::default())?;
        }
        Ok(())
    }

    /// Fails if the CPU has had to take over from the user's own kernels.
    pub(crate) fn check_users_kernels(&self) -> Result<(), BackendError> {
        self.kernel_fault.clone().map_or(Ok(()), Err)
    }

    /// Never waits for the device's compiler: a job runs on the CPU until its kernels are built.
    pub(crate) fn build_in_background(self) -> Self {
        Self { builds_in_background: true, ..self }
    }

    /// Leaves tapes' samples on the device between jobs, for a caller that analyses them more than once.
    pub(crate) fn keep_samples(mut self) -> Self {
        self.chosen.iter_mut().for_each(|(_, backend)| backend.keep_samples());
        self
    }

    /// Drops the samples that the device has kept so far.
    pub(crate) fn forget_samples(&mut self) {
        self.chosen.iter_mut().for_each(|(_, backend)| backend.forget_samples());
    }

    /// How the job would run if it had to start at once.
    pub(crate) fn route(&self, job: &Job<'_>) -> Route {
        let first = Job { signal: job.signal.parts()[0], ..*job };
        self.chosen.as_ref().map_or(Route::Cpu, |(_, backend)| backend.route(&first))
    }

    /// The device that was opened, or the CPU once that has failed.
    pub(crate) fn chosen(&self) -> &DeviceInfo {
        self.chosen.as_ref().map_or(&self.cpu_info, |(info, _)| info)
    }

    /// The device that ran the last job or, before any job, the chosen one.
    pub(crate) fn device(&self) -> &DeviceInfo {
        match &self.chosen {
            Some((info, _)) if !self.last_ran_on_cpu => info,
            _ => &self.cpu_info,
        }
    }

    /// What the user should be told since the last call, such as why the CPU took over.
    pub(crate) fn new_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Replaces the contents of `out` with each run in ascending order.
    pub(crate) fn sort(&mut self, runs: Runs<'_>, out: &mut Vec<Ranked>) {
        if !self.offer_sort(runs, out).unwrap_or_else(|error| self.give_up(error)) {
            sort_on_cpu(runs, out);
        }
    }

    /// Sorts on the chosen device, however few the values are.
    #[cfg(feature = "benchmarks")]
    pub(crate) fn sort_on_device(
        &mut self,
        runs: Runs<'_>,
        out: &mut Vec<Ranked>,
    ) -> Result<(), BackendError> {
        self.chosen
            .as_mut()
            .map_or(&mut self.cpu as &mut dyn Backend, |(_, backend)| &mut **backend)
            .sort(runs, out)
    }

    /// Sorts on the chosen device if that is ready and would be faster, and says whether it did.
    fn offer_sort(&mut self, runs: Runs<'_>, out: &mut Vec<Ranked>) -> Result<bool, BackendError> {
        let Some((_, backend)) = &mut self.chosen else { return Ok(false) };
        if !backend.wins_at_sorting(runs) || self.builds_in_background && !backend.prepare_sorting()? {
            return Ok(false);
        }
        backend.sort(runs, out).map(|()| true)
    }

    /// Leaves all further work to the CPU. Returns false, since the device didn't do what it was offered.
    fn give_up(&mut self, error: BackendError) -> bool {
        if let Some((info, backend)) = self.chosen.take() {
            discard(backend, &error);
            self.notices.push(format!("{} failed, so the CPU has taken over: {error}", info.name));
        }
        self.kernel_fault = kernels_are_the_users().then_some(error);
        false
    }

    /// Replaces the contents of `out` with the job's result.
    pub(crate) fn run(&mut self, job: &Job<'_>, out: &mut Values) {
        let (parts, mut further) = (job.signal.parts(), std::mem::take(&mut self.further));
        self.run_one(&Job { signal: parts[0], ..*job }, out);
        for &signal in &parts[1..] {
            self.run_one(&Job { signal, ..*job }, &mut further);
            out.raise_to(&further);
        }
        self.further = further;
    }

    fn run_one(&mut self, job: &Job<'_>, out: &mut Values) {
        if let Some(opened) = self.late.as_mut().and_then(LateOpening::take_opened) {
            *self = opened;
        }
        let ran = self.offer(job, out).unwrap_or_else(|error| self.give_up(error));
        self.last_ran_on_cpu = !ran;
        if !ran {
            let started = Instant::now();
            self.cpu.compute(job, out);
            self.late.iter_mut().for_each(|late| late.count(started.elapsed()));
        }
    }

    /// Runs the job on the chosen device if that can take it now, and says whether it did.
    fn offer(&mut self, job: &Job<'_>, out: &mut Values) -> Result<bool, BackendError> {
        let Some((info, backend)) = &mut self.chosen else { return Ok(false) };
        if !backend.supports(job.transform) {
            let has_precision = backend.has_precision(job.transform.precision);
            let lack = if has_precision { Lack::Length(job.transform.length) } else { Lack::Doubles };
            if !self.declined.contains(&lack) {
                self.declined.push(lack);
                let name = &info.name;
                self.notices.push(match lack {
                    Lack::Doubles => format!("The CPU runs f64 transforms: {name} has no double precision"),
                    Lack::Length(length) => {
                        format!("The CPU runs transforms of length {length}: they don't fit {name}")
                    }
                });
            }
            return Ok(false);
        }
        if self.builds_in_background && !backend.prepare(job.shape())? {
            return Ok(false);
        }
        // A build in the background includes the check.
        let program = job.shape();
        if let Some(checked) =
            self.checked.as_mut().filter(|checked| !self.builds_in_background && !checked.contains(&program))
        {
            self_check(program, |job, out| backend.run(job, out))?;
            checked.push(program);
        }
        backend.run(job, out).map(|()| true)
    }
}

/// Closes a device that has failed, unless it hangs, when closing it would hang too.
fn discard(backend: Box<dyn Backend>, error: &BackendError) {
    if matches!(error, BackendError::Hung(_)) {
        std::mem::forget(backend);
    }
}

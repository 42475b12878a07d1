//! The OpenCL device that was chosen, and what it has yet to prove or can't do.

use super::super::opencl::crash;
use crate::backend::choice::candidates;
use crate::backend::device::DeviceInfo;
use crate::backend::error::BackendError;
use crate::backend::interface::Backend;
use crate::backend::job::{Job, Shape, Values};
use crate::backend::opencl::{Device, OpenCl, kernels_are_the_users};
use crate::backend::order::{Ranked, Runs};
use crate::backend::scan::{Candidate, Scan};
use crate::backend::self_check::self_check;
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

/// What became of a job that was offered to the device.
pub(super) enum Offered {
    Done,
    /// With the reason, the first time that it applies.
    Declined(Option<String>),
}

pub(super) struct Chosen {
    pub(super) info: DeviceInfo,
    pub(super) backend: Box<dyn Backend>,
    /// The programs that have passed the self-check, if each has to.
    checked: Option<Vec<Shape>>,
    /// The reasons already given for running jobs on the CPU.
    declined: Vec<Lack>,
}

/// The device that works, if any does, and what the user should be told of the others.
#[derive(Default)]
pub(super) struct Opened {
    pub(super) chosen: Option<Chosen>,
    pub(super) notices: Vec<String>,
}

/// Finds and checks the device, which may take seconds.
pub(super) fn open(choice: &DeviceChoice) -> Result<Opened, BackendError> {
    match choice {
        DeviceChoice::Cpu => return Ok(Opened::default()),
        DeviceChoice::Auto if crash::driver_has_crashed() => {
            return Ok(Opened { chosen: None, notices: vec![CRASHED.to_owned()] });
        }
        DeviceChoice::Auto => {}
        _ => crash::forget_driver_crash(),
    }
    crash::watch(|| open_among(choice, Device::all(), |device| Ok(Box::new(OpenCl::open(device)?))))
}

/// Takes the best of `devices` that suits `choice` and works.
pub(super) fn open_among(
    choice: &DeviceChoice,
    devices: Vec<Device>,
    open: impl Fn(&Device) -> Result<Box<dyn Backend>, BackendError>,
) -> Result<Opened, BackendError> {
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
                return Ok(Opened {
                    chosen: Some(Chosen { info: device.info, backend, checked, declined: Vec::new() }),
                    notices,
                });
            }
            Err(error @ BackendError::Build { .. }) if kernels_are_the_users() => return Err(error),
            Err(error) => notices.push(format!("{} can't be used: {error}", device.info.name)),
        }
    }
    match choice {
        DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Opened { chosen: None, notices }),
        _ => Err(BackendError::Failed(notices.join("; "))),
    }
}

impl Chosen {
    /// See [`super::Compute::insist_on`].
    pub(super) fn insist_on(&mut self, transform: Transform) -> Result<(), BackendError> {
        let Self { info, backend, .. } = self;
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

    /// Runs the job if the device can take it. Unless it `may_wait` for the compiler, a program must be built already.
    pub(super) fn offer(
        &mut self,
        job: &Job<'_>,
        out: &mut Values,
        may_wait: bool,
    ) -> Result<Offered, BackendError> {
        if !self.backend.supports(job.transform) {
            return Ok(Offered::Declined(self.reason_to_decline(job.transform)));
        }
        if !self.is_ready(job.shape(), may_wait)? {
            return Ok(Offered::Declined(None));
        }
        self.backend.run(job, out).map(|()| Offered::Done)
    }

    /// The same for a job whose result is searched.
    pub(super) fn offer_scan(
        &mut self,
        job: &Job<'_>,
        scan: Scan<'_>,
        may_wait: bool,
    ) -> Result<Option<Vec<Candidate>>, BackendError> {
        let is_ready = self.backend.supports(job.transform)
            && (may_wait || self.backend.prepare_scanning()?)
            && self.is_ready(job.shape(), may_wait)?;
        if is_ready { self.backend.scan(job, scan) } else { Ok(None) }
    }

    fn is_ready(&mut self, program: Shape, may_wait: bool) -> Result<bool, BackendError> {
        if !may_wait {
            // A build in the background includes the check.
            return self.backend.prepare(program);
        }
        if let Some(checked) = self.checked.as_mut().filter(|checked| !checked.contains(&program)) {
            self_check(program, |job, out| self.backend.run(job, out))?;
            checked.push(program);
        }
        Ok(true)
    }

    fn reason_to_decline(&mut self, transform: Transform) -> Option<String> {
        let has_precision = self.backend.has_precision(transform.precision);
        let lack = if has_precision { Lack::Length(transform.length) } else { Lack::Doubles };
        if self.declined.contains(&lack) {
            return None;
        }
        self.declined.push(lack);
        let name = &self.info.name;
        Some(match lack {
            Lack::Doubles => format!("The CPU runs f64 transforms: {name} has no double precision"),
            Lack::Length(length) => {
                format!("The CPU runs transforms of length {length}: they don't fit {name}")
            }
        })
    }

    /// Sorts if the device is ready and would be faster, and says whether it did.
    pub(super) fn offer_sort(
        &mut self,
        runs: Runs<'_>,
        out: &mut Vec<Ranked>,
        may_wait: bool,
    ) -> Result<bool, BackendError> {
        if !self.backend.wins_at_sorting(runs) || !may_wait && !self.backend.prepare_sorting()? {
            return Ok(false);
        }
        self.backend.sort(runs, out).map(|()| true)
    }
}

/// Closes a device that has failed, unless it hangs, when closing it would hang too.
pub(super) fn discard(backend: Box<dyn Backend>, error: &BackendError) {
    if matches!(error, BackendError::Hung(_)) {
        std::mem::forget(backend);
    }
}

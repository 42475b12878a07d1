//! Choosing a device, and carrying on when it can't run a job.

use std::time::{Duration, Instant};

use super::reference::Reference;
use super::{noise, test_device, windows};
use crate::backend::choice::candidates;
use crate::backend::opencl::{Device, OpenCl};
use crate::backend::{Backend, BackendError, Compute, DeviceKind, Job, Values, list_devices};
use crate::dsp::{Window, Windows};
use crate::settings::{DeviceChoice, Precision, Transform};
use crate::tape::Signal;

const SHORT: Transform =
    Transform { size: 256, length: 256, window: Window::Hann, precision: Precision::F32 };

/// The test device under another id, name and kind.
fn posing_as(id: &str, name: &str, kind: DeviceKind) -> Device {
    let mut device = test_device();
    (device.info.id, device.info.name, device.info.kind) = (id.to_owned(), name.to_owned(), kind);
    device
}

fn open_test_device() -> Compute {
    Compute::open(&DeviceChoice::Named(test_device().info.id)).unwrap()
}

/// Runs a job, checks its result, and gives the id of the device that ran it.
fn where_it_runs(compute: &Compute, transform: Transform) -> String {
    let (samples, mut values) = (noise(1000), Values::default());
    let job = Job::new(transform, Signal::from_slice(&samples), windows(0, 64, 2));
    compute.run(&job, &mut values);
    let columns: Vec<_> = values.columns().map(Iterator::collect).collect();
    Reference::of(&job).assert_matches(&compute.device().name, &columns);
    compute.device().id.clone()
}

/// A device that reports no error, and whose windows lie one hop late.
struct Miscounting(OpenCl);

impl Backend for Miscounting {
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        let start = job.windows.start + job.windows.hop;
        self.0.run(&Job { windows: Windows { start, ..job.windows }, ..*job }, out)
    }
}

/// A device that is lost after its first job.
struct ShortLived(OpenCl);

impl Backend for ShortLived {
    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        self.0.run(job, out)?;
        self.0.lose_queue(&test_device());
        Ok(())
    }
}

/// A device with no double precision, and no room for a transform longer than [`SHORT`].
struct Modest(OpenCl);

impl Backend for Modest {
    fn supports(&self, transform: Transform) -> bool {
        transform.precision == Precision::F32 && transform.length <= SHORT.length
    }

    fn run(&mut self, job: &Job<'_>, out: &mut Values) -> Result<(), BackendError> {
        self.0.run(job, out)
    }
}

fn open_modest_device() -> Compute {
    let open = |device: &Device| Ok(Box::new(Modest(OpenCl::open(device)?)) as _);
    Compute::open_among(&DeviceChoice::OpenCl, vec![posing_as("card", "Card", DeviceKind::Gpu)], open)
        .unwrap()
}

#[test]
fn the_list_has_the_cpu_and_then_described_opencl_devices() {
    let devices = list_devices();
    assert_eq!(devices[0].id, "cpu");
    assert!(devices.contains(&test_device().info));
    for device in &devices[1..] {
        let numbers = device.id.strip_prefix("opencl:").unwrap().split(':');
        assert_eq!(numbers.map(|number| number.parse::<u8>().is_ok()).collect::<Vec<_>>(), [true; 2]);
        assert!(device.version.as_ref().unwrap().starts_with("OpenCL "), "{device:?}");
        assert!(!device.platform.is_empty() && !device.driver.as_ref().unwrap().is_empty(), "{device:?}");
        assert!(device.memory_bytes.unwrap() >= 1 << 20, "{device:?}");
    }
}

#[test]
fn a_choice_selects_by_kind_id_or_name() {
    let chosen = |text: &str| {
        let devices = vec![
            posing_as("opencl:0:0", "Big CPU", DeviceKind::Cpu),
            posing_as("opencl:1:0", "Card 10", DeviceKind::Gpu),
            posing_as("opencl:1:1", "Card 100", DeviceKind::Gpu),
        ];
        match candidates(&text.parse().unwrap(), devices) {
            Ok(devices) => devices.into_iter().map(|device| device.info.name).collect::<Vec<_>>().join(", "),
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(chosen("auto"), "Card 10, Card 100");
    assert_eq!(chosen("gpu"), "Card 10, Card 100");
    assert_eq!(chosen("opencl"), "Card 10, Card 100, Big CPU");
    assert_eq!(chosen("OpenCL:1:1"), "Card 100");
    assert_eq!(chosen("card 10"), "Card 10");
    assert_eq!(chosen("BIG"), "Big CPU");
    assert!(chosen("card").contains("opencl:1:0 (Card 10), opencl:1:1 (Card 100); choose one"));
    assert!(
        chosen("other").starts_with("no compute device matches \"other\": the OpenCL devices are opencl:0:0")
    );
}

#[test]
fn auto_passes_over_a_gpu_with_wrong_results_and_says_so() {
    let open = |choice, names: &[&str]| {
        let devices = names.iter().map(|name| posing_as(name, name, DeviceKind::Gpu)).collect();
        Compute::open_among(&choice, devices, |device| {
            let backend = OpenCl::open(device)?;
            Ok(if device.info.name == "Bad" { Box::new(Miscounting(backend)) } else { Box::new(backend) })
        })
    };
    for (names, chosen) in [(&["Bad", "Good"][..], "Good"), (&["Bad"], "cpu")] {
        let compute = open(DeviceChoice::Auto, names).unwrap();
        assert_eq!(compute.device().id, chosen);
        assert!(compute.new_notices()[0].starts_with("Bad can't be used: its self-check read"));
    }
    assert!(matches!(open(DeviceChoice::Gpu, &["Bad"]), Err(BackendError::Failed(_))));
}

#[test]
fn the_cpu_takes_over_from_a_failed_device_and_names_the_error() {
    let open = |device: &Device| Ok(Box::new(ShortLived(OpenCl::open(device)?)) as _);
    let compute = Compute::open_among(&DeviceChoice::OpenCl, vec![test_device()], open).unwrap();
    let places = [(); 3].map(|()| where_it_runs(&compute, SHORT));
    assert_eq!(places, [&test_device().info.id, "cpu", "cpu"]);
    let notice = format!("{} failed, so the CPU has taken over: CL_INVALID_CONTEXT", test_device().info.name);
    assert_eq!(compute.new_notices(), [notice]);
}

#[test]
fn jobs_that_a_device_cannot_take_run_on_the_cpu_and_each_reason_is_given_once() {
    let (compute, long) = (open_modest_device(), Transform::plain(300, Window::Hann));
    let double = |transform| Transform { precision: Precision::F64, ..transform };
    let transforms = [long, double(SHORT), double(long), long, SHORT];
    let places = transforms.map(|transform| where_it_runs(&compute, transform));
    assert_eq!(places, ["cpu", "cpu", "cpu", "cpu", "card"]);
    let notices = [
        "The CPU runs transforms of length 300: they don't fit Card",
        "The CPU runs f64 transforms: Card has no double precision",
    ];
    assert_eq!(compute.new_notices(), notices);
}

#[test]
fn insisting_on_f64_is_an_error_only_on_a_device_without_it() {
    let (compute, double) = (open_modest_device(), Transform { precision: Precision::F64, ..SHORT });
    assert!(compute.insist_on(double).unwrap_err().to_string().starts_with("Card has no double precision"));
    assert_eq!([compute.insist_on(SHORT), Compute::cpu().insist_on(double)], [Ok(()), Ok(())]);
}

#[test]
fn the_cpu_stands_in_while_a_program_builds_in_the_background() {
    let compute = open_test_device().never_waiting();
    assert_eq!(where_it_runs(&compute, SHORT), "cpu");
    let deadline = Instant::now() + Duration::from_secs(300);
    while where_it_runs(&compute, SHORT) == "cpu" {
        assert_eq!(compute.new_notices(), [""; 0]);
        assert!(Instant::now() < deadline, "the build never ended");
        std::thread::sleep(Duration::from_millis(50));
    }
}

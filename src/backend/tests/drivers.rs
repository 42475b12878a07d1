//! Tests under other OpenCL installations. A process loads its drivers once, so each test starts another.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use super::DEVICE_VARIABLE;
use crate::backend::{Compute, DeviceInfo, list_devices};
use crate::settings::DeviceChoice;

const OCLGRIND_DRIVER: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// This test program, set to run the tests whose names contain `filter`.
fn tests_named(filter: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([filter, "--include-ignored", "--test-threads=1"]).env_remove("OCL_ICD_FILENAMES");
    command
}

fn assert_pass(tests: &mut Command) {
    let output = tests.output().unwrap();
    let [report, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && !report.contains("running 0 tests"), "{report}{errors}");
}

/// Runs `tests` on Oclgrind's simulated device, which reports every race and every access out of bounds.
fn assert_clean_under_oclgrind(tests: &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    fs::write(folder.path().join("oclgrind.icd"), OCLGRIND_DRIVER).unwrap();
    assert_pass(
        tests
            .env("OCL_ICD_VENDORS", folder.path())
            .env(DEVICE_VARIABLE, "Oclgrind Simulator")
            .env("OCLGRIND_DATA_RACES", "1")
            // Each new context would start a log file afresh, so the reports go to standard error.
            .stderr(fs::File::create(&log).unwrap()),
    );
    assert_eq!(fs::read_to_string(log).unwrap(), "");
}

#[test]
fn oclgrind_finds_no_fault_at_any_length() {
    assert_clean_under_oclgrind(&mut tests_named("backend::tests::conformance::lengths"));
}

#[test]
fn oclgrind_finds_no_fault_in_any_kind_of_job() {
    // Idle teams take long to simulate, and two in a work-group are enough to race.
    let mut tests = tests_named("backend::tests::conformance");
    assert_clean_under_oclgrind(
        tests.args(["--skip", "::lengths", "--skip", "::a_window"]).env("OCLGRIND_MAX_WGSIZE", "16"),
    );
}

#[test]
fn oclgrind_finds_no_fault_in_any_family_of_kernels() {
    assert_clean_under_oclgrind(&mut tests_named("backend::tests::conformance::a_window"));
}

#[test]
fn oclgrind_finds_no_fault_in_reassignment() {
    let mut tests = tests_named("backend::tests::reassigned");
    assert_clean_under_oclgrind(
        tests.args(["--skip", "::edges", "--skip", "::every"]).env("OCLGRIND_MAX_WGSIZE", "16"),
    );
}

#[test]
fn oclgrind_finds_no_fault_in_the_sort_the_searches_or_cross_powers() {
    assert_clean_under_oclgrind(tests_named("::a_tiny_device").env("OCLGRIND_MAX_WGSIZE", "16"));
}

#[test]
fn the_program_starts_with_no_driver() {
    let empty = tempfile::tempdir().unwrap();
    assert_pass(tests_named("without_opencl").env("OCL_ICD_VENDORS", empty.path()));
}

#[test]
fn the_program_starts_with_no_library() {
    // Empty files hide the real library. A program that linked to it would not start at all.
    let folder = tempfile::tempdir().unwrap();
    for name in ["libOpenCL.so.1", "libOpenCL.so"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let rest = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    assert_pass(
        tests_named("without_opencl").env("LD_LIBRARY_PATH", format!("{}:{rest}", folder.path().display())),
    );
}

#[test]
#[ignore = "the two tests above run it, with OpenCL hidden"]
fn without_opencl_only_the_cpu_is_offered() {
    let start = Instant::now();
    assert_eq!(list_devices(), [DeviceInfo::cpu()]);
    let compute = Compute::open(&DeviceChoice::Auto).unwrap();
    assert_eq!((compute.new_notices(), compute.device()), (Vec::new(), DeviceInfo::cpu()));
    for choice in [DeviceChoice::Gpu, DeviceChoice::OpenCl] {
        assert!(Compute::open(&choice).err().unwrap().to_string().contains("no OpenCL driver"));
    }
    assert!(start.elapsed() < Duration::from_secs(9), "`ocl` has waited for a driver to appear");
}

//! OpenCL drivers that fail, hang, lie or crash.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::Value;

use crate::faulty_driver::FaultyDriver;
use crate::rig::{Folder, Printed, assert_near, noise};

const MONITOR: &str = "monitor --input demo --json --duration 8s --interval 500ms --device";

fn run(folder: &Folder, driver: &FaultyDriver, fault: &str, arguments: &str, status: i32) -> Printed {
    let mut command = folder.command(arguments);
    command.envs(driver.env(fault));
    Printed::by(command, status)
}

#[test]
fn a_device_that_fails_runs_out_of_memory_or_hangs_in_mid_run_loses_no_result() {
    let (folder, driver) = (Folder::with(&noise(48_000)), FaultyDriver::build());
    // The first run builds the kernels, so that the others start at once.
    run(&folder, &driver, "none", "analyze in.wav --measure bands --device gpu", 0);
    let faults =
        [("fail", "CL_OUT_OF_RESOURCES"), ("memory", "ALLOCATION_FAILURE"), ("hang", "not answered for 5 s")];
    let children = faults.map(|(fault, _)| {
        let mut command = folder.command(&format!("{MONITOR} gpu"));
        let mut child =
            command.envs(driver.env(fault)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut out, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        out.read_line(&mut text).unwrap();
        driver.trigger(fault);
        (child, out, text)
    });
    let expected = folder.run(&format!("{MONITOR} cpu"), 0).json_lines();

    for ((child, mut out, mut text), (_, cause)) in children.into_iter().zip(faults) {
        out.read_to_string(&mut text).unwrap();
        let ended = child.wait_with_output().unwrap();
        let warning = String::from_utf8_lossy(&ended.stderr);
        assert!(
            ended.status.success() && warning.contains("CPU has taken over") && warning.contains(cause),
            "{warning}"
        );
        assert_eq!(text.lines().count(), expected.len());
        for (line, expected) in text.lines().zip(&expected) {
            let line: Value = serde_json::from_str(line).unwrap();
            assert_near(&line["bands"][1]["dbfs"], expected["bands"][1]["dbfs"].as_f64().unwrap(), 0.01);
        }
    }
}

#[test]
fn a_gpu_that_gives_wrong_numbers_or_is_not_there_is_refused_by_name() {
    let (folder, driver) = (Folder::with(&noise(100)), FaultyDriver::build());
    for (fault, cause) in [("wrong", "its self-check read"), ("empty", "no OpenCL driver with a device")] {
        let printed = run(&folder, &driver, fault, "analyze in.wav --device gpu", 1);
        assert!(printed.out.is_empty() && printed.err.contains(cause), "{}", printed.err);
    }
    let devices = run(&folder, &driver, "empty", "devices --json", 0).json();
    assert_eq!(devices["compute"].as_array().unwrap().len(), 1);
}

#[test]
fn a_driver_that_crashed_is_left_alone_until_it_is_asked_for() {
    let (folder, driver) = (Folder::with(&noise(100)), FaultyDriver::build());
    let crash = || {
        let ended = folder.command("analyze in.wav --device gpu").envs(driver.env("crash")).output().unwrap();
        assert_eq!(ended.status.signal(), Some(6));
    };
    const AUTO: &str = "bench --device auto --fft 256";
    crash();
    assert!(run(&folder, &driver, "crash", AUTO, 0).err.contains("An earlier run ended"));
    crash();
    run(&folder, &driver, "empty", "analyze in.wav --device gpu", 1);
    assert!(!run(&folder, &driver, "empty", AUTO, 0).err.contains("An earlier run ended"));
}

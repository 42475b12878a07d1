//! OpenCL drivers that hang, lie or crash.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::rig::{Window, settings_file};
use crate::support::faulty_driver::FaultyDriver;

const FLAGS: &str = "--input demo";

/// A fault that waits for its moment happens while the file `trigger` exists.
fn with<'a>(command: &'a mut Command, driver: &FaultyDriver, fault: &str, trigger: &Path) -> &'a mut Command {
    // PoCL keeps what it has compiled in the real home folder, for the other tests too.
    let home = env::var_os("HOME").map(|home| ("HOME", home));
    command.envs(driver.env(fault)).env("DRIVER_TRIGGER", trigger).envs(home)
}

#[test]
fn a_gpu_that_lies_or_hangs_is_replaced_and_never_holds_the_window() {
    let (home, driver) = (TempDir::new().unwrap(), FaultyDriver::build());
    let trigger = home.path().join("trigger");
    let open = |fault| Window::open(home.path(), FLAGS, |command| with(command, &driver, fault, &trigger));

    let mut window = open("wrong");
    window.expect("can't be used: its self-check read");
    let on_cpu = window.expect("analysing on");
    window.assert_responds();
    window.quit();

    let open_and_hang = || {
        let mut window = open("hang");
        assert_ne!(window.expect("analysing on"), on_cpu);
        fs::write(&trigger, "").unwrap();
        window.assert_responds();
        window
    };
    let mut window = open_and_hang();
    assert!(window.expect("the CPU has taken over").contains("not answered for 5 s"));
    assert_eq!(window.expect("analysing on"), on_cpu);
    assert!(!window.quit().contains("frames lost"));

    fs::remove_file(&trigger).unwrap();
    open_and_hang().quit();
}

#[test]
fn a_saved_device_whose_driver_crashed_is_not_tried_again_unasked() {
    let (home, driver) = (TempDir::new().unwrap(), FaultyDriver::build());
    let home = home.path();
    fs::write(settings_file(home), "version = 1\ndevice = 'gpu'").unwrap();
    let mut crashing = Window::start(home, FLAGS, |command| command.envs(driver.env("crash")));
    assert_eq!(crashing.wait_for_end().signal(), Some(6));

    let mut window = Window::open(home, FLAGS, |command| command.envs(driver.env("crash")));
    window.expect("An earlier run ended while an OpenCL driver was starting");
    window.assert_responds();
    window.quit();

    let mut asked = Window::start(home, "--device gpu", |command| command.envs(driver.env("crash")));
    assert_eq!(asked.wait_for_end().signal(), Some(6));
}

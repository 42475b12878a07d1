//! An OpenCL library with a fault. `faulty_driver.c` lists them.

// Each test program uses its own part of this.
#![allow(dead_code, clippy::unwrap_used)]

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct FaultyDriver(TempDir);

impl FaultyDriver {
    pub(crate) fn build() -> Self {
        let driver = Self(TempDir::new().unwrap());
        let gcc = |arguments: &str, source: &str| {
            let mut gcc = Command::new("gcc");
            gcc.current_dir(driver.0.path())
                .args(["-shared", "-fPIC", "-xc", source])
                .args(arguments.split(' '));
            assert!(gcc.status().expect("gcc is installed").success());
        };
        // The real library's own name is the stand-in's, so the linker is shown an empty one in its place.
        gcc("-o libreal.so", "/dev/null");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/faulty_driver.c");
        gcc("-o libOpenCL.so.1 -L. -Wl,--no-as-needed -lreal", source);
        let real = Command::new("gcc").arg("-print-file-name=libOpenCL.so.1").output().unwrap().stdout;
        fs::copy(String::from_utf8(real).unwrap().trim(), driver.0.path().join("libreal.so")).unwrap();
        driver
    }

    /// The variables that give a program this driver, with `fault`, and a cache folder of its own.
    pub(crate) fn env(&self, fault: &str) -> [(&'static str, OsString); 4] {
        [
            ("LD_LIBRARY_PATH", self.0.path().into()),
            ("HERTZFALL_CACHE_DIR", self.0.path().join("cache").into()),
            ("DRIVER_TRIGGER", self.0.path().join(fault).into()),
            ("DRIVER_FAULT", fault.into()),
        ]
    }

    /// Makes a fault that waits for its moment happen from now on.
    pub(crate) fn trigger(&self, fault: &str) {
        fs::write(self.0.path().join(fault), "").unwrap();
    }
}

//! `hertzfall bench`: the speed and the correctness of each compute device.

mod trial;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use clap::Args;
use serde_json::json;

use self::trial::{Figures, Trial};
use super::terminal;
use crate::backend::{self, BackendError, Compute};
use crate::dsp::Window;
use crate::settings::{DeviceChoice, FftSize, Precision, Transform};

const EXAMPLES: &str = "An OpenCL driver may take several seconds to compile each length the first time.

Examples:
  hertzfall bench --verify
  hertzfall bench --device gpu --fft 4096,48000 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Bench {
    /// auto, cpu, gpu, opencl, or an id or part of a name [default: every device]
    #[arg(long)]
    device: Option<DeviceChoice>,
    /// The lengths to try
    #[arg(
        long,
        value_name = "FRAMES,…",
        value_delimiter = ',',
        default_value = "256,1024,4096,4800,16384,48000,1048576"
    )]
    fft: Vec<FftSize>,
    /// The precision of the transforms
    #[arg(
        long,
        ignore_case = true,
        hide_possible_values = true,
        value_name = "f32|f64",
        default_value = "f32"
    )]
    precision: Precision,
    /// Load the OpenCL kernels from this folder, in place of the built-in ones
    #[arg(long, value_name = "FOLDER")]
    kernel_dir: Option<PathBuf>,
    /// Also check each result against a double-precision reference, and end with status 1 on a mismatch
    #[arg(long)]
    verify: bool,
    /// Print one JSON object a line for each device and length
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let every =
            || backend::list_devices().into_iter().filter_map(|device| device.id.parse().ok()).collect();
        let choices: Vec<DeviceChoice> = self.device.clone().map_or_else(every, |choice| vec![choice]);
        self.kernel_dir.iter().for_each(|folder| backend::read_kernels_from(folder));
        let mut all_passed = true;
        for choice in choices {
            all_passed &= self.try_device(&choice)?;
        }
        Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Prints each length's figures as they come, and returns whether all of them passed.
    fn try_device(&self, choice: &DeviceChoice) -> io::Result<bool> {
        let compute = match Compute::open(choice) {
            Ok(compute) => compute,
            Err(error) => {
                terminal::report(&error.into());
                return Ok(false);
            }
        };
        compute.new_notices().iter().for_each(|notice| terminal::warn(notice));
        let shortest =
            Transform { precision: self.precision, ..Transform::plain(FftSize::MIN, Window::Hann) };
        match (compute.insist_on(shortest), &self.device) {
            (Ok(()), _) => {}
            (Err(lack @ BackendError::Missing(_)), None | Some(DeviceChoice::Auto)) => {
                terminal::warn(&lack.to_string());
                return if self.device.is_some() { self.try_device(&DeviceChoice::Cpu) } else { Ok(true) };
            }
            (Err(error), _) => {
                terminal::report(&error.into());
                return Ok(false);
            }
        }
        let device = compute.chosen().clone();
        if !self.json {
            writeln!(io::stdout(), "{} ({})", terminal::escaped(&device.name), device.id)?;
            self.print_row(["Length", "Windows/s", "× real time", "Round trip", "Error"].map(str::to_owned))?;
        }
        let mut all_passed = true;
        for &size in &self.fft {
            let figures = Trial::new(size, self.precision).run(&compute, self.verify);
            let notices = compute.new_notices().join("; ");
            // The CPU stands in for a device that can't do the work, and those figures would be false.
            if compute.device() != device {
                terminal::report(&anyhow!("{} did not run length {}. {notices}", device.name, size.get()));
                return Ok(false);
            }
            all_passed &= figures.check.is_none_or(|check| check.passed);
            if self.json {
                let device = json!({ "id": device.id, "name": device.name });
                let mut line = json!({ "device": device, "fft": size, "precision": self.precision });
                figures.add_to(&mut line);
                terminal::print_json(&line)?;
            } else {
                self.print_row(cells(size, &figures))?;
            }
        }
        if !self.json {
            writeln!(io::stdout())?;
        }
        Ok(all_passed)
    }

    fn print_row(&self, [length, windows, times, trip, error]: [String; 5]) -> io::Result<()> {
        let error = if self.verify { format!("   {error}") } else { String::new() };
        writeln!(io::stdout(), "{length:>9} {windows:>12} {times:>13} {trip:>13}{error}")
    }
}

fn cells(size: FftSize, figures: &Figures) -> [String; 5] {
    let check = figures
        .check
        .map(|check| format!("{:.1e} {}", check.error, if check.passed { "ok" } else { "MISMATCH" }));
    [
        size.get().to_string(),
        format!("{:.0}", figures.windows_per_second),
        format!("{:.0}", figures.times_real_time),
        format!("{:.3} ms", figures.round_trip_ms),
        check.unwrap_or_default(),
    ]
}

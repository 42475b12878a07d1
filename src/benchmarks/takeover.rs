//! How long the CPU stands in before an open device takes over a new length, as it does in the window.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::backend::{Compute, Job, Values};
use crate::dsp::test_signals::noise;
use crate::dsp::{Window, Windows};
use crate::settings::{DeviceChoice, Transform};
use crate::tape::Signal;
use crate::units::{Frame, Frames};

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value_t = 8192)]
    fft: usize,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (samples, window) = (noise(options.fft), Windows { start: Frame(0), hop: Frames(1), count: 1 });
    let job = Job::new(Transform::plain(options.fft, Window::Hann), Signal::from_slice(&samples), window);
    let (compute, mut values) = (Compute::open(&options.device)?.never_waiting(), Values::default());
    let start = Instant::now();
    compute.run(&job, &mut values);
    while compute.device() != compute.chosen() {
        std::thread::sleep(Duration::from_millis(1));
        compute.run(&job, &mut values);
        anyhow::ensure!(compute.new_notices().is_empty(), "the device can't run the job");
    }
    let ms = start.elapsed().as_secs_f64() * 1e3;
    println!("{}", json!({"device": compute.device().name, "fft": options.fft, "ms": ms}));
    Ok(())
}

//! One window, from host memory to a column of 1080 pixels in host memory, as live analysis asks for it.

use std::time::Instant;

use serde_json::json;

use super::common::{percentile_ms, picture_rows};
use crate::backend::{Compute, Job, Values};
use crate::dsp::test_signals::noise;
use crate::dsp::{Window, Windows};
use crate::settings::{DeviceChoice, Transform};
use crate::tape::Signal;
use crate::units::{Frame, Frames};

const WARM_UPS: usize = 100;
const RUNS: usize = 2000;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value_t = 4096)]
    fft: usize,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let transform = Transform::plain(options.fft, Window::Hann);
    let (samples, rows) = (noise(options.fft), picture_rows(transform));
    let window = Windows { start: Frame(0), hop: Frames(1), count: 1 };
    let job = Job::new(transform, Signal::from_slice(&samples), window).reduced_to(&rows).in_decibels();
    let (compute, mut values) = (Compute::open(&options.device)?, Values::default());
    let time = |_| {
        let start = Instant::now();
        compute.run(&job, &mut values);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..WARM_UPS + RUNS).map(time).collect();
    let [median, p99] = [50, 99].map(|percent| percentile_ms(&mut times[WARM_UPS..], percent));
    println!(
        "{}",
        json!({"device": compute.device().name, "fft": options.fft, "median_ms": median, "p99_ms": p99})
    );
    Ok(())
}

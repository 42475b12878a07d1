//! Jobs of any size from host memory to host memory, with Hann's window at 75% overlap.

use std::time::Instant;

use serde_json::json;

use super::common::{RATE, percentile_ms};
use crate::backend::{Compute, Job, Values};
use crate::dsp::test_signals::noise;
use crate::dsp::{RowMap, Window, Windows};
use crate::settings::{DeviceChoice, Transform};
use crate::tape::Signal;
use crate::units::{Frame, Frames, Hz};

const WARM_UPS: usize = 3;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value_t = 4096)]
    fft: usize,
    /// The number of windows in each job. The default is an hour at the default length.
    #[arg(long, default_value = "168751", value_delimiter = ',')]
    windows: Vec<usize>,
    /// Read back every bin in place of three bands
    #[arg(long)]
    spectrogram: bool,
    #[arg(long, default_value_t = 21)]
    runs: usize,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (transform, hop) = (Transform::plain(options.fft, Window::Hann), options.fft / 4);
    let edges = [Hz(0.0), Hz(250.0), Hz(4000.0), RATE.nyquist()];
    let bands = RowMap::bands(transform.bins(RATE), &edges, transform.noise_bins());
    let (compute, mut values) = (Compute::open(&options.device)?, Values::default());
    for &count in &options.windows {
        let windows = Windows { start: Frame(0), hop: Frames::of(hop), count };
        let samples = noise(windows.span(options.fft).length().count());
        let job = Job::new(transform, Signal::from_slice(&samples), windows).in_decibels();
        let job = if options.spectrogram { job } else { job.reduced_to(&bands) };
        let time = |_| {
            let start = Instant::now();
            compute.run(&job, &mut values);
            start.elapsed()
        };
        let mut times: Vec<_> = (0..WARM_UPS + options.runs).map(time).collect();
        let ms = percentile_ms(&mut times[WARM_UPS..], 50);
        anyhow::ensure!(compute.new_notices().is_empty(), "the device did not run the job");
        check_against_cpu(&job, &values)?;
        let device = &compute.device().name;
        println!("{}", json!({"device": device, "fft": options.fft, "windows": count, "ms": ms}));
    }
    Ok(())
}

/// Compares the mean level of each column, which tells one window of noise from another.
fn check_against_cpu(job: &Job<'_>, actual: &Values) -> anyhow::Result<()> {
    let mut expected = Values::default();
    Compute::cpu().run(job, &mut expected);
    for (index, (actual, expected)) in actual.columns().zip(expected.columns()).enumerate() {
        let error_db = (actual.sum::<f64>() - expected.sum::<f64>()).abs() / job.height() as f64;
        anyhow::ensure!(error_db < 1e-3, "column {index} differs from the CPU's by {error_db} dB");
    }
    Ok(())
}

//! The OpenCL kernels, on mono noise that is already on the device, with Hann's window at 75% overlap.

use serde_json::json;

use super::common::{RATE, percentile_ms, picture_rows};
use crate::backend::{Compute, Job, Stopwatch, Values};
use crate::dsp::test_signals::noise;
use crate::dsp::{Grid, Pool, RowMap, Window};
use crate::settings::{DeviceChoice, Precision, Transform};
use crate::tape::Signal;
use crate::units::{Frames, Hz};

const WARM_UPS: usize = 3;
const RUNS: usize = 15;
/// The columns of a picture 1920 pixels wide, at most.
const PICTURE_WIDTH: usize = 1920;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value = "4096", value_delimiter = ',')]
    fft: Vec<usize>,
    #[arg(long, default_value_t = 3600.0)]
    seconds: f64,
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
    /// The jobs to time
    #[arg(long, default_value = "spectrogram,picture,bands,mean_spectrum", value_delimiter = ',')]
    jobs: Vec<String>,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let samples = noise(RATE.frames_from_seconds(options.seconds).count());
    let signal = Signal::from_slice(&samples);
    let mut stopwatch = Stopwatch::new(&options.device, &samples)?;
    for &size in &options.fft {
        let transform = Transform { precision: options.precision, ..Transform::plain(size, Window::Hann) };
        let grid = Grid { size: Frames::of(size), hop: Frames::of(size / 4) };
        let job = Job::new(transform, signal, grid.windows(grid.centred_in(signal.span()))).in_decibels();
        let count = job.windows.count;
        let pixels = picture_rows(transform);
        let edges = [Hz(0.0), Hz(250.0), Hz(4000.0), RATE.nyquist()];
        let bands = RowMap::bands(transform.bins(RATE), &edges, transform.noise_bins());
        let group = count.div_ceil(PICTURE_WIDTH).next_power_of_two();
        let jobs = [
            ("spectrogram", job),
            ("picture", job.pooled(group, Pool::Max).reduced_to(&pixels)),
            ("bands", job.reduced_to(&bands)),
            ("mean_spectrum", job.pooled(count, Pool::Mean)),
        ];
        for (name, job) in jobs.into_iter().filter(|(name, _)| options.jobs.iter().any(|job| job == name)) {
            let mut times =
                (0..WARM_UPS + RUNS).map(|_| stopwatch.time(&job)).collect::<Result<Vec<_>, _>>()?;
            let ms = percentile_ms(&mut times[WARM_UPS..], 50);
            let error = error_from_cpu(&stopwatch, &job)?;
            anyhow::ensure!(error < 1e-5, "{name} at length {size} differs from the CPU's by {error:e}");
            let device = &stopwatch.device.name;
            println!(
                "{}",
                json!({"device": device, "fft": size, "job": name, "windows": count, "ms": ms, "error": error})
            );
        }
    }
    Ok(())
}

/// How far the amplitudes of the job just timed lie from the CPU's, relative to their norm.
fn error_from_cpu(stopwatch: &Stopwatch, job: &Job<'_>) -> anyhow::Result<f64> {
    let (mut actual, mut expected) = (Values::default(), Values::default());
    match job.transform.precision {
        Precision::F32 => stopwatch.read(actual.room_for_singles(job))?,
        Precision::F64 => stopwatch.read(actual.room_for_doubles(job))?,
    }
    Compute::cpu().run(job, &mut expected);
    // A thousand columns, spread over the whole result, say as much as all of them.
    let checked = (0..job.column_count()).rev().step_by(job.column_count().div_ceil(1000));
    let (mut error, mut norm) = (0.0, 0.0);
    for (actual, expected) in checked.flat_map(|index| actual.column(index).zip(expected.column(index))) {
        let [actual, expected] = [actual, expected].map(|level| 10f64.powf(level / 20.0));
        error += (actual - expected).powi(2);
        norm += expected.powi(2);
    }
    Ok((error / norm).sqrt())
}

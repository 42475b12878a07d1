//! The CPU backend: an hour of audio to the band levels of every window, at 75% overlap.

use std::time::Instant;

use serde_json::json;

use super::common::{RATE, percentile_ms};
use crate::backend::{Compute, Job, Values};
use crate::dsp::test_signals::noise;
use crate::settings::{AnalysisSettings, FftSize};
use crate::tape::Signal;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "4096")]
    fft: FftSize,
    /// The best of this many runs is given
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

pub(super) fn run(options: &Options) {
    let settings = AnalysisSettings { fft: Some(options.fft), ..Default::default() };
    let (transform, grid) = (settings.transform(RATE), settings.grid(RATE));
    let (samples, rows) =
        (noise(RATE.frames_from_seconds(3600.0).count()), settings.crossovers.rows(transform, RATE));
    let signal = Signal::from_slice(&samples);
    let job = Job::new(transform, signal, grid.windows(grid.centred_in(signal.span())))
        .reduced_to(&rows)
        .in_decibels();
    let (compute, mut values) = (Compute::cpu(), Values::default());
    let time = |_| {
        let start = Instant::now();
        compute.run(&job, &mut values);
        start.elapsed()
    };
    let ms = percentile_ms(&mut (0..options.runs.max(1)).map(time).collect::<Vec<_>>(), 1);
    println!("{}", json!({ "device": compute.device().name, "fft": transform.size, "ms": ms }));
}

//! Many channels at a high rate, from a tape in host memory to a reassigned lane each.

use std::time::Instant;

use anyhow::ensure;
use serde_json::json;

use super::common::percentile_ms;
use crate::backend::Compute;
use crate::dsp::test_signals::noise;
use crate::plot::TimeAxis;
use crate::settings::{AnalysisSettings, Channel, DeviceChoice, DisplaySettings, Mode};
use crate::spectrogram::{LayerKey, TileRequest, Tiler};
use crate::tape::{Format, Tape};

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value = "sharp")]
    mode: Mode,
    #[arg(long, default_value_t = 32)]
    channels: usize,
    #[arg(long, default_value_t = 192_000)]
    rate: u32,
    #[arg(long, default_value_t = 30)]
    seconds: usize,
    /// The rows of each lane
    #[arg(long, default_value_t = 1080)]
    height: usize,
    /// The pixels across the whole tape. The default makes a column of every window.
    #[arg(long)]
    width: Option<usize>,
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (tape, frames) =
        (Tape::new(Format::float(options.rate, options.channels)), options.seconds * options.rate as usize);
    tape.append(&noise(frames * options.channels), Instant::now());
    tape.finish();
    let display = DisplaySettings { mode: options.mode, ..Default::default() };
    let lane = |index| {
        let analysis = AnalysisSettings { channel: Channel::Index(index), ..Default::default() };
        let key = LayerKey::of_picture(&tape, &analysis, &display, options.height);
        match options.width {
            Some(width) => {
                let time = TimeAxis::ending_at(frames as f64, frames as f64, width);
                key.fitted_to(time).parts(time)
            }
            None => key.unfitted_parts(),
        }
    };
    let keys = (0..options.channels).flat_map(lane).map(|part| part.key);
    let wanted: Vec<_> = keys.map(|key| TileRequest { key, columns: key.complete_columns(&tape) }).collect();

    // Every run uploads the samples. The first also builds the programs, and isn't counted.
    let compute = Compute::open(&options.device)?;
    let time = |_| {
        let (start, mut tiler) = (Instant::now(), Tiler::without_drafts());
        tiler.want(wanted.clone());
        tiler.finish(&tape, &compute);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..=options.runs).map(time).collect();
    ensure!(compute.new_notices().is_empty(), "the device did not run the jobs");
    let ms = percentile_ms(&mut times[1..], 50);
    let figures = json!({
        "device": compute.device().name, "mode": options.mode, "fft": wanted[0].key.transform.size,
        "ms": ms, "times_real_time": options.seconds as f64 * 1e3 / ms,
    });
    println!("{figures}");
    Ok(())
}

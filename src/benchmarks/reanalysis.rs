//! An hour on a tape to a finished view of 1920 × 1080 pixels, each time after a change of FFT size.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::json;

use super::common::{RATE, percentile_ms};
use crate::backend::Compute;
use crate::dsp::test_signals::noise;
use crate::dsp::{FrequencyAxis, Pool, Scale, Window};
use crate::engine::STEP;
use crate::plot::TimeAxis;
use crate::settings::{Channel, DeviceChoice, Mode, Transform};
use crate::spectrogram::{Column, Layer, LayerKey, Rows, TileRequest, Tiler};
use crate::tape::{Format, Tape};
use crate::units::{Frames, Hz};

const HOUR: usize = 3600 * RATE.0 as usize;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value = "standard")]
    mode: Mode,
    /// The sizes to change between
    #[arg(long, default_value = "1024,4096,8192,16384", value_delimiter = ',')]
    fft: Vec<usize>,
    /// Upload the samples for every view, as a device with no room for them does
    #[arg(long)]
    stream: bool,
    #[arg(long, default_value_t = 21)]
    runs: usize,
}

/// The times from a request until every column has something to show, and until all are finished.
struct Timing {
    draft: Duration,
    finished: Duration,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let tape = Tape::new(Format::float(RATE.0, 1));
    tape.append(&noise(HOUR), Instant::now());
    tape.finish();
    let (compute, mut tiler) = (Compute::open(&options.device)?, Tiler::default());
    let compute = if options.stream { compute } else { compute.keep_samples() };

    // The first run builds the programs, and isn't counted.
    let mut runs = Vec::new();
    for run in 0..=options.runs {
        let show = |&fft| show(&mut tiler, &view(&tape, options.mode, fft, run), &tape, &compute);
        runs.push(options.fft.iter().map(show).collect::<anyhow::Result<Vec<_>>>()?);
    }
    for (index, &fft) in options.fft.iter().enumerate() {
        let wanted = view(&tape, options.mode, fft, options.runs + 1);
        compute.forget_samples();
        let first = show(&mut tiler, &wanted, &tape, &compute)?;
        ensure!(compute.new_notices().is_empty(), "the device did not run the jobs");
        if options.device != DeviceChoice::Cpu {
            check_against_cpu(&tiler, &wanted, &tape)?;
        }
        let (mut drafts, mut finished): (Vec<_>, Vec<_>) =
            runs[1..].iter().map(|run| (run[index].draft, run[index].finished)).unzip();
        let figures = json!({
            "device": compute.device().name, "fft": fft, "mode": options.mode, "columns": column_count(&wanted),
            "draft_ms": percentile_ms(&mut drafts, 50), "worst_draft_ms": percentile_ms(&mut drafts, 100),
            "ms": percentile_ms(&mut finished, 50), "worst_ms": percentile_ms(&mut finished, 100),
            "with_upload_ms": first.finished.as_secs_f64() * 1e3,
        });
        println!("{figures}");
    }
    Ok(())
}

/// The whole tape at 75% overlap. Each run's axis differs a little, so that no tile is found in the cache.
fn view(tape: &Tape, mode: Mode, fft: usize, run: usize) -> Vec<TileRequest> {
    let axis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0 + run as f64 * 1e-6), high: RATE.nyquist() };
    let key = LayerKey {
        tape: tape.id(),
        channel: Channel::Mix,
        transform: Transform::plain(fft, Window::Hann),
        hop: Frames::of(fft / 4),
        group: 1,
        mode,
        part: None,
        pool: Pool::Max,
        rows: Rows::Pixels { axis, height: 1080 },
    };
    let time = TimeAxis::ending_at(HOUR as f64, HOUR as f64, 1920);
    let keys = key.fitted_to(time).parts(time).into_iter().map(|part| part.key);
    keys.map(|key| TileRequest { key, columns: key.complete_columns(tape) }).collect()
}

fn column_count(wanted: &[TileRequest]) -> usize {
    wanted.iter().map(|wanted| wanted.columns.clone().count()).sum()
}

fn show(tiler: &mut Tiler, wanted: &[TileRequest], tape: &Tape, compute: &Compute) -> anyhow::Result<Timing> {
    let (start, count, mut draft) = (Instant::now(), column_count(wanted), None);
    tiler.want(wanted.to_vec());
    while tiler.step(tape, compute, STEP) {
        draft =
            draft.or_else(|| (columns(&tiler.layers(), wanted).count() == count).then(|| start.elapsed()));
    }
    let finished = start.elapsed();
    ensure!(columns(&tiler.layers(), wanted).all(|column| !column.is_draft), "a draft was left");
    Ok(Timing { draft: draft.context("columns are missing")?, finished })
}

fn columns<'a>(layers: &'a [Layer], wanted: &'a [TileRequest]) -> impl Iterator<Item = &'a Column> {
    wanted.iter().flat_map(|wanted| {
        layers
            .iter()
            .filter(|layer| layer.key == wanted.key)
            .flat_map(|layer| layer.columns(wanted.columns.clone()))
    })
}

/// Every level must be within one step of the CPU backend's. Rounding sends a few reassigned bins to the next
/// cell, so there one level in a thousand may differ.
fn check_against_cpu(actual: &Tiler, wanted: &[TileRequest], tape: &Tape) -> anyhow::Result<()> {
    let mut expected = Tiler::default();
    show(&mut expected, wanted, tape, &Compute::cpu())?;
    let [ours, theirs] = [actual, &expected].map(|tiler| -> Vec<_> {
        columns(&tiler.layers(), wanted).flat_map(|column| column.levels.iter().copied()).collect()
    });
    let differing = ours.iter().zip(&theirs).filter(|(a, b)| a.0.abs_diff(b.0) > 1).count();
    let allowed = if wanted[0].key.mode.is_sharp() { ours.len() / 1000 } else { 0 };
    ensure!(differing <= allowed, "{differing} of {} levels differ from the CPU's", ours.len());
    Ok(())
}

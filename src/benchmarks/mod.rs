//! Measurements of speed. Each prints one JSON object a line; `docs/performance.md` has the results.
//!
//! Run one with `cargo bench --features benchmarks -- NAME`. To add one, give it a file and a variant.

mod channels;
mod cpu;
mod history;
mod kernels;
mod live;
mod reanalysis;
mod round_trip;
mod screen;
mod sort;
mod streaming;
mod takeover;
mod zoom;

use std::time::Duration;

use clap::Parser;

use crate::dsp::test_signals::noise;
use crate::dsp::{FrequencyAxis, Pool, RowMap, Scale};
use crate::settings::Transform;
use crate::units::{Hz, SampleRate};

const RATE: SampleRate = SampleRate(48_000);

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Cargo passes this to every benchmark.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// The UI's time per frame during continuous zooming
    Zoom(zoom::Options),
    /// Many channels, from host memory to a lane of level tiles each
    Channels(channels::Options),
    /// The CPU backend, from an hour of samples to band levels
    Cpu(cpu::Options),
    /// Hours of stereo into the history: resident memory, and reading back from the spool
    History(history::Options),
    /// The OpenCL kernels, on samples that are already on the device
    Kernels(kernels::Options),
    /// Live capture: processor time, the delay to a drawable column, and the time to draw a frame
    Live(live::Options),
    /// An hour on a tape to a finished view, after a change of FFT size
    Reanalysis(reanalysis::Options),
    /// One window, from host memory to a column of pixels in host memory
    RoundTrip(round_trip::Options),
    /// Sorting on a device beside the CPU, by the number of values
    Sort(sort::Options),
    /// Many windows, from host memory to band levels in host memory
    Streaming(streaming::Options),
    /// The time until a device takes over a new length from the CPU
    Takeover(takeover::Options),
}

/// Runs the benchmark that this process's arguments name.
pub fn main() -> anyhow::Result<()> {
    match Arguments::parse().benchmark {
        Benchmark::Cpu(options) => {
            cpu::run(&options);
            Ok(())
        }
        Benchmark::Channels(options) => channels::run(&options),
        Benchmark::History(options) => history::run(&options),
        Benchmark::Zoom(options) => zoom::run(&options),
        Benchmark::Kernels(options) => kernels::run(&options),
        Benchmark::Live(options) => live::run(&options),
        Benchmark::Reanalysis(options) => reanalysis::run(&options),
        Benchmark::RoundTrip(options) => round_trip::run(&options),
        Benchmark::Sort(options) => sort::run(&options),
        Benchmark::Streaming(options) => streaming::run(&options),
        Benchmark::Takeover(options) => takeover::run(&options),
    }
}

/// The time in milliseconds that `percent` of `times` don't exceed.
fn percentile_ms(times: &mut [Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3
}

/// The rows of a picture 1080 pixels high, on a log scale.
fn picture_rows(transform: Transform) -> RowMap {
    let axis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: RATE.nyquist() };
    RowMap::pixels(transform.bins(RATE), axis, 1080, Pool::Max)
}

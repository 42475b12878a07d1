//! Both searches through noise with planted chirps, from the request to the ranked results.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::json;

use super::common::{RATE, memory_mib, percentile_ms};
use crate::backend::Compute;
use crate::dsp::test_signals::noise;
use crate::measure::events::{EventSettings, Example, Examples, Query, Region, Search};
use crate::settings::{Channel, DeviceChoice};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Hz, Span};

const MINUTE: usize = 60 * RATE.0 as usize;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
    #[arg(long, default_value_t = 60)]
    minutes: usize,
    /// The lengths of the chirp, in seconds
    #[arg(long, default_value = "0.25", value_delimiter = ',')]
    seconds: Vec<f64>,
    #[arg(long, default_value_t = 11)]
    runs: usize,
    /// The minutes from one chirp to the next
    #[arg(long, default_value_t = 1)]
    every: usize,
    /// Time `events` too
    #[arg(long)]
    events: bool,
}

/// The chirps run from 2 to 6 kHz, and start a second into their minutes.
fn tape(&Options { minutes, every, .. }: &Options, seconds: f64) -> Arc<Tape> {
    let (tape, mut minute) = (Tape::new(Format::float(RATE.0, 1)), noise(MINUTE));
    minute.iter_mut().for_each(|sample| *sample *= 0.01);
    let quiet = minute.clone();
    for (index, sample) in minute[RATE.0 as usize..][..(seconds * RATE.hz()) as usize].iter_mut().enumerate()
    {
        let time = index as f64 / RATE.hz();
        *sample += 0.05 * (std::f64::consts::TAU * time * (2000.0 + 2000.0 * time / seconds)).sin() as f32;
    }
    (0..minutes)
        .for_each(|number| tape.append(if number % every == 0 { &minute } else { &quiet }, Instant::now()));
    tape.finish();
    Arc::new(tape)
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let compute = Compute::open(&options.device)?.keep_samples();
    for &seconds in &options.seconds {
        let tape = tape(options, seconds);
        let span = Span::at(Frame(RATE.0.into()), RATE.frames_from_seconds(seconds));
        let example = Example {
            tape: Arc::clone(&tape),
            region: Region { span, band: Some([Hz(2000.0), Hz(6000.0)]), channel: Channel::Loudest },
        };
        for name in ["like", "events"].into_iter().take(1 + usize::from(options.events)) {
            let run = |_| -> anyhow::Result<Duration> {
                let started = Instant::now();
                let query = match name {
                    "like" => Query::Like {
                        examples: Arc::new(Examples::new(std::slice::from_ref(&example), &[])?),
                        least: Examples::USUAL_SCORE,
                        most: 20_000,
                    },
                    _ => Query::Events(EventSettings::default()),
                };
                let count = Search::new(&tape, query, Channel::Loudest).run(&compute, &mut |_| true).len();
                ensure!(count == options.minutes.div_ceil(options.every), "{name} found {count} chirps");
                Ok(started.elapsed())
            };
            // The first run builds the programs and uploads the samples.
            let mut times = (0..=options.runs).map(run).collect::<anyhow::Result<Vec<_>>>()?;
            ensure!(compute.new_notices().is_empty(), "the device did not run the jobs");
            let ms = percentile_ms(&mut times[1..], 50);
            let figures = json!({
                "device": compute.device().name, "search": name, "minutes": options.minutes, "seconds": seconds, "ms": ms,
                "first_ms": times[0].as_secs_f64() * 1e3, "times_real_time": options.minutes as f64 * 6e4 / ms, "peak_mib": memory_mib("VmHWM:"),
            });
            println!("{figures}");
        }
        compute.forget_samples();
    }
    Ok(())
}

//! Hours of stereo fed into the history as fast as the disk takes them. Resident memory is read on Linux only.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::json;

use super::common::{RATE, memory_mib, percentile_ms};
use crate::audio::{AudioError, Event, Feed, Retention, Source};
use crate::dsp::test_signals::noise;
use crate::settings::{Channel, HistorySettings, parse_bytes, parse_history};
use crate::tape::{Format, History, Signal, Tape};
use crate::units::Frames;

const MIB: f64 = (1 << 20) as f64;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value_t = 12)]
    hours: usize,
    #[arg(long, default_value = "12h", value_parser = parse_history)]
    history: f64,
    #[arg(long, default_value = "4GiB", value_parser = parse_bytes)]
    history_limit: u64,
}

/// The same second of stereo noise, over and over.
struct Noise {
    format: Option<Format>,
    second: Vec<f32>,
    seconds_left: usize,
}

impl Source for Noise {
    fn name(&self) -> String {
        "noise".to_owned()
    }

    fn is_live(&self) -> bool {
        false
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        if let Some(format) = self.format.take() {
            return Ok(Event::Format(format));
        }
        let Some(seconds_left) = self.seconds_left.checked_sub(1) else { return Ok(Event::End) };
        self.seconds_left = seconds_left;
        Ok(Event::Frames { samples: &self.second, arrived: Instant::now() })
    }
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    ensure!(options.hours > 0, "--hours must be at least 1");
    let history =
        History::new(HistorySettings { seconds: options.history, limit_bytes: options.history_limit });
    let source = Noise {
        format: Some(Format::float(RATE.0, 2)),
        second: noise(2 * RATE.0 as usize),
        seconds_left: options.hours * 3600,
    };
    let (start, (wake, woken)) = (Instant::now(), mpsc::channel());
    let open = move || Ok(Box::new(source) as Box<dyn Source>);
    let feed = Feed::spawn(open, Retention::History(history.clone()), move || _ = wake.send(()));
    woken.recv()?;
    let tape = feed.new_takes().pop().context("the take didn't start")?;
    for hour in 1..=options.hours {
        // The feed wakes its reader once for each second.
        woken.iter().take(3600).for_each(drop);
        let line = json!({
            "hour": hour,
            "seconds": start.elapsed().as_secs_f64(),
            "resident_mib": memory_mib("VmRSS:"),
            "peak_resident_mib": memory_mib("VmHWM:"),
            "spool_mib": history.usage().disk_bytes as f64 / MIB,
            "kept_hours": RATE.seconds_from_frames(tape.span().length()) / 3600.0,
        });
        println!("{line}");
    }
    ensure!(tape.gaps().is_empty() && history.new_notices().is_empty(), "the disk lost or refused audio");
    read_scattered(&tape);
    Ok(())
}

/// Times reads of one window's mix from anywhere on the tape.
fn read_scattered(tape: &Tape) {
    let (signal, mut random) = (Signal::from_tape(tape, Channel::Mix), fastrand::Rng::with_seed(1));
    let mut window = [0.0; 4096];
    let read = |_| {
        let (at, start) =
            (signal.span().start + Frames(random.i64(0..=signal.span().length().0)), Instant::now());
        signal.read(at, &mut window);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..2000).map(read).collect();
    println!(
        "{}",
        json!({"read_ms": percentile_ms(&mut times, 50), "read_p99_ms": percentile_ms(&mut times, 99)})
    );
}

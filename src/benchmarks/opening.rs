//! A long file in the window: from opening it to a draft of the whole, to any ten seconds, and to rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::common::{memory_mib, percentile_ms};
use super::screen::Headless;
use crate::engine::{Command, FrameRequest, Snapshot, Worker};
use crate::plot::TimeAxis;
use crate::settings::Settings;
use crate::spectrogram::TileRequest;

const JUMPS: usize = 21;

#[derive(clap::Args)]
pub(super) struct Options {
    /// It is opened twice, with a cache folder that starts empty if HERTZFALL_CACHE_DIR names one
    file: PathBuf,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    crate::backend::yield_to_other_threads();
    for opening in 1..=2 {
        let (worker, mut screen) = (Worker::spawn(|_| {}, |_| {}), Headless::new(Settings::default()));
        let started = Instant::now();
        worker.send(Command::Open(options.file.clone().into()));
        let mut draw_until = |is_done: &dyn Fn(&Snapshot, &FrameRequest) -> bool| {
            while !is_done(&worker.snapshot(), &screen.request) {
                screen.draw_for(Duration::from_millis(1), &worker, |_| {});
                anyhow::ensure!(worker.snapshot().notices.is_empty(), "{:?}", worker.snapshot().notices);
            }
            Ok((started.elapsed().as_secs_f64(), screen.request.clone()))
        };
        let (draft, request) = draw_until(&|snapshot, request| has_columns(snapshot, &request.tiles, true))?;
        let mut jumps = jump_about(&worker, &request);
        worker.send(Command::Want(Box::new(request)));
        let (finished, _) = draw_until(&|snapshot, request| has_columns(snapshot, &request.tiles, false))?;
        let figures = json!({
            "opening": opening,
            "draft_s": draft,
            "ten_seconds_ms": percentile_ms(&mut jumps, 50),
            "worst_ten_seconds_ms": percentile_ms(&mut jumps, 100),
            "finished_s": finished,
            "disk_bytes": worker.snapshot().usage.disk_bytes,
            "peak_mib": memory_mib("VmHWM:"),
        });
        println!("{figures}");
        // The summaries are written in the background.
        thread::sleep(Duration::from_millis(500));
    }
    Ok(())
}

/// The times until random views of ten seconds are finished, while the rest of `request` goes on.
fn jump_about(worker: &Worker, request: &FrameRequest) -> Vec<Duration> {
    let (tape, mut random) = (Arc::clone(&worker.snapshot().takes[0].tape), fastrand::Rng::with_seed(1));
    let (rate, whole) = (tape.format().rate.hz(), request.tiles[0].key);
    let jump = |_| {
        let end = 10.0 * rate + random.f64() * (tape.span().end.0 as f64 - 10.0 * rate);
        let time = TimeAxis::ending_at(end, 10.0 * rate, 1600);
        let (key, mut request) = (whole.fitted_to(time), request.clone());
        request.tiles[0] = TileRequest { key, columns: key.columns_for(time) };
        let (wanted, started) = ([request.tiles[0].clone()], Instant::now());
        worker.send(Command::Want(Box::new(request)));
        while !has_columns(&worker.snapshot(), &wanted, false) {
            thread::sleep(Duration::from_millis(1));
        }
        started.elapsed()
    };
    (0..JUMPS).map(jump).collect()
}

fn has_columns(snapshot: &Snapshot, wanted: &[TileRequest], allows_drafts: bool) -> bool {
    let is_there = |TileRequest { key, columns }: &TileRequest| {
        let complete = key.complete_columns(&snapshot.find_take(key.tape)?.tape);
        let layer = snapshot.layers.iter().find(|layer| layer.key == *key)?;
        let mut columns = columns.start.max(complete.start)..columns.end.min(complete.end);
        Some(columns.all(|index| layer.column(index).is_some_and(|column| allows_drafts || !column.is_draft)))
    };
    !wanted.is_empty() && wanted.iter().all(|wanted| is_there(wanted) == Some(true))
}

//! A long file or a folder in the window: from opening it to a draft of the whole, to any stretch, and to rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::common::{memory_mib, percentile_ms};
use super::screen::Headless;
use crate::engine::{Command, FrameRequest, Snapshot, Worker};
use crate::plot::TimeAxis;
use crate::settings::{DeviceChoice, Settings};
use crate::spectrogram::{Rows, TileRequest};

#[derive(clap::Args)]
pub(super) struct Options {
    /// A file or a folder. It is opened twice, with a cache folder that starts empty if HERTZFALL_CACHE_DIR names one
    source: PathBuf,
    #[arg(long, default_value = "cpu")]
    device: DeviceChoice,
    /// How many random views to finish after the draft
    #[arg(long, default_value_t = 21)]
    jumps: usize,
    /// The length of each
    #[arg(long, default_value_t = 10.0)]
    seconds: f64,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    crate::backend::yield_to_other_threads();
    for opening in 1..=2 {
        let (worker, mut screen) = (Worker::spawn(|_| {}, |_| {}), Headless::new(Settings::default()));
        worker.send(Command::UseDevice(options.device.clone()));
        thread::sleep(Duration::from_millis(100));
        while worker.snapshot().compute.is_switching {
            thread::sleep(Duration::from_millis(5));
        }
        let (started, mut open_files) = (Instant::now(), 0);
        worker.send(Command::open(options.source.clone()));
        let mut draw_until = |is_done: &dyn Fn(&Snapshot, &FrameRequest) -> bool| {
            while !is_done(&worker.snapshot(), &screen.request) {
                screen.draw_for(Duration::from_millis(1), &worker, |_| {});
                open_files = open_files.max(std::fs::read_dir("/proc/self/fd").map_or(0, Iterator::count));
                anyhow::ensure!(worker.snapshot().notices.is_empty(), "{:?}", worker.snapshot().notices);
            }
            Ok((started.elapsed().as_secs_f64(), screen.request.clone()))
        };
        let (placed, _) = draw_until(&|snapshot, _| !snapshot.takes.is_empty())?;
        let (draft, request) = draw_until(&|snapshot, request| has_columns(snapshot, &request.tiles, true))?;
        let mut jumps = jump_about(&worker, &request, options);
        worker.send(Command::Want(Box::new(request)));
        let (picture, _) =
            draw_until(&|snapshot, request| has_columns(snapshot, &request.tiles[..1], false))?;
        let (finished, request) =
            draw_until(&|snapshot, request| has_columns(snapshot, &request.tiles, false))?;
        let mut again =
            if options.device == DeviceChoice::Cpu { Vec::new() } else { redraw(&worker, &request) };
        let percentile =
            |times: &mut [Duration], percent| (!times.is_empty()).then(|| percentile_ms(times, percent));
        let figures = json!({
         "opening": opening,
         "placed_s": placed,
         "draft_s": draft,
         "jump_ms": percentile(&mut jumps, 50),
         "worst_jump_ms": percentile(&mut jumps, 100),
         "picture_s": picture,
         "finished_s": finished,
         "again_ms": percentile(&mut again, 50),
         "disk_bytes": worker.snapshot().usage.disk_bytes,
         "peak_mib": memory_mib("VmHWM:"),
         "open_files": open_files,
        });
        println!("{figures}");
        // The summaries are written in the background.
        thread::sleep(Duration::from_millis(500));
    }
    Ok(())
}

/// The time until the picture of `request` is finished with `tiles` in its place.
fn time_to_finish(worker: &Worker, request: &FrameRequest, tiles: TileRequest) -> Duration {
    let (mut request, wanted, started) = (request.clone(), [tiles.clone()], Instant::now());
    request.tiles[0] = tiles;
    worker.send(Command::Want(Box::new(request)));
    while !has_columns(&worker.snapshot(), &wanted, false) {
        thread::sleep(Duration::from_millis(1));
    }
    started.elapsed()
}

/// The times to make the whole picture anew, each time a pixel higher.
fn redraw(worker: &Worker, request: &FrameRequest) -> Vec<Duration> {
    let higher = |pixels| {
        let mut tiles = request.tiles[0].clone();
        if let Rows::Pixels { height, .. } = &mut tiles.key.rows {
            *height += pixels;
        }
        time_to_finish(worker, request, tiles)
    };
    (1..=7).map(higher).collect()
}

/// The times until random views are finished, while the rest of `request` goes on.
fn jump_about(worker: &Worker, request: &FrameRequest, options: &Options) -> Vec<Duration> {
    let (tape, mut random) = (Arc::clone(&worker.snapshot().takes[0].tape), fastrand::Rng::with_seed(1));
    let length = options.seconds * tape.format().rate.hz();
    let jump = |_| {
        let time =
            TimeAxis::ending_at(length + random.f64() * (tape.span().end.0 as f64 - length), length, 1600);
        let key = request.tiles[0].key.fitted_to(time);
        time_to_finish(worker, request, TileRequest { key, columns: key.columns_for(time) })
    };
    (0..options.jumps).map(jump).collect()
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

//! The UI's time per frame while the user zooms in and out without a pause.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Event, pos2};

use super::screen::Headless;
use crate::engine::{Command, Worker};
use crate::settings::Settings;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The audio to zoom in
    file: PathBuf,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    crate::backend::yield_to_other_threads();
    let (worker, mut screen) = (Worker::spawn(|_| {}, |_| {}), Headless::new(Settings::default()));
    worker.send(Command::Open(options.file.clone().into()));
    screen.draw_for(Duration::from_secs(8), &worker, |_| {});
    anyhow::ensure!(
        worker.snapshot().takes.iter().any(|take| take.tape.is_finished()),
        "the file has not loaded"
    );
    // A pinch zooms both axes: about a thousandfold in, and out again.
    let mut frame = 0;
    let mut times = screen.draw_for(Duration::from_secs(16), &worker, |input| {
        let factor = if frame % 480 < 240 { 1.03 } else { 1.0 / 1.03 };
        input.events.extend([Event::PointerMoved(pos2(800.0, 560.0)), Event::Zoom(factor)]);
        frame += 1;
    });
    println!("{}", times.report());
    Ok(())
}

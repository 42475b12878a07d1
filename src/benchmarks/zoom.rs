//! The UI's time per frame while the user zooms in and out without a pause.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Event, Key, Modifiers, pos2};

use super::screen::Headless;
use crate::engine::{Command, Worker};
use crate::settings::{Channel, PlotKind, Settings};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, Span};
use crate::workspace::{Annotation, AnnotationId, Edit, Region, Workspace};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The audio to zoom in
    file: PathBuf,
    /// How many annotations to spread over it, with the Events tab open
    #[arg(long, default_value_t = 0)]
    annotations: i64,
    /// Show the waveform above the spectrogram
    #[arg(long)]
    waveform: bool,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    crate::backend::yield_to_other_threads();
    let (worker, mut screen) = (Worker::spawn(|_| {}, |_| {}), Headless::new(Settings::default()));
    worker.send(Command::open(options.file.clone()));
    screen.draw_for(Duration::from_secs(8), &worker, |_| {});
    anyhow::ensure!(
        worker.snapshot().takes.iter().any(|take| take.tape.is_finished()),
        "the file has not loaded"
    );
    if options.waveform {
        screen.screen.settings.window.plot = PlotKind::Both;
    }
    if options.annotations > 0 {
        annotate(&mut screen.screen.workspace, &worker.snapshot().takes[0].tape, options.annotations);
        let mut keys = vec![Event::Key {
            key: Key::E,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        }];
        screen.draw_for(Duration::from_secs(1), &worker, |input| input.events.append(&mut keys));
    }

    // A pinch zooms both axes: about a thousandfold in, and out again.
    let mut frame = 0;
    let mut times = screen.draw_for(Duration::from_secs(16), &worker, |input| {
        let factor = if frame % 480 < 240 { 1.03 } else { 1.0 / 1.03 };
        input.events.extend([Event::PointerMoved(pos2(800.0, 480.0)), Event::Zoom(factor)]);
        frame += 1;
    });
    println!("{}", times.report());
    Ok(())
}

fn annotate(workspace: &mut Workspace, tape: &Tape, count: i64) {
    let Some(take) = workspace.work_on(tape.id()).map(|work| work.id) else { return };
    let (step, mut random) = (tape.span().length().0 / count, fastrand::Rng::with_seed(1));
    for number in 0..count {
        let low = 100.0 * 2_f64.powf(6.0 * random.f64());
        let span = Span::at(Frame(number * step), Frames(random.i64(1..=2 * step.max(1))));
        let region = Region { span, band: Some([Hz(low), Hz(1.5 * low)]), channel: Channel::Loudest };
        workspace.edit(Edit::Annotation(
            take,
            AnnotationId::new(),
            Some(Annotation::new(region, format!("Call {number}"))),
        ));
    }
}

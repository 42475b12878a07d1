//! What live analysis costs: processor time, the delay to a drawable column, and the UI's time per frame.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use egui::{Key, Modifiers};
use parking_lot::Mutex;
use serde_json::json;

use super::percentile_ms;
use super::screen::Headless;
use crate::analysis::transfer::{NoResponse, Response};
use crate::audio::capture;
use crate::audio::host::FormatRequest;
use crate::audio::{AudioError, Event, Source};
use crate::engine::{Command, Shown, Snapshot, Wanted, Worker};
use crate::plot::LayerKey;
use crate::settings::{DeviceChoice, InputChoice, Mode, Settings};
use crate::units::{Frame, Frames};

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "system")]
    input: InputChoice,
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[arg(long, default_value = "standard")]
    mode: Mode,
    /// The keys of the dock's tabs to run, such as 1,2,3,4. The spectrum has its percentiles on.
    #[arg(long, value_delimiter = ',')]
    tabs: Vec<String>,
    /// The length of each of the two measurements
    #[arg(long, default_value_t = 20)]
    seconds: u64,
}

/// The end of each block of audio, and when the callback had it.
type Arrivals = Arc<Mutex<Vec<(Frame, Instant)>>>;

type Transfer = Shown<Result<Response, NoResponse>>;

struct Logged {
    source: Box<dyn Source>,
    channels: usize,
    end: Frame,
    arrivals: Arrivals,
}

impl Source for Logged {
    fn name(&self) -> String {
        self.source.name()
    }

    fn is_live(&self) -> bool {
        true
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        let event = self.source.next()?;
        match event {
            Event::Format(format) => self.channels = format.channels,
            Event::Gap { lost, .. } => self.end += lost,
            Event::Frames { samples, arrived } => {
                self.end += Frames::of(samples.len() / self.channels);
                self.arrivals.lock().push((self.end, arrived));
            }
            _ => {}
        }
        Ok(event)
    }
}

/// For each column, the time from the callback that brought its last frame to the snapshot that holds it.
#[derive(Default)]
struct Delays {
    /// The layer with the highest frequencies.
    key: Option<LayerKey>,
    next_column: Option<i64>,
    delays: Vec<Duration>,
    /// The latest transfer function, and how many there have been.
    transfer: (Transfer, usize),
}

impl Delays {
    fn note(&mut self, snapshot: &Snapshot, arrivals: &[(Frame, Instant)]) {
        let address = |shown: &Transfer| shown.reading.as_ref().map(Arc::as_ptr);
        let is_new = address(&snapshot.dock.transfer) != address(&self.transfer.0);
        self.transfer = (snapshot.dock.transfer.clone(), self.transfer.1 + usize::from(is_new));
        let is_picture = |key| Some(key) == self.key;
        let Some(layer) = snapshot.layers.iter().find(|layer| is_picture(layer.key)) else { return };
        let Some(next) = &mut self.next_column else { return };
        while layer.column(*next).is_some() {
            let last_window = layer.key.windows_of(*next..*next + 1).end - 1;
            let needed = layer.key.grid().span(last_window).end;
            let block = arrivals.get(arrivals.partition_point(|(end, _)| *end < needed));
            self.delays.extend(block.map(|(_, arrived)| arrived.elapsed()));
            *next += 1;
        }
    }
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (arrivals, delays) = (Arrivals::default(), Arc::new(Mutex::new(Delays::default())));
    let (choice, logged, noted) = (options.input.clone(), Arc::clone(&arrivals), Arc::clone(&delays));
    let open = move || -> Result<Box<dyn Source>, AudioError> {
        let source = capture::open(&choice, FormatRequest::default())?;
        Ok(Box::new(Logged { source, channels: 1, end: Frame(0), arrivals: logged }))
    };
    let worker = Worker::spawn(
        |engine| engine.play(open),
        move |snapshot| noted.lock().note(snapshot, &arrivals.lock()),
    );
    worker.send(Command::UseDevice(options.device.clone()));
    worker.send(Command::ListDevices);

    // The picture fills first, so that the frames measured are full ones.
    let mut settings = Settings::default();
    (settings.display.mode, settings.spectrum.percentiles) = (options.mode, true);
    let (mut screen, length) = (Headless::new(settings), Duration::from_secs(options.seconds));
    screen.draw_for(Duration::from_secs(13), &worker, |_| {});
    for name in &options.tabs {
        let key = Key::from_name(name).context("a tab's key is a digit")?;
        let press = |pressed| egui::Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let mut events = vec![press(true), press(false)];
        screen.draw_for(Duration::from_secs(1), &worker, |input| input.events.append(&mut events));
    }
    let mut frames = screen.draw_for(length, &worker, |_| {});

    // With the drawing stopped, all of the process's time is capture and analysis.
    let tape = worker.snapshot().take.clone().context("no audio arrived")?.tape;
    let endless = |wanted: &Wanted| Wanted { key: wanted.key, columns: wanted.columns.start..i64::MAX / 2 };
    worker.send(Command::Show(screen.wanted.iter().map(endless).collect()));
    delays.lock().key = Some(screen.wanted[0].key);
    delays.lock().next_column = Some(screen.wanted[0].key.complete_columns(&tape).end + 1);
    let (before, transfers_before) = (processor_seconds()?, delays.lock().transfer.1);
    thread::sleep(length);
    let share = (processor_seconds()? - before) / length.as_secs_f64();

    let transfers = delays.lock().transfer.1 - transfers_before;
    let delays = &mut std::mem::take(&mut delays.lock().delays);
    let report = json!({
        "format": tape.format().to_string(),
        "device": worker.snapshot().compute.in_use,
        "gaps": tape.gaps().len(),
        "percent_of_one_core": 100.0 * share,
        "transfer_updates_per_second": transfers as f64 / length.as_secs_f64(),
        "columns": delays.len(),
        "column_delay_ms": { "median": percentile_ms(delays, 50), "p99": percentile_ms(delays, 99) },
        "frame": frames.report(),
    });
    println!("{report}");
    Ok(())
}

/// The user and system time of all of this process's threads. Linux counts it in hundredths of a second.
fn processor_seconds() -> anyhow::Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    after_name.split_whitespace().skip(11).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / 100.0)).sum()
}

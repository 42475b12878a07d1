//! The analyzer behind the window: commands go in, [`Engine::step`] works, snapshots come out.

mod cache;
mod devices;
mod live;
mod long_column;
mod messages;
mod probe;
mod tiler;
mod worker;

use std::sync::Arc;

pub(crate) use messages::{Command, Snapshot, Take, Wanted};
pub(crate) use probe::{Probe, Reading};
pub(crate) use tiler::Tiler;
pub(crate) use worker::Worker;

use self::devices::Devices;
use self::live::Live;
use self::probe::Prober;
use crate::audio::input::{self, CatalogWatcher, FormatRequest};
use crate::audio::{AudioError, Feed, Retention, Source, Status};
use crate::settings::{AnalysisSettings, InputChoice, InputSettings};

/// Called from any thread when [`Engine::step`] has something to do.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

/// One source, one compute device, and everything that is measured from them.
pub(crate) struct Engine {
    wake: Wake,
    input: InputSettings,
    analysis: AnalysisSettings,
    feed: Option<Feed>,
    catalog: Option<CatalogWatcher>,
    take: Option<Take>,
    devices: Devices,
    live: Option<Live>,
    tiler: Tiler,
    prober: Prober,
    notices: Vec<String>,
}

impl Engine {
    /// An engine on the CPU, with no source.
    pub(crate) fn new(wake: Wake) -> Self {
        Self {
            devices: Devices::new(Arc::clone(&wake)),
            wake,
            input: InputSettings::default(),
            analysis: AnalysisSettings::default(),
            feed: None,
            catalog: None,
            take: None,
            live: None,
            tiler: Tiler::default(),
            prober: Prober::default(),
            notices: Vec::new(),
        }
    }

    pub(crate) fn apply(&mut self, command: Command) {
        match command {
            Command::Capture(input) => self.capture(input),
            Command::UseDevice(choice) => self.devices.choose(choice),
            Command::ListDevices => {
                let wake = Arc::clone(&self.wake);
                self.catalog = Some(CatalogWatcher::spawn(move || wake()));
                self.devices.list();
            }
            Command::Analyse(analysis) => self.analysis = analysis,
            Command::Show(wanted) => self.tiler.want(wanted),
            Command::Probe(probe) => self.prober.probe = probe,
            Command::ResetPeak => self.live.iter_mut().for_each(Live::reset_peak),
            Command::Notify(notice) => self.notify([notice]),
            Command::Dismiss(notice) => self.notices.retain(|other| *other != notice),
        }
    }

    fn capture(&mut self, input: InputSettings) {
        let (choice, request) =
            (input.choice.clone(), FormatRequest { rate: input.rate, channels: input.channels });
        self.input = input;
        self.play(move || input::open(&choice, request));
    }

    /// Replaces the source with the one that `open` returns.
    pub(crate) fn play(
        &mut self,
        open: impl FnOnce() -> Result<Box<dyn Source>, AudioError> + Send + 'static,
    ) {
        let wake = Arc::clone(&self.wake);
        (self.take, self.live) = (None, None);
        self.feed = Some(Feed::spawn(
            open,
            Retention::History(crate::tape::History::new(Default::default())),
            move || wake(),
        ));
    }

    fn notify(&mut self, notices: impl IntoIterator<Item = String>) {
        for notice in notices {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
    }

    /// Serves the live readings, then the cursor, then one short slice of tiles.
    ///
    /// Returns whether more is left to do.
    pub(crate) fn step(&mut self) -> bool {
        self.follow_feed();
        let notices = self.devices.poll();
        self.notify(notices);
        let Some(Take { tape, .. }) = &self.take else { return false };
        let compute = self.devices.compute();
        let live = self.live.get_or_insert_with(|| Live::new(Arc::clone(tape), self.analysis));
        let is_behind = live.advance(self.analysis, compute);
        let is_probing = self.prober.step(self.tiler.samples_per_slice(), tape, compute);
        self.tiler.step(tape, compute) || is_probing || is_behind
    }

    fn follow_feed(&mut self) {
        let Some(feed) = &self.feed else { return };
        if feed.status() == Status::Failed(AudioError::NoInput) && self.input.choice == InputChoice::Default {
            return self.capture(InputSettings { choice: InputChoice::Demo, ..Default::default() });
        }
        if let Some(tape) = feed.new_takes().pop() {
            self.take = Some(Take { tape, name: feed.name().unwrap_or_default() });
            self.live = None;
        }
        let warnings = feed.new_warnings();
        self.notify(warnings);
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot {
            input: self.input.choice.clone(),
            status: self.feed.as_ref().map(Feed::status).unwrap_or_default(),
            take: self.take.clone(),
            catalog: self.catalog.as_ref().and_then(CatalogWatcher::latest),
            compute: self.devices.status(),
            live: self.live.as_ref().map(Live::readings).unwrap_or_default(),
            layers: self.tiler.layers(),
            reading: self.prober.reading.clone(),
            notices: self.notices.clone(),
        }
    }
}

#[cfg(test)]
pub(crate) mod rig;
#[cfg(test)]
mod tests;

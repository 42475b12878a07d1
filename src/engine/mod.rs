//! The analyzer behind the window: commands go in, [`Engine::step`] works, snapshots come out.

mod cache;
mod devices;
pub(crate) mod figure;
mod follower;
mod gauges;
mod generating;
mod glows;
mod inspection;
mod live;
mod long_column;
mod messages;
mod outputs;
mod pitch;
mod probe;
mod responses;
mod takes;
mod tiler;
mod whole;
mod worker;

use std::sync::Arc;

pub(crate) use follower::{Shown, Wish};
pub(crate) use gauges::{WishFor, Wishes};
pub(crate) use generating::{Generate, GeneratorStatus};
pub(crate) use glows::WantedGlows;
pub(crate) use inspection::Findings;
pub(crate) use messages::{Command, Launch, Response, Snapshot, Wanted};
pub(crate) use outputs::{Output, TableToSave, ViewToSave};
pub(crate) use pitch::{Moment, PitchWanted};
pub(crate) use probe::{Probe, Reading};
pub(crate) use responses::Responses;
pub(crate) use takes::Take;
pub(crate) use tiler::Tiler;
pub(crate) use worker::Worker;

use self::devices::Devices;
use self::follower::Follower;
use self::gauges::Gauges;
use self::generating::Generating;
use self::glows::Glows;
use self::inspection::Inspection;
use self::live::Live;
use self::outputs::Outputs;
use self::pitch::PitchFollower;
use self::probe::Prober;
use self::takes::Takes;
use crate::analysis::calibrator::Calibrator;
use crate::analysis::selection::{Selection, Survey};
use crate::audio::capture;
use crate::audio::host::{CatalogWatcher, FormatRequest};
use crate::audio::{AudioError, Source, Status};
use crate::settings::{AnalysisSettings, Channel, InputChoice, InputSettings};
use crate::tape::Tape;

/// Called from any thread when [`Engine::step`] has something to do.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

/// The takes, one compute device, and everything that is measured from them.
pub(crate) struct Engine {
    wake: Wake,
    input: InputChoice,
    analysis: AnalysisSettings,
    lanes: Vec<Channel>,
    catalog: Option<CatalogWatcher>,
    takes: Takes,
    /// It is dropped before the devices, which may be slow to close.
    outputs: Outputs,
    generating: Generating,
    devices: Devices,
    live: Option<Live>,
    wanted: Vec<Wanted>,
    tiler: Tiler,
    glows: Glows,
    gauges: Gauges,
    calibrator: Follower<Calibrator>,
    responses: Responses,
    prober: Prober,
    pitch: PitchFollower,
    selection: Option<Selection>,
    survey: Option<Survey>,
    /// One for each file and channel that has been on screen.
    inspections: Vec<Inspection>,
    notices: Vec<String>,
}

impl Engine {
    /// An engine on the CPU, with no source.
    pub(crate) fn new(wake: Wake) -> Self {
        Self {
            takes: Takes::new(Arc::clone(&wake)),
            devices: Devices::new(Arc::clone(&wake)),
            outputs: Outputs::new(Arc::clone(&wake)),
            generating: Generating::new(Arc::clone(&wake)),
            wake,
            input: InputChoice::default(),
            analysis: AnalysisSettings::default(),
            lanes: vec![Channel::default()],
            catalog: None,
            live: None,
            wanted: Vec::new(),
            tiler: Tiler::default(),
            glows: Glows::default(),
            gauges: Gauges::default(),
            calibrator: Follower::default(),
            responses: Responses::default(),
            prober: Prober::default(),
            pitch: PitchFollower::default(),
            selection: None,
            survey: None,
            inspections: Vec::new(),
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
            Command::Open(location) => self.takes.load(location),
            Command::Close(tape) => {
                self.takes.close(tape);
                self.outputs.stop_listening();
            }
            Command::Keep(settings) => self.takes.history.set(settings),
            Command::ClearHistory => self.clear_history(),
            Command::Analyse(analysis, lanes) => (self.analysis, self.lanes) = (analysis, lanes),
            Command::Measure(selection) => self.selection = selection,
            Command::Correct(responses) => {
                (self.responses, self.survey, self.prober.reading) = (responses, None, None);
            }
            Command::Calibrate(wish) => self.calibrator.want(wish),
            Command::Start(tape, output) => {
                let started = self.start(tape, output);
                self.notify(started.err());
            }
            Command::StopListening => self.outputs.stop_listening(),
            Command::StopRecording => self.outputs.stop_recording(),
            Command::Generate(command) => self.generating.apply(command),
            Command::Gauge(wishes) => self.gauges.want(*wishes),
            Command::Glow(wanted) => self.glows.wanted = wanted,
            Command::Show(wanted) => {
                self.wanted.clone_from(&wanted);
                self.tiler.want(wanted);
            }
            Command::Probe(probe) => self.prober.probe = probe,
            Command::FollowPitch(wanted) => self.pitch.wanted = wanted,
            Command::ResetPeak => self.live.iter_mut().for_each(Live::reset_peak),
            Command::Notify(notice) => self.notify([notice]),
            Command::Dismiss(notice) => self.notices.retain(|other| *other != notice),
        }
    }

    /// Returns what the user should be told, if the output can't start.
    fn start(&mut self, tape: u64, output: Output) -> Result<(), String> {
        if let Some(path) =
            output.path().filter(|path| self.takes.is_open(path) || self.outputs.is_writing_to(path))
        {
            return Err(format!("{} is open, and is never replaced. Choose another name.", path.display()));
        }
        self.outputs.start(self.takes.find(tape).ok_or("That audio is no longer kept.")?, output)
    }

    fn capture(&mut self, InputSettings { choice, rate, channels, .. }: InputSettings) {
        self.input.clone_from(&choice);
        self.play(move || capture::open(&choice, FormatRequest { rate, channels }));
    }

    /// Captures from the source that `open` returns, in place of the present one.
    pub(crate) fn play(
        &mut self,
        open: impl FnOnce() -> Result<Box<dyn Source>, AudioError> + Send + 'static,
    ) {
        self.takes.capture(open);
    }

    /// Forgets the samples, and the copies and pictures of them.
    fn clear_history(&mut self) {
        if self.outputs.is_writing() {
            return self
                .notify(["The history can't be cleared while it is being recorded or saved.".to_owned()]);
        }
        self.takes.history.clear();
        self.devices.compute().forget_samples();
        self.pitch.forget();
        self.tiler = Tiler::default();
        self.tiler.want(self.wanted.clone());
    }

    fn notify(&mut self, notices: impl IntoIterator<Item = String>) {
        for notice in notices {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
    }

    /// Serves the live readings, then a short slice each of the cursor, the selection and the tiles.
    /// A file is inspected once those are done.
    ///
    /// Returns whether more is left to do.
    pub(crate) fn step(&mut self) -> bool {
        if self.takes.status() == Some(Status::Failed(AudioError::NoInput))
            && self.input == InputChoice::Default
        {
            self.capture(InputSettings { choice: InputChoice::Demo, ..Default::default() });
        }
        let notices = [self.takes.poll(), self.devices.poll(), self.outputs.poll()].concat();
        let failure = self.generating.poll();
        self.notify(notices.into_iter().chain(failure));
        (self.step_live() | self.step_view()) || self.step_inspection()
    }

    fn step_live(&mut self) -> bool {
        let tape = self.takes.live().map(|take| &take.tape);
        self.live.take_if(|live| Some(live.tape.id()) != tape.map(|tape| tape.id()));
        let Some(tape) = tape else { return false };
        let live = self.live.get_or_insert_with(|| Live::new(Arc::clone(tape), self.analysis));
        let response = self.responses.of(tape.id(), self.analysis.channel);
        live.advance(self.analysis, response, &self.lanes, self.devices.compute())
    }

    fn step_view(&mut self) -> bool {
        let shown = self.wanted.first().map(|wanted| wanted.key).or(self.prober.probe.map(|probe| probe.key));
        let Some(Take { tape, .. }) = shown.and_then(|key| self.takes.find(key.tape)) else { return false };
        let (compute, transform) = (self.devices.compute(), self.analysis.transform(tape.format().rate));
        let subject = self
            .selection
            .filter(|selection| selection.tape == tape.id())
            .map(|selection| (selection, transform));
        if self.survey.as_ref().map(|survey| survey.subject) != subject {
            self.survey = subject.map(|subject| Survey::new(subject, tape.format().channels));
        }
        let response = self.selection.and_then(|selection| self.responses.of(tape.id(), selection.channel));
        self.prober.step(self.tiler.samples_per_slice(), tape, &self.responses, compute)
            | self.calibrator.step(tape, compute)
            | self.gauges.step(tape, compute)
            | self.glows.step(tape, compute)
            | self.survey.as_mut().is_some_and(|survey| survey.step(tape, response, compute))
            | self.pitch.step(tape, compute)
            | self.tiler.step(tape, compute)
    }

    /// The file on screen.
    fn shown_file(&self) -> Option<&Arc<Tape>> {
        let take = self.takes.find(self.wanted.first()?.key.tape)?;
        take.is_file.then_some(&take.tape)
    }

    /// The place of that file's inspection in the list.
    fn shown_inspection(&self) -> Option<usize> {
        let subject = (self.shown_file()?.id(), self.analysis.channel);
        self.inspections.iter().position(|inspection| inspection.subject == subject)
    }

    fn step_inspection(&mut self) -> bool {
        self.inspections.retain(|inspection| self.takes.find(inspection.subject.0).is_some());
        let Some(tape) = self.shown_file().cloned() else { return false };
        let index = self.shown_inspection().unwrap_or_else(|| {
            self.inspections.push(Inspection::new(&tape, self.analysis.channel));
            self.inspections.len() - 1
        });
        self.inspections[index].step(&tape, self.devices.compute())
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot {
            input: self.input.clone(),
            status: self.takes.status(),
            awaited: self.takes.awaited(),
            take: self.takes.live().cloned(),
            takes: self.takes.all.clone(),
            usage: self.takes.history.usage(),
            outputs: self.outputs.status(),
            generator: self.generating.status(),
            contents: self.survey.as_ref().and_then(|survey| survey.contents),
            findings: self.shown_inspection().and_then(|index| self.inspections[index].findings),
            catalog: self.catalog.as_ref().and_then(CatalogWatcher::latest),
            compute: self.devices.status(),
            live: self.live.as_ref().map(Live::readings).unwrap_or_default(),
            dock: self.gauges.readings(),
            calibrator: self.calibrator.shown.clone(),
            glows: self.glows.latest(),
            layers: self.tiler.layers(),
            reading: self.prober.reading.clone(),
            pitch: self.pitch.shown.clone(),
            notices: self.notices.clone(),
        }
    }
}

#[cfg(test)]
mod mode_tests;
#[cfg(test)]
pub(crate) mod rig;
#[cfg(test)]
mod tests;

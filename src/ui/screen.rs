//! Lays out the panes, and tells the engine what they show.

use std::path::PathBuf;
use std::time::Instant;

use egui::{CentralPanel, Margin, Panel, Ui};

use super::action::Actions;
use super::calibration::CalibrationPanel;
use super::dialogs::Dialogs;
use super::dock::Dock;
use super::generator::GeneratorPanel;
use super::keys::note_typing;
use super::scene::Scene;
use super::stage::{AXIS_WIDTH, Stage};
use super::timeline::Timeline;
use super::tools::{Question, Selection, Tools};
use super::{help, meters, question, settings_panel, shortcuts, status_bar, theme, tool_bar, top_bar};
use crate::audio::Status;
use crate::engine::{Command, FrameRequest, Snapshot, Take};
use crate::settings::Settings;
use crate::tape::TapeId;
use crate::workspace::{TakeView, Workspace};

/// Everything in the window.
pub(crate) struct Screen {
    pub(crate) settings: Settings,
    pub(super) workspace: Workspace,
    pub(super) timeline: Timeline,
    pub(super) tools: Tools,
    pub(super) dialogs: Dialogs,
    pub(super) panes: Panes,
    /// For the engine, at the end of the frame.
    pub(super) commands: Vec<Command>,
    /// Whether the user has said to quit, whatever is under way.
    pub(super) is_quitting: bool,
    /// The last request, so that only a change is sent.
    pub(crate) request: FrameRequest,
    /// The take that was on screen in the last frame.
    shown: Option<TapeId>,
    /// The recording that has its cues, and the workspace's revision at that time.
    cued: Option<(PathBuf, u64)>,
    /// The last file that the engine completed.
    saved: Option<(PathBuf, Instant)>,
}

/// What the panes keep from one frame to the next.
#[derive(Default)]
pub(super) struct Panes {
    stage: Stage,
    dock: Dock,
    generator: GeneratorPanel,
    pub(super) calibration: CalibrationPanel,
}

impl Screen {
    pub(crate) fn new(settings: Settings, workspace: Workspace) -> Self {
        Self {
            settings,
            workspace,
            timeline: Timeline::default(),
            tools: Tools::default(),
            dialogs: Dialogs::default(),
            panes: Panes::default(),
            commands: Vec::new(),
            is_quitting: false,
            request: FrameRequest::default(),
            shown: None,
            cued: None,
            saved: None,
        }
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Vec<Command> {
        note_typing(ui, self.tools.question.is_some());
        let take = self.follow(snapshot, ui.input(|input| input.unstable_dt).into());
        let mut actions = Actions::default();
        actions.extend(self.dialogs.poll());
        ui.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .for_each(|file| actions.push(Command::Open(file.path().to_owned().into())))
        });

        let scene = Scene {
            snapshot,
            take,
            settings: &self.settings,
            timeline: &self.timeline,
            tools: &self.tools,
            workspace: &self.workspace,
            has_probe: self.panes.stage.has_probe(),
        };
        let request = self.panes.ui(ui, &scene, &mut actions);
        shortcuts::ui(ui, &scene, &mut actions);
        if request != self.request {
            self.request.clone_from(&request);
            self.commands.push(Command::Want(Box::new(request)));
        }

        self.tools.wants_label = false;
        if !actions.0.is_empty() {
            ui.request_repaint();
        }
        if self.dialogs.is_open() || snapshot.outputs.is_saving || self.workspace.is_busy() {
            ui.request_repaint_after_secs(0.1);
        }
        for action in actions.0 {
            self.apply(action, snapshot, take);
        }
        self.remember_view(take);
        self.send_cues(snapshot);
        std::mem::take(&mut self.commands)
    }

    /// Takes in what has happened in the `seconds` since the last frame. Returns the take to draw.
    fn follow<'a>(&mut self, snapshot: &'a Snapshot, seconds: f64) -> Option<&'a Take> {
        if std::mem::replace(&mut self.saved, snapshot.outputs.saved.clone()) != self.saved
            && let Some((path, _)) = &self.saved
        {
            self.workspace.forget_path(path);
        }
        for take in &snapshot.takes {
            self.workspace.add_take(&take.tape, &take.name, take.identity.as_deref());
        }
        self.commands.extend(self.workspace.poll().into_iter().map(Command::Notify));
        if self.tools.launched_with.is_none() {
            // If the first input fails, the flags aren't passed on to the next.
            let has_failed = matches!(snapshot.status, Some(Status::Failed(_)));
            self.tools.launched_with =
                snapshot.takes.first().map(|take| take.source.clone()).or(has_failed.then(String::new));
        }
        let take = self.timeline.take(snapshot)?;
        if self.workspace.work_on(take.tape.id()).is_some()
            && self.shown.replace(take.tape.id()) != self.shown
        {
            self.restore_view(take);
        }
        self.timeline.advance(take, self.settings.display, self.panes.stage.delay(), seconds);
        Some(take)
    }

    fn restore_view(&mut self, take: &Take) {
        let view = self.workspace.work_on(take.tape.id()).map(|work| &work.view);
        if let Some(view) = view.filter(|view| **view != TakeView::default()) {
            self.timeline.restore(view, take.tape.format().rate);
            self.tools.selection = view.selection.map(|region| Selection::of(region, &take.tape));
            self.tools.tab.clone_from(&view.tab);
        }
    }

    fn remember_view(&mut self, take: Option<&Take>) {
        let Some(tape) = take.filter(|take| take.is_file).map(|take| take.tape.id()) else { return };
        if let Some(view) = self.timeline.view_of(tape) {
            let selection =
                self.tools.selection.filter(|selection| selection.tape == tape).map(Selection::region);
            self.workspace.set_view(tape, TakeView { selection, tab: self.tools.tab.clone(), ..view });
        }
    }

    /// A recording carries the annotations on its take, as they change.
    fn send_cues(&mut self, snapshot: &Snapshot) {
        let recording = snapshot.outputs.recording.as_ref();
        let state = recording.map(|(_, status)| (status.path.clone(), self.workspace.revision()));
        if std::mem::replace(&mut self.cued, state) != self.cued
            && let Some(work) = recording.and_then(|(tape, _)| self.workspace.work_on(*tape))
        {
            self.commands.insert(0, Command::SetCues(work.cues()));
        }
    }

    /// Whether the window may close now. If not, it asks the user.
    pub(super) fn may_quit(&mut self, snapshot: &Snapshot) -> bool {
        self.workspace.flush();
        let is_free =
            self.is_quitting || snapshot.outputs.recording.is_none() && !self.workspace.has_unsaved_edits();
        if !is_free {
            self.tools.question = Some(Question::Quit);
        }
        is_free
    }
}

impl Panes {
    /// Returns what they want computed.
    fn ui(&mut self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) -> FrameRequest {
        let bar = |x, y| egui::Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
        let fixed = |panel: Panel, frame| panel.frame(frame).resizable(false).show_separator_line(false);
        fixed(Panel::top("top bar"), bar(12, 9))
            .show(ui, |ui| top_bar::ui(ui, scene, actions, &mut self.generator));
        fixed(Panel::bottom("status bar"), bar(12, 5)).show(ui, |ui| status_bar::ui(ui, scene));
        let meters_width = if ui.available_width() < 1100.0 { 156.0 } else { 188.0 };
        fixed(Panel::right("meters"), bar(12, 10))
            .exact_size(meters_width)
            .show(ui, |ui| meters::ui(ui, scene, actions));
        if scene.tools.aids.shows_settings {
            let panel = fixed(Panel::right("settings"), bar(14, 10).fill(theme::PANEL));
            panel
                .exact_size(settings_panel::WIDTH)
                .show(ui, |ui| settings_panel::ui(ui, scene, actions, &mut self.calibration));
        }
        let mut measurements = self.dock.ui(ui, scene, actions);
        measurements.extend(self.calibration.follow(scene, actions));
        measurements.extend(scene.contents_request());
        measurements.extend(scene.snapshot.takes.iter().filter_map(|take| scene.findings_request(take)));

        let ground = egui::Frame::new().fill(theme::GROUND);
        let left = if ui.available_width() < 900.0 { 8 } else { AXIS_WIDTH as i8 };
        fixed(Panel::top("tool bar"), ground.inner_margin(Margin { left, right: 8, top: 8, bottom: 0 }))
            .exact_size(34.0)
            .show(ui, |ui| tool_bar::ui(ui, scene, actions));
        let picture =
            CentralPanel::no_frame().frame(ground).show(ui, |ui| self.stage.ui(ui, scene, actions)).inner;
        help::overlay_ui(ui, scene, actions);
        question::ui(ui, scene, actions);
        FrameRequest { history: scene.settings.history, live: scene.live_request(), measurements, ..picture }
    }
}

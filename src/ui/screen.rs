//! Lays out the panes, and turns what the user did in them into commands.

use egui::{CentralPanel, Frame, Key, Margin, Modifiers, Panel, Ui};

use super::stage::Stage;
use super::timeline::Timeline;
use super::{meters, settings_panel, status_bar, theme, top_bar};
use crate::engine::{Command, Snapshot};
use crate::settings::{AnalysisSettings, Channel, Settings};

/// What every pane works with while a frame is drawn.
pub(super) struct Scene<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) settings: &'a mut Settings,
    pub(super) timeline: &'a mut Timeline,
    pub(super) commands: Vec<Command>,
    /// Whether the meters and the side spectrum show the moment under the cursor, and not the present.
    pub(super) follows_cursor: bool,
}

impl Scene<'_> {
    /// The analysis settings, with the mix in place of a channel that this take doesn't have.
    pub(super) fn analysis(&self) -> AnalysisSettings {
        let chosen = self.settings.analysis;
        let channels = self.snapshot.take.as_ref().map(|take| take.tape.format().channels);
        let is_missing = channels.is_some_and(|channels| chosen.channel.check(channels).is_err());
        AnalysisSettings { channel: if is_missing { Channel::Mix } else { chosen.channel }, ..chosen }
    }
}

/// Everything in the window.
pub(crate) struct Screen {
    pub(crate) settings: Settings,
    timeline: Timeline,
    stage: Stage,
    shows_settings: bool,
    /// The last of each kind of command that describes a state, so that only changes are sent.
    standing: Vec<Command>,
}

impl Screen {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            timeline: Timeline::default(),
            stage: Stage::default(),
            shows_settings: false,
            standing: Vec::new(),
        }
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Vec<Command> {
        let before = self.settings.clone();
        self.shortcuts(ui);
        let follows_cursor = self.timeline.is_paused() && self.stage.has_cursor();
        let mut scene = Scene {
            follows_cursor,
            snapshot,
            settings: &mut self.settings,
            timeline: &mut self.timeline,
            commands: Vec::new(),
        };
        let bar = |x, y| Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
        let fixed = |panel: Panel, frame| panel.frame(frame).resizable(false).show_separator_line(false);

        fixed(Panel::top("top bar"), bar(12, 9))
            .show(ui, |ui| top_bar::ui(ui, &mut scene, &mut self.shows_settings));
        fixed(Panel::bottom("status bar"), bar(12, 5)).show(ui, |ui| status_bar::ui(ui, &scene));
        let meters_width = if ui.available_width() < 1100.0 { 156.0 } else { 188.0 };
        fixed(Panel::right("meters"), bar(12, 10))
            .exact_size(meters_width)
            .show(ui, |ui| meters::ui(ui, &mut scene));
        if self.shows_settings {
            let panel = fixed(Panel::right("settings"), bar(14, 10).fill(theme::PANEL));
            panel.exact_size(settings_panel::WIDTH).show(ui, |ui| settings_panel::ui(ui, &mut scene));
        }
        let centre = CentralPanel::no_frame()
            .frame(Frame::new().fill(theme::GROUND))
            .show(ui, |ui| self.stage.ui(ui, &mut scene));

        let (wanted, probe) = centre.inner;
        let standing = vec![Command::Analyse(scene.analysis()), Command::Show(wanted), Command::Probe(probe)];
        let mut commands = scene.commands;
        commands.extend(standing.iter().filter(|command| !self.standing.contains(command)).cloned());
        self.standing = standing;
        if self.settings.input != before.input {
            commands.push(Command::Capture(self.settings.input.clone()));
        }
        if self.settings.device != before.device {
            commands.push(Command::UseDevice(self.settings.device.clone()));
        }
        commands
    }

    fn shortcuts(&mut self, ui: &Ui) {
        if ui.ctx().text_edit_focused() {
            return;
        }
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        // Space presses the control that has the focus, if one has.
        if !ui.ctx().egui_wants_keyboard_input() && pressed(Key::Space) {
            self.timeline.toggle_pause();
        }
        self.shows_settings ^= pressed(Key::S);
    }
}

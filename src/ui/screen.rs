//! Lays out the panes, and turns what the user did in them into commands.

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::dialogs::Dialogs;
use super::dock::Dock;
use super::stage::{AXIS_WIDTH, Stage};
use super::timeline::Timeline;
use super::tools::Tools;
use super::{help, meters, settings_panel, status_bar, theme, tool_bar, top_bar};
use crate::engine::{Command, Probe, Snapshot, Take, Wanted};
use crate::settings::{AnalysisSettings, Channel, DisplaySettings, Settings};

/// What every pane works with while a frame is drawn.
pub(super) struct Scene<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// The take on screen.
    pub(super) take: Option<&'a Take>,
    pub(super) settings: &'a mut Settings,
    pub(super) timeline: &'a mut Timeline,
    pub(super) tools: &'a mut Tools,
    pub(super) dialogs: &'a mut Dialogs,
    pub(super) commands: Vec<Command>,
    /// Whether the meters and the side spectrum show the moment under the cursor, and not the present.
    pub(super) follows_cursor: bool,
}

impl Scene<'_> {
    pub(super) fn channel_count(&self) -> usize {
        self.take.map_or(0, |take| take.tape.format().channels)
    }

    /// The analysis settings, with the loudest in place of all channels or of one that this take doesn't have.
    pub(super) fn analysis(&self) -> AnalysisSettings {
        let chosen = self.settings.analysis;
        let is_usable =
            !self.settings.display.all_channels && chosen.channel.check(self.channel_count()).is_ok();
        AnalysisSettings { channel: if is_usable { chosen.channel } else { Channel::Loudest }, ..chosen }
    }

    /// Whether the dock's readings may each come from another channel.
    pub(super) fn dock_compares_channels(&self) -> bool {
        self.dock_analysis().channel.parts(self.channel_count()).len() > 1
    }

    /// The channel of each lane, from the top down.
    pub(super) fn lanes(&self) -> Vec<Channel> {
        match self.channel_count() {
            count @ 2.. if self.settings.display.all_channels => (0..count).map(Channel::Index).collect(),
            _ => vec![self.analysis().channel],
        }
    }

    /// The display settings, with the zoom and the automatic range applied.
    pub(super) fn display(&self) -> DisplaySettings {
        let display = self.timeline.zoomed(self.settings.display);
        let fitted = self.tools.fitted_range.filter(|_| display.auto_range);
        DisplaySettings { range: fitted.unwrap_or(display.range), ..display }
    }
}

/// Everything in the window.
pub(crate) struct Screen {
    pub(crate) settings: Settings,
    pub(super) timeline: Timeline,
    pub(super) tools: Tools,
    pub(super) dialogs: Dialogs,
    stage: Stage,
    dock: Dock,
    /// The last of each kind of command that describes a state, so that only changes are sent.
    standing: Vec<Command>,
}

impl Screen {
    pub(crate) fn new(settings: Settings) -> Self {
        let (timeline, tools, dialogs, stage, dock, standing) = Default::default();
        Self { settings, timeline, tools, dialogs, stage, dock, standing }
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Vec<Command> {
        help::note_typing(ui);
        let before = self.settings.clone();
        let dropped: Vec<_> = ui.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned().into()).collect()
        });
        let mut scene = Scene {
            snapshot,
            take: self.timeline.take(snapshot),
            commands: dropped.into_iter().map(Command::Open).chain(self.dialogs.poll()).collect(),
            settings: &mut self.settings,
            timeline: &mut self.timeline,
            tools: &mut self.tools,
            dialogs: &mut self.dialogs,
            follows_cursor: false,
        };
        scene.follow_calibration();
        scene.follows_cursor = !scene.shows_input() || !scene.timeline.is_live() && self.stage.has_probe();
        let (wanted, probe) = panes_ui(ui, &mut scene, &mut self.stage, &mut self.dock);
        // After the panes, so that a key that changes the take finds this frame drawn.
        help::shortcuts(ui, &mut scene);
        if scene.dialogs.is_open() || snapshot.outputs.is_saving {
            ui.request_repaint_after_secs(0.1);
        }

        let standing = vec![
            Command::Keep(scene.settings.history),
            Command::Analyse(scene.analysis(), scene.lanes()),
            Command::Gauge(Box::new(self.dock.wishes())),
            Command::Glow(self.stage.wanted_glows.clone()),
            Command::Show(wanted),
            Command::Probe(probe),
            Command::FollowPitch(self.stage.pitch.take()),
            Command::Measure(scene.selection()),
            Command::Correct(scene.responses()),
            Command::Calibrate(scene.tools.calibrating.panel.wish()),
        ];
        let mut commands = scene.commands;
        commands.extend(standing.iter().filter(|command| !self.standing.contains(command)).cloned());
        self.standing = standing;
        self.follow_changes(&before, &mut commands);
        commands
    }

    fn follow_changes(&mut self, before: &Settings, commands: &mut Vec<Command>) {
        let Settings { input, device, display, .. } = &self.settings;
        if *input != before.input {
            commands.push(Command::Capture(input.clone()));
            self.timeline.go_live();
        }
        if *device != before.device {
            commands.push(Command::UseDevice(device.clone()));
        }
        if (display.seconds, display.freq) != (before.display.seconds, before.display.freq) {
            self.timeline.reset_zoom();
        }
    }
}

fn panes_ui(
    ui: &mut Ui,
    scene: &mut Scene<'_>,
    stage: &mut Stage,
    dock: &mut Dock,
) -> (Vec<Wanted>, Option<Probe>) {
    let bar = |x, y| Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(x, y));
    let fixed = |panel: Panel, frame| panel.frame(frame).resizable(false).show_separator_line(false);
    fixed(Panel::top("top bar"), bar(12, 9)).show(ui, |ui| top_bar::ui(ui, scene));
    fixed(Panel::bottom("status bar"), bar(12, 5)).show(ui, |ui| status_bar::ui(ui, scene));
    let meters_width = if ui.available_width() < 1100.0 { 156.0 } else { 188.0 };
    fixed(Panel::right("meters"), bar(12, 10)).exact_size(meters_width).show(ui, |ui| meters::ui(ui, scene));
    if scene.tools.shows_settings {
        let panel = fixed(Panel::right("settings"), bar(14, 10).fill(theme::PANEL));
        panel.exact_size(settings_panel::WIDTH).show(ui, |ui| settings_panel::ui(ui, scene));
    }
    dock.ui(ui, scene);
    let ground = Frame::new().fill(theme::GROUND);
    let margin = Margin {
        left: if ui.available_width() < 900.0 { 8 } else { AXIS_WIDTH as i8 },
        right: 8,
        top: 8,
        bottom: 0,
    };
    fixed(Panel::top("tool bar"), ground.inner_margin(margin))
        .exact_size(34.0)
        .show(ui, |ui| tool_bar::ui(ui, scene));
    let shown = CentralPanel::no_frame().frame(ground).show(ui, |ui| stage.ui(ui, scene)).inner;
    if scene.tools.shows_help {
        help::overlay_ui(ui, &mut scene.tools.shows_help);
    }
    shown
}

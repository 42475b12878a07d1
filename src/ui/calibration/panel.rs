//! The settings panel's controls for a response file, an offset and a calibrator.

use std::sync::mpsc::{self, Receiver};

use egui::{Align, Button, Color32, Key, Label, RichText, TextEdit, Ui, vec2};

use super::own_channel;
use crate::analysis::calibrator::Calibrator;
use crate::engine::{Command, Take, Wish, WishFor};
use crate::plot::ticks::typeset;
use crate::settings::calibration::{Response, check_spl_offset, parse_spl_offset};
use crate::settings::{Channel, Invalid};
use crate::ui::banners::sentence;
use crate::ui::screen::Scene;
use crate::ui::settings_panel::{CONTROL, row};
use crate::ui::theme;
use crate::ui::widgets::{caption, lit_button};

/// How long a calibrator is listened to, in seconds.
const LISTEN: f64 = 2.0;
const HEIGHT: f32 = 26.0;
/// The width of the button that removes a value, and of the space before it.
const REMOVE: f32 = 34.0;

/// A tape's id, and one of its channels.
type Target = (u64, Channel);

#[derive(Default)]
pub(in crate::ui) struct Panel {
    /// Whether to scroll these controls into view.
    pub(in crate::ui) is_sought: bool,
    /// The offset while it is being typed.
    typed: Option<String>,
    /// The response that an open dialog will give.
    awaited: Option<(Target, Receiver<Result<Response, Invalid>>)>,
    /// What a calibrator is being listened for, and its level in dB SPL.
    listening: Option<(Wish<Channel>, f64)>,
    /// How the last step went.
    outcome: Option<(Target, Result<String, String>)>,
}

impl Panel {
    pub(in crate::ui) fn wish(&self) -> WishFor<Calibrator> {
        self.listening.as_ref().map(|(wish, _)| wish.clone())
    }
}

/// Takes in a file that has been chosen, and a calibrator that has been measured.
pub(super) fn follow(scene: &mut Scene<'_>) {
    let (snapshot, shown) = (scene.snapshot, scene.take);
    let panel = &mut scene.tools.calibrating.panel;
    let loaded = panel.awaited.as_ref().and_then(|(target, answer)| Some((*target, answer.try_recv().ok()?)));
    panel.listening.take_if(|(wish, _)| shown.is_none_or(|take| take.tape.id() != wish.tape));
    let heard =
        snapshot.calibrator.reading.as_deref().copied().flatten().and_then(|(end, tone)| {
            Some((panel.listening.take_if(|(wish, _)| wish.until == Some(end))?, tone))
        });

    if let Some((target @ (tape, channel), response)) = loaded {
        panel.is_sought = true;
        panel.outcome = response.as_ref().err().map(|error| (target, Err(format!("{error}."))));
        if let (Ok(response), Some(take)) =
            (response, snapshot.takes.iter().find(|take| take.tape.id() == tape))
        {
            scene.set_response(take, channel, Some(response));
        }
    }
    if let Some((((Wish { tape, settings: channel, .. }, db_spl), tone), take)) = heard.zip(shown) {
        let outcome = tone.map_err(|refusal| refusal.to_string()).and_then(|tone| {
            let level = scene.calibration_of(channel).corrected(tone.level, tone.hz);
            let offset = check_spl_offset(db_spl - level.0).map_err(|invalid| invalid.0)?;
            scene.set_spl_offset(take, channel, Some(offset));
            Ok(typeset(format!("{:.0} Hz at {:.2} dBFS is now {db_spl} dB SPL.", tone.hz.0, tone.level)))
        });
        let outcome = outcome.map_err(|cause| format!("Not calibrated: {cause}."));
        scene.tools.calibrating.panel.outcome = Some(((tape, channel), outcome));
    }
}

pub(in crate::ui) fn ui(ui: &mut Ui, scene: &mut Scene<'_>) {
    caption(ui, "CALIBRATION");
    match scene.take {
        Some(take) => controls_ui(ui, scene, take, scene.calibrated_channel()),
        None => note(ui, "Start an input or open a file to calibrate it.", theme::DIM),
    }
    if std::mem::take(&mut scene.tools.calibrating.panel.is_sought) {
        ui.scroll_to_cursor(Some(Align::BOTTOM));
    }
}

fn controls_ui(ui: &mut Ui, scene: &mut Scene<'_>, take: &Take, channel: Channel) {
    let fate = if take.location.is_some() { "Kept for this run" } else { "Remembered" };
    let subject = own_channel(take, channel).label().to_lowercase();
    note(ui, &format!("{fate} for {}, {subject}", take.name), theme::DIM);
    if scene.was_launched_with(take) && scene.settings.given_calibration != Default::default() {
        note(ui, "What the command line gave is for this run only.", theme::DIM);
    }
    let before = scene.calibration_of(channel);
    response_ui(ui, scene, take, channel);
    offset_ui(ui, scene, take, channel);
    if scene.shows_input() {
        calibrator_ui(ui, scene, take, channel);
    }
    let is_changed = scene.calibration_of(channel) != before;
    let panel = &mut scene.tools.calibrating.panel;
    panel.outcome.take_if(|(target, _)| is_changed || *target != (take.tape.id(), channel));
    let (text, colour) = match &panel.outcome {
        _ if panel.listening.is_some() => ("Listening to the calibrator…", theme::ACCENT),
        Some((_, Ok(text))) => (text.as_str(), theme::GOOD),
        Some((_, Err(text))) => (text.as_str(), theme::WARNING),
        None => ("", theme::DIM),
    };
    // The room is always there, so that a message doesn't appear below the panel's edge.
    ui.vertical(|ui| {
        ui.set_min_height(60.0);
        note(ui, text, colour);
    });
}

fn note(ui: &mut Ui, text: &str, colour: Color32) {
    ui.add(Label::new(RichText::new(text).font(theme::small()).color(colour)).wrap());
}

/// Returns whether it was clicked.
fn remove_ui(ui: &mut Ui, name: &str) -> bool {
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized([HEIGHT, HEIGHT], Button::new("×")).accessible_name(name).on_hover_text(name).clicked()
}

fn response_ui(ui: &mut Ui, scene: &mut Scene<'_>, take: &Take, channel: Channel) {
    let response = scene.calibration_of(channel).response;
    let help =
        "The microphone's response file (.txt, .cal, .frd or .csv), which is subtracted from the levels";
    row(ui, "Response", help, |ui, _| {
        let (text, width, help) = match &response {
            Some(file) => (file.name(), CONTROL - REMOVE, format!("{}: {}", file.name(), file.extent())),
            None => ("Load a file…", CONTROL, help.to_owned()),
        };
        let button = ui.add_sized([width, HEIGHT], Button::new(text).truncate());
        if button.accessible_name("Load a response file").on_hover_text(help).clicked() {
            load(scene, (take.tape.id(), channel));
        }
        if response.is_some() && remove_ui(ui, "Remove the response") {
            scene.set_response(take, channel, None);
        }
    });
    response.iter().flat_map(Response::remarks).for_each(|remark| note(ui, &sentence(&remark), theme::DIM));
}

fn load(scene: &mut Scene<'_>, target: Target) {
    if scene.dialogs.is_open() {
        return;
    }
    let (sender, receiver) = mpsc::channel();
    scene.tools.calibrating.panel.awaited = Some((target, receiver));
    scene.dialogs.start(None, move |path| {
        sender.send(Response::read(&path)).ok();
        None::<Command>
    });
}

fn offset_ui(ui: &mut Ui, scene: &mut Scene<'_>, take: &Take, channel: Channel) {
    let offset = scene.calibration_of(channel).spl_offset;
    let help =
        "The dB SPL at which this input reaches 0 dBFS. It holds only while the input's gain stays the same.";
    row(ui, "0 dBFS is", help, |ui, _| {
        let panel = &mut scene.tools.calibrating.panel;
        let shown = offset.map(|offset| typeset(format!("{offset:.2} dB SPL"))).unwrap_or_default();
        let mut text = panel.typed.take().unwrap_or(shown.clone());
        let field = TextEdit::singleline(&mut text).hint_text("dB SPL, like 120").margin(vec2(10.0, 5.0));
        let width = if offset.is_some() { CONTROL - REMOVE } else { CONTROL };
        let field = ui.add_sized([width, HEIGHT], field.font(theme::regular(12.0)));
        let field = field.accessible_name("dB SPL at 0 dBFS").on_hover_text(help);
        if field.has_focus() {
            panel.typed = Some(text);
        } else if field.lost_focus() && text != shown && !ui.input(|input| input.key_pressed(Key::Escape)) {
            match (!text.trim().is_empty()).then(|| parse_spl_offset(&text)).transpose() {
                Ok(offset) => scene.set_spl_offset(take, channel, offset),
                Err(Invalid(cause)) => {
                    panel.outcome = Some(((take.tape.id(), channel), Err(sentence(&cause))))
                }
            }
        }
        if offset.is_some() && remove_ui(ui, "Remove the offset") {
            scene.set_spl_offset(take, channel, None);
        }
    });
}

fn calibrator_ui(ui: &mut Ui, scene: &mut Scene<'_>, take: &Take, channel: Channel) {
    let help = "Fit a calibrator of 1 kHz or 250 Hz, switch it on, and choose its level";
    let listening = &mut scene.tools.calibrating.panel.listening;
    row(ui, "Calibrator", help, |ui, _| {
        for db_spl in [94.0, 114.0] {
            let (text, is_on) = (format!("{db_spl} dB"), listening.as_ref().is_some_and(|on| on.1 == db_spl));
            let button = if is_on { lit_button(&text, theme::ACCENT) } else { Button::new(&text) };
            let button = ui.add_sized([CONTROL / 2.0 - 4.0, HEIGHT], button);
            if button.accessible_name(format!("Calibrate at {text}")).on_hover_text(help).clicked() {
                let from = take.tape.span().end;
                let until = Some(from + take.tape.format().rate.frames_from_seconds(LISTEN));
                let wish = Wish { tape: take.tape.id(), from, until, settings: channel };
                *listening = (!is_on).then_some((wish, db_spl));
            }
        }
    });
}

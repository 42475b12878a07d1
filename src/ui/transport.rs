//! The top bar's buttons: live, record, open and export.

use egui::{Button, Ui, vec2};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::widgets::{caption, lit_button};
use crate::audio::Status;
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::InputChoice;

/// Lays the buttons out from right to left.
pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    ui.menu_button("Export", |ui| export_ui(ui, scene, actions))
        .response
        .on_hover_text("Save a picture, audio, levels or pitch");
    super::recent::ui(ui, scene, actions);
    ui.add_space(2.0 - ui.spacing().item_spacing.x);
    if ui.button("Open").on_hover_text("Open an audio file (Ctrl + O). Capture goes on.").clicked() {
        actions.push(Action::open_audio());
    }
    record_ui(ui, scene, actions);
    live_ui(ui, scene, actions);
}

fn export_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let Some(take) = scene.take else { return caption(ui, "There is no audio yet") };
    if ui.button("View as PNG…").clicked() {
        actions.extend(scene.save_picture());
    }
    let selection = scene.selection().map(|selection| selection.span);
    for (name, span) in [("Selection as WAV…", selection), ("Whole take as WAV…", Some(take.tape.span()))]
    {
        if ui.add_enabled(span.is_some(), Button::new(name)).clicked() {
            actions.extend(scene.save_audio(span.unwrap_or_default()));
        }
    }
    ui.separator();
    caption(ui, if selection.is_some() { "NUMBERS FOR THE SELECTION" } else { "NUMBERS FOR THE VIEW" });
    for (name, export, extension) in [
        ("Spectrogram as NPY or CSV…", "spectrogram", "npy"),
        ("Bands as CSV or NPY…", "bands", "csv"),
        ("Pitch as CSV or NPY…", "pitch", "csv"),
    ] {
        let button = ui.add_enabled(scene.selection_or_view().is_some(), Button::new(name));
        if button.on_hover_text("A row for each window. End the name in .csv or .npy.").clicked() {
            actions.extend(scene.save_table(export, extension));
        }
    }
}

fn record_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    if let Some((_, progress)) = &scene.snapshot.outputs.recording {
        let length = minutes_and_seconds(progress.rate.seconds_from_frames(progress.written).floor(), 0);
        let button = ui.add(lit_button(&format!("■ {length}"), theme::BAD)).accessible_name("Stop recording");
        if button.on_hover_text(format!("Stop recording to {} (R)", progress.path.display())).clicked() {
            actions.extend(scene.toggle_recording());
        }
        return;
    }
    let menu = ui.menu_button("Record", |ui| {
        let Some(take) = &scene.snapshot.take else { return caption(ui, "Recording needs a live input") };
        let kept = take.tape.span();
        let selection =
            scene.selection().filter(|_| scene.shows_input()).map(|selection| selection.span.start);
        for (name, start) in [
            ("From now…", Some(kept.end)),
            ("From 30 seconds ago…", Some(kept.end - take.tape.format().rate.frames_from_seconds(30.0))),
            ("From the selection's start…", selection),
            ("From the start of the history…", Some(kept.start)),
        ] {
            if ui.add_enabled(start.is_some(), Button::new(name)).clicked() {
                actions.extend(scene.record_from(start.unwrap_or_default().max(kept.start)));
            }
        }
    });
    menu.response.on_hover_text("Write the input to a WAV file, from now (R) or from the history");
}

fn live_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let is_demo = scene.snapshot.input == InputChoice::Demo;
    let (button, name, help) = match scene.live_status() {
        _ if !scene.shows_input() => (Button::new("Go live"), "Go live", "Show the live input (L)"),
        _ if !scene.timeline.is_live() => {
            (lit_button("Paused", theme::WARNING), "Resume", "Return to live (L)")
        }
        Some(Status::Running) => {
            let button = lit_button(if is_demo { "●  Demo" } else { "●  Live" }, theme::GOOD);
            (button, "Pause", "Pause the picture. Capture goes on. (Space)")
        }
        _ => (lit_button("No audio", theme::DIM), "Pause", "Pause the picture (Space)"),
    };
    if ui.add(button.min_size(vec2(84.0, 0.0))).accessible_name(name).on_hover_text(help).clicked() {
        actions.push(if scene.shows_input() && scene.timeline.is_live() {
            Action::Pause
        } else {
            Action::GoLive
        });
    }
}

//! The top bar's buttons: live, record, open and export.

use egui::{Button, Ui, vec2};

use super::screen::Scene;
use super::theme;
use super::widgets::{caption, lit_button};
use crate::audio::Status;
use crate::export::Quantity;
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::InputChoice;

/// Lays the buttons out from right to left.
pub(super) fn ui(ui: &mut Ui, scene: &mut Scene<'_>) {
    ui.menu_button("Export", |ui| export_ui(ui, scene))
        .response
        .on_hover_text("Save a picture, audio, levels or pitch");
    if ui.button("Open").on_hover_text("Open an audio file (Ctrl + O). Capture goes on.").clicked() {
        scene.open_file();
    }
    record_ui(ui, scene);
    live_ui(ui, scene);
}

fn export_ui(ui: &mut Ui, scene: &mut Scene<'_>) {
    let Some(take) = scene.take else { return caption(ui, "There is no audio yet") };
    if ui.button("View as PNG…").clicked() {
        scene.save_picture();
    }
    let selection = scene.selection().map(|selection| selection.span);
    for (name, span) in [("Selection as WAV…", selection), ("Whole take as WAV…", Some(take.tape.span()))]
    {
        if ui.add_enabled(span.is_some(), Button::new(name)).clicked() {
            scene.save_audio(span.unwrap_or_default());
        }
    }
    ui.separator();
    caption(ui, if selection.is_some() { "NUMBERS FOR THE SELECTION" } else { "NUMBERS FOR THE VIEW" });
    for (name, quantity, extension) in [
        ("Spectrogram as NPY or CSV…", Quantity::Bins, "npy"),
        ("Bands as CSV or NPY…", Quantity::Bands, "csv"),
        ("Pitch as CSV or NPY…", Quantity::Pitch(scene.settings.a4), "csv"),
    ] {
        let button = ui.add_enabled(scene.selection_or_view().is_some(), Button::new(name));
        if button.on_hover_text("A row for each window. End the name in .csv or .npy.").clicked() {
            scene.save_table(quantity, extension);
        }
    }
}

fn record_ui(ui: &mut Ui, scene: &mut Scene<'_>) {
    if let Some(progress) = &scene.snapshot.outputs.recording {
        let length = minutes_and_seconds(progress.rate.seconds_from_frames(progress.written).floor(), 0);
        let button = ui.add(lit_button(&format!("■ {length}"), theme::BAD)).accessible_name("Stop recording");
        if button.on_hover_text(format!("Stop recording to {} (R)", progress.path.display())).clicked() {
            scene.toggle_recording();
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
                scene.record_from(start.unwrap_or_default().max(kept.start));
            }
        }
    });
    menu.response.on_hover_text("Write the input to a WAV file, from now (R) or from the history");
}

fn live_ui(ui: &mut Ui, scene: &mut Scene<'_>) {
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
        if scene.shows_input() && scene.timeline.is_live() { scene.timeline.pause() } else { scene.go_live() }
    }
}

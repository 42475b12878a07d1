//! The row above the overview: takes, aids, annotations and the history.

use clap::ValueEnum;
use egui::{ProgressBar, ScrollArea, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::timeline::whole_end;
use super::tools::Aids;
use super::widgets::{Picker, entry, menu, purpose, switch_ui};
use crate::audio::file::Location;
use crate::engine::{Command, Take};
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::{DisplaySettings, Mode};

/// The room that the row needs with its aids spread out, and what the list of takes adds to that.
const TOOLS_WIDTH: f32 = 765.0;
const TAKES_WIDTH: f32 = 260.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let Some(take) = scene.take else { return };
    ui.spacing_mut().interact_size.y = 24.0;
    ui.spacing_mut().item_spacing.x = 5.0;
    ui.spacing_mut().button_padding = [9.0, 3.0].into();
    ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::BAR;
    ui.style_mut().override_font_id = Some(theme::regular(12.0));
    let has_takes = scene.snapshot.takes.len() > 1 || !scene.shows_input();
    let is_roomy = ui.available_width() >= TOOLS_WIDTH + if has_takes { TAKES_WIDTH } else { 0.0 };
    let row = |ui: &mut Ui| {
        if has_takes {
            takes_ui(ui, scene, actions, take, if is_roomy { 190.0 } else { 92.0 });
        }
        tracks_ui(ui, actions, take);
        if take.is_file && !take.tape.is_finished() {
            progress_ui(ui, take);
        }
        let (mut aids, mut display) = (scene.tools.aids, scene.settings.display);
        mode_ui(ui, &mut display.mode);
        if ui.button("Whole").on_hover_text("Show the whole take (W)").clicked() {
            actions.push(Action::ShowWhole(take.tape.id()));
        }
        switch_ui(
            ui,
            &mut aids.drag_selects,
            "Select",
            "Drag to select a box, and not to pan. Shift + drag always selects.",
        );
        if is_roomy {
            aids_ui(ui, &mut aids, &mut display);
        } else {
            menu(ui, "Aids", "Pitch, harmonics, piano keys, persistence and clock time", |ui| {
                aids_ui(ui, &mut aids, &mut display)
            });
        }
        menu(ui, "Annotations", "Markers (M) and boxes (select, then Enter), with undo", |ui| {
            super::annotation_list::ui(ui, scene, actions)
        });
        menu(ui, "History", "How much audio is kept", |ui| super::history_menu::ui(ui, scene, actions));
        aids.shows_help ^= ui.button("Help").on_hover_text("Keys and gestures (?)").clicked();
        actions.set(&scene.tools.aids, aids, Action::SetAids);
        actions.set(&scene.settings.display, display, Action::SetDisplay);
    };
    ScrollArea::horizontal().show(ui, |ui| ui.horizontal(row));
}

fn aids_ui(ui: &mut Ui, aids: &mut Aids, display: &mut DisplaySettings) {
    for (is_on, name, help) in [
        (&mut display.pitch, "Pitch", "Follow one voice or instrument, with a tuner (N)"),
        (&mut aids.shows_harmonics, "Harmonics", "Mark the multiples of the cursor's frequency (H)"),
        (&mut aids.shows_piano, "Piano", "Show piano keys along the frequency axis (K)"),
        (
            &mut display.persistence,
            "Persistence",
            "Show how often each level occurs, behind the spectrum (D)",
        ),
        (&mut aids.shows_clock, "Clock", "Label time by the clock (T). A file has no clock time."),
    ] {
        switch_ui(ui, is_on, name, help);
    }
}

/// A file with several audio tracks can be opened again on another.
fn tracks_ui(ui: &mut Ui, actions: &mut Actions, take: &Take) {
    let is_open_to_choice = |location: &&Location| take.tracks.names.len() > 1 && !location.is_stream();
    let Some(location) = take.location.as_ref().filter(is_open_to_choice) else { return };
    let picker = Picker { name: "Track", help: "The file's audio tracks", width: 84.0 };
    picker.show(ui, format!("Track {}", take.tracks.chosen + 1), |ui| {
        for (number, name) in (1..).zip(&take.tracks.names) {
            let is_chosen = number == take.tracks.chosen + 1;
            if entry(ui, is_chosen, &format!("Track {number}"), name).clicked() && !is_chosen {
                actions.push(Command::Open(Location { track: Some(number), ..location.clone() }));
            }
        }
    });
}

fn progress_ui(ui: &mut Ui, take: &Take) {
    let loaded = take.tape.span().end.0 as f32 / whole_end(take).0.max(1) as f32;
    let text = match take.expected {
        Some(_) => format!("Loading, {:.0}%", 100.0 * loaded),
        None => "Loading…".to_owned(),
    };
    ui.add(ProgressBar::new(loaded).desired_width(130.0).desired_height(20.0).text(text));
}

fn mode_ui(ui: &mut Ui, chosen: &mut Mode) {
    Picker { name: "Mode", help: "How the picture is made (V)", width: 100.0 }.show(
        ui,
        chosen.to_string(),
        |ui| {
            for &mode in Mode::value_variants() {
                if entry(ui, mode == *chosen, &mode.to_string(), &purpose(&mode)).clicked() {
                    *chosen = mode;
                }
            }
        },
    );
}

fn length_of(take: &Take) -> String {
    minutes_and_seconds(take.tape.format().rate.seconds_from_frames(take.tape.span().length()).floor(), 0)
}

fn takes_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, shown: &Take, width: f32) {
    let snapshot = scene.snapshot;
    Picker { name: "Take", help: "The input, its earlier takes, and open files", width }.show(
        ui,
        scene.name_of(shown),
        |ui| {
            for take in snapshot.takes.iter().rev() {
                let is_live = snapshot.take.as_ref().is_some_and(|live| live.tape.id() == take.tape.id());
                let kind = match take.tracks.names.len() {
                    _ if is_live => "live".to_owned(),
                    2.. => format!("track {}", take.tracks.chosen + 1),
                    _ => if take.is_file { "file" } else { "earlier" }.to_owned(),
                };
                if entry(
                    ui,
                    take.tape.id() == shown.tape.id(),
                    scene.name_of(take),
                    &format!("{kind} · {}", length_of(take)),
                )
                .clicked()
                {
                    actions.push(if is_live { Action::GoLive } else { Action::ShowWhole(take.tape.id()) });
                }
            }
        },
    );
    if shown.is_file && ui.button("Close").on_hover_text("Close this file").clicked() {
        actions.push(Command::Close(shown.tape.id()));
    }
    ui.add_space(8.0);
}

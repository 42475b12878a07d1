//! What the stage shows while there is no audio.

use egui::{RichText, Ui};

use crate::audio::Status;
use crate::audio::host::Catalog;
use crate::engine::Command;
use crate::settings::{InputChoice, InputSettings};
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::ui::widgets::{main_button, sentence};

#[derive(Default)]
pub(super) struct Empty {
    /// The inputs that there were at the last try.
    tried_with: Option<Catalog>,
}

impl Empty {
    pub(super) fn ui(&mut self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
        let (snapshot, input) = (scene.snapshot, &scene.settings.input);
        ui.add_space(ui.available_height() * 0.28);
        let (title, detail) = match (&snapshot.status, &input.name) {
            (Some(Status::Failed(error)), Some(name)) => {
                (format!("{name} is not available"), error.to_string())
            }
            (Some(Status::Failed(error)), None) => {
                ("The input is not available".to_owned(), error.to_string())
            }
            (Some(Status::Waiting(reason)), _) => ("Waiting for the input".to_owned(), reason.clone()),
            (None, _) if snapshot.awaited.is_some() => {
                return drop(ui.vertical_centered(|ui| ui.weak("No audio has come yet.")));
            }
            (None, _) => return drop(ui.vertical_centered(|ui| idle_ui(ui, scene, actions))),
            _ => return drop(ui.vertical_centered(|ui| ui.weak("Opening the input…"))),
        };
        // Something was plugged in or out, and it may be the input.
        if snapshot.catalog != self.tried_with {
            self.tried_with.clone_from(&snapshot.catalog);
            actions.push(Command::Capture(input.clone()));
        }
        ui.vertical_centered(|ui| {
            ui.set_max_width((ui.available_width().min(560.0) - 24.0).max(0.0));
            ui.heading(title);
            ui.label(RichText::new(sentence(&detail)).weak());
            ui.label(RichText::new("Capture starts by itself when it appears.").weak());
            ui.add_space(8.0);
            for (action, choice) in
                [("Use the default input", InputChoice::Default), ("Play the demo", InputChoice::Demo)]
            {
                let other = InputSettings { choice, ..Default::default() };
                if *input != other && ui.button(action).clicked() {
                    actions.push(Action::SetInput(other));
                }
            }
        });
    }
}

/// Nothing is open. The last notice is likely to say why.
fn idle_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    ui.set_max_width((ui.available_width().min(560.0) - 24.0).max(0.0));
    ui.heading("Open a file, or pick an input.");
    if let Some(notice) = scene.snapshot.notices.last() {
        ui.colored_label(theme::WARNING, &notice.text);
    }
    ui.add_space(8.0);
    if ui.add(main_button("Open a file…")).on_hover_text("Ctrl + O").clicked() {
        actions.push(Action::open_audio());
    }
    if ui.button("Open a folder…").on_hover_text("Ctrl + Shift + O").clicked() {
        actions.push(Action::open_folder());
    }
    if ui.button("Listen to the input").on_hover_text("L").clicked() {
        actions.push(Action::GoLive);
    }
}

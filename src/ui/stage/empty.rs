//! What the stage shows while there is no audio.

use egui::{RichText, Ui};

use crate::audio::Status;
use crate::audio::host::Catalog;
use crate::engine::Command;
use crate::settings::{InputChoice, InputSettings};
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::widgets::sentence;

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
            (None, _) if snapshot.awaited.is_some() => return,
            (None, _) => return drop(ui.vertical_centered(|ui| ui.weak("Open a file, or pick an input."))),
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

//! The status bar's menu for a file's or a timeline's time: where it came from, and the user's corrections.

use egui::{Button, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::widgets::{Picker, quiet_menu, switch_ui, value_field};
use crate::clock::{Clock, Timing, Zone};
use crate::engine::Take;
use crate::invalid::Invalid;
use crate::units::Frame;

pub(super) fn ui(ui: &mut Ui, take: &Take, scene: &Scene<'_>, actions: &mut Actions) {
    let clock = take.tape.clock();
    let at = scene.playhead().unwrap_or(Frame(scene.viewing.edges()[0].max(0.0) as i64));
    let form = if theme::is_narrow(ui) { "%-d %b" } else { "%a %-d %b %Y" };
    let title = clock.as_ref().map_or("No clock".to_owned(), |clock| clock.at(at).strftime(form).to_string());
    quiet_menu(ui, &title, "Where the clock time comes from, and how to correct it", |ui| {
        ui.set_width(340.0);
        ui.spacing_mut().item_spacing.y = 4.0;
        let origin = match &clock {
            Some(clock) if clock.has_zone => format!("The time comes from {}.", clock.origin),
            Some(clock) => format!("The time comes from {}, which names no zone.", clock.origin),
            None => "This audio has no start time. Type one to see the time of day.".to_owned(),
        };
        ui.horizontal_wrapped(|ui| ui.label(origin));
        match timing_ui(ui, take, clock.as_deref()) {
            Ok(timing) => actions.set(&take.timing, timing, Action::SetTiming),
            Err(reason) => actions.push(Action::refuse(&reason)),
        }
    });
}

/// Returns the take's timing with what the user has changed.
fn timing_ui(ui: &mut Ui, take: &Take, clock: Option<&Clock>) -> Result<Timing, Invalid> {
    let mut timing = take.timing.clone();
    let field_ui = |ui: &mut Ui, name: &str, help: &str, shown: String| {
        let mut typed = None;
        ui.horizontal(|ui| {
            let label = ui.label(name).on_hover_text(help);
            ui.add_space(70.0 - label.rect.width());
            typed = value_field(
                ui,
                &Picker { name, help, width: ui.available_width() },
                &shown,
                theme::regular(12.5),
            );
        });
        typed.map(|text| text.trim().to_owned())
    };
    let start =
        clock.map(|clock| clock.stamp(Frame(0)).to_string().replacen('T', " ", 1)).unwrap_or_default();
    let start =
        field_ui(ui, "Starts at", "Type a time such as 2026-06-01 21:30. Later files move with it.", start);
    let zone = timing.zone.as_ref().map(Zone::to_string).unwrap_or_default();
    let zone = field_ui(
        ui,
        "Time zone",
        "Type Europe/Berlin, UTC, +02:00 or local. Times with no zone are taken to be in it, and others are converted to it.",
        zone,
    );
    if take.timeline.is_some() {
        switch_ui(
            ui,
            &mut timing.is_folded,
            "Fold unrecorded time",
            "Shrink the time between files to a sliver. The clock stays true.",
        );
    }
    let is_corrected = timing.start.is_some() || timing.zone.is_some();
    if ui
        .add_enabled(is_corrected, Button::new("Use the recorder's time"))
        .on_hover_text("Forget what was typed here")
        .clicked()
    {
        return Ok(Timing { is_folded: timing.is_folded, ..Timing::default() });
    }
    if let Some(text) = start {
        timing.start = (!text.is_empty()).then(|| text.parse()).transpose()?;
    }
    if let Some(text) = zone {
        (timing.zone, timing.converts) =
            ((!text.is_empty()).then(|| text.parse()).transpose()?, !text.is_empty());
    }
    Ok(timing)
}

//! The list of stored traces.

use std::sync::Arc;

use egui::{Button, Checkbox, Grid, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::{LONGEST_NAME, Stored};
use crate::analysis::trace::Trace;
use crate::export::trace;
use crate::ui::screen::Scene;
use crate::ui::theme;
use crate::ui::tool_bar::menu;

/// A button that stores `present`, and the menu of what has been stored.
pub(in crate::ui::dock) fn menu_ui(ui: &mut Ui, scene: &mut Scene<'_>, present: Option<&Arc<Trace>>) {
    scene.receive_trace();
    let store = ui.add_enabled(present.is_some(), Button::new("Store trace"));
    if store.on_hover_text("Keep the average on the plot, to compare before and after").clicked()
        && let Some(present) = present
    {
        scene.store_trace(None, Arc::clone(present));
    }
    menu(ui, "Traces", "Name, hide, subtract, save and load traces", |ui| list_ui(ui, scene));
}

fn list_ui(ui: &mut Ui, scene: &mut Scene<'_>) {
    ui.spacing_mut().button_padding = vec2(9.0, 3.0);
    ui.spacing_mut().interact_size = vec2(18.0, 24.0);
    let (traces, mut to_save) = (&mut scene.tools.traces, None);
    if traces.stored.is_empty() {
        ui.label(RichText::new("There are no traces yet. Store one, or load a file.").weak());
    } else {
        let mut shows_present = !traces.hides_present;
        ui.checkbox(&mut shows_present, "Present measurement")
            .on_hover_text("Hide it to compare traces alone");
        let rows = |ui: &mut Ui| {
            traces.stored.retain_mut(|stored| {
                name_ui(ui, stored);
                let (name, is_reference) = (&stored.name, traces.reference == Some(stored.serial));
                let mut button = |text: &str, is_on: bool, help: &str| {
                    let button = ui.add(Button::new(text).selected(is_on).fill(match is_on {
                        true => theme::tint(theme::ACCENT),
                        false => theme::CONTROL,
                    }));
                    let verb = text.trim_end_matches('…');
                    button.accessible_name(format!("{verb} {name}")).on_hover_text(help).clicked()
                };
                if button("Subtract", is_reference, "Show every other line minus this one") {
                    traces.reference = (!is_reference).then_some(stored.serial);
                }
                if button("Save…", false, "Save this trace as a file") {
                    to_save = Some((name.clone(), Arc::clone(&stored.trace)));
                }
                let is_kept = !button("Delete", false, "Remove this trace from the list");
                ui.end_row();
                is_kept
            });
        };
        ScrollArea::vertical()
            .max_height(240.0)
            .show(ui, |ui| Grid::new("traces").spacing([6.0, 4.0]).show(ui, rows));
        traces.hides_present = !shows_present && !traces.stored.is_empty();
    }
    ui.separator();
    if ui.button("Load…").on_hover_text("Load a saved trace, or a spectrum's CSV file").clicked() {
        scene.load_trace();
    }
    if let Some((name, saved)) = to_save {
        scene.save_bytes("json", move |path| trace::bytes(&name, &saved, path));
    }
}

fn name_ui(ui: &mut Ui, stored: &mut Stored) {
    ui.add(Checkbox::without_text(&mut stored.is_shown))
        .accessible_name(format!("Show {}", stored.name))
        .on_hover_text("Show this trace");
    let field = TextEdit::singleline(&mut stored.name).id_salt(stored.serial).char_limit(LONGEST_NAME);
    ui.add_sized([150.0, 24.0], field.text_color(stored.colour).margin(vec2(8.0, 4.0)))
        .accessible_name("Trace name")
        .on_hover_text("Type another name");
    ui.label(RichText::new(stored.trace.unit_label()).font(theme::small()).weak());
}

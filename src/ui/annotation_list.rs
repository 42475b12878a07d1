//! The Annotations menu: the take's annotations in order of time, with undo and redo.

use egui::{Button, Label, RichText, ScrollArea, TextWrapMode, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::widgets::entry;
use crate::plot::ticks::minutes_and_seconds;
use crate::workspace::Annotation;

const ROW_HEIGHT: f32 = 24.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let Some(work) = scene.work() else { return };
    ui.set_width(320.0);
    ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
    let [left, right] = scene.timeline.edges();
    let all = work.in_order();
    if all.is_empty() {
        ui.add(
            Label::new(
                RichText::new("Press M for a marker at the pointer, or select a box and press Enter.").weak(),
            )
            .wrap(),
        );
    }
    let height = (all.len() as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y))
        .min(0.45 * ui.ctx().content_rect().height());
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show_rows(
        ui,
        ROW_HEIGHT,
        all.len(),
        |ui, rows| {
            for &(id, Annotation { region, label, .. }) in &all[rows] {
                let time = minutes_and_seconds(region.span.start.0 as f64 / work.rate.hz(), 2);
                let name = if label.is_empty() { "No label" } else { label };
                let row = entry(ui, scene.tools.picked == Some(id), name, &time)
                    .accessible_name(format!("Go to {name}"));
                if row.clicked() {
                    let middle = region.span.start.0.midpoint(region.span.end.0) as f64;
                    let half = (right - left).max(1.2 * region.span.length().0 as f64) / 2.0;
                    actions
                        .extend([Action::ShowFrames([middle - half, middle + half]), Action::Pick(Some(id))]);
                }
            }
        },
    );
    ui.separator();
    if ui.button("Add a marker in the middle of the view").clicked() {
        actions.extend(scene.add_marker(left.midpoint(right), scene.analysis().channel));
    }
    for (name, keys, is_possible, action) in [
        ("Undo", "Ctrl + Z", scene.workspace.can_undo(Some(work.id)), Action::Undo),
        ("Redo", "Ctrl + Shift + Z", scene.workspace.can_redo(Some(work.id)), Action::Redo),
    ] {
        if ui.add_enabled(is_possible, Button::new(name).shortcut_text(keys)).accessible_name(name).clicked()
        {
            actions.push(action);
        }
    }
}

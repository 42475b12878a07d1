//! The lines across every lane: markers and the playhead.

use egui::accesskit::Role;
use egui::{Align2, Popup, PopupCloseBehavior, Rect, Sense, Stroke, TextEdit, Ui, WidgetInfo, pos2};

use super::axes;
use super::view::View;
use crate::ui::screen::Scene;
use crate::ui::theme;
use crate::ui::tools::Marker;

pub(super) fn ui(ui: &Ui, plot: Rect, view: &View, scene: &mut Scene<'_>) {
    let painter = ui.painter().with_clip_rect(plot);
    scene.tools.markers.retain_mut(|marker| {
        let x = view.x_from_frame(marker.frame.0 as f64);
        if marker.tape != view.key.tape || !plot.x_range().contains(x) {
            return true;
        }
        painter.vline(x, plot.y_range(), Stroke::new(1.0, theme::WARNING));
        let side = if x < plot.right() - 120.0 { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
        let flag = axes::badge(&painter, pos2(x, plot.top() + 4.0), side, &marker.name, theme::WARNING);
        let response = ui.interact(flag, ui.scope_id().with(("marker", marker.serial)), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &marker.name));
        let response = response.on_hover_text("Click to rename or delete");
        let editor = Popup::from_toggle_button_response(&response)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        editor.show(|ui| ui.horizontal(|ui| row_ui(ui, marker)).inner).is_none_or(|shown| shown.inner)
    });
    if let Some((_, player)) =
        scene.snapshot.outputs.player.as_ref().filter(|(tape, _)| *tape == view.key.tape)
    {
        painter.vline(
            view.x_from_frame(player.position().0 as f64),
            plot.y_range(),
            Stroke::new(2.0, theme::GOOD),
        );
        ui.request_repaint();
    }
}

/// A marker's name and a button to delete it. Returns whether it is kept.
pub(in crate::ui) fn row_ui(ui: &mut Ui, marker: &mut Marker) -> bool {
    ui.add(TextEdit::singleline(&mut marker.name).char_limit(60).desired_width(160.0))
        .accessible_name("Marker name");
    !ui.button("Delete").clicked()
}

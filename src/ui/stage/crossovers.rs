//! The dashed lines between the bands, which can be dragged.

use egui::accesskit::Role;
use egui::{Align2, CursorIcon, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::view::View;
use crate::settings::Crossovers;
use crate::ui::paint::badge;
use crate::ui::theme;
use crate::units::Hz;

const NAMES: [&str; 2] = ["Low crossover", "High crossover"];

pub(super) fn ui(ui: &Ui, view: &View, crossovers: &mut Crossovers) {
    for (index, name) in NAMES.into_iter().enumerate() {
        let mut pair = crossovers.get();
        if !(view.axis.low..=view.axis.high).contains(&pair[index]) {
            continue;
        }
        let y = ui.painter().round_to_pixel_center(view.y_from_hz(pair[index]));
        // Only the grip can be dragged, so that the cursor can read the levels on the line.
        let grip = Rect::from_min_size(pos2(view.rect.left(), y - 9.0), vec2(34.0, 18.0));
        let response = ui.interact(grip, ui.scope_id().with((name, view.key.channel)), Sense::drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let y = view.rect.y_range().shrink(1.0).clamp(pointer.y);
            pair[index] = nearest_round(view.hz_from_y(y), view.hz_from_y(y - 1.0));
            *crossovers = pair.try_into().unwrap_or(*crossovers);
        }

        let is_active = response.hovered() || response.dragged();
        let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(if is_active { 0.9 } else { 0.3 }));
        ui.painter().extend(Shape::dashed_line(
            &[pos2(grip.left() + 26.0, y), pos2(view.rect.right(), y)],
            stroke,
            4.0,
            5.0,
        ));
        let knob = Rect::from_min_size(pos2(grip.left() + 4.0, y - 5.0), vec2(20.0, 10.0));
        ui.painter().rect_filled(knob.expand(1.5), 6.0, theme::GROUND.gamma_multiply(0.8));
        let halves = knob.split_top_bottom_at_fraction(0.5);
        ui.painter().rect_filled(
            halves.0,
            egui::CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 },
            theme::BANDS[index + 1],
        );
        ui.painter().rect_filled(
            halves.1,
            egui::CornerRadius { nw: 0, ne: 0, sw: 5, se: 5 },
            theme::BANDS[index],
        );
        if is_active {
            let text = format!("{name}: {}", crossovers.get()[index]);
            badge(ui.painter(), pos2(grip.right(), y), Align2::LEFT_CENTER, &text, theme::TEXT);
        }
        response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
    }
}

/// `hz` with no more digits than a step to `neighbour` deserves.
fn nearest_round(hz: Hz, neighbour: Hz) -> Hz {
    let step = 10_f64.powf((neighbour.0 - hz.0).log10().floor());
    Hz((hz.0 / step).round() * step)
}

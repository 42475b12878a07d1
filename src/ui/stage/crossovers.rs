//! The dashed lines between the bands. They show while the meters are pointed at, and can be dragged.

use egui::accesskit::Role;
use egui::{Align2, CursorIcon, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::layout::StageLayout;
use super::view::View;
use crate::settings::Crossovers;
use crate::ui::action::{Action, Actions};
use crate::ui::paint::badge;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::Hz;

const NAMES: [&str; 2] = ["Low crossover", "High crossover"];

/// The seconds for which the lines stay, so that the pointer can get from the meters to a grip.
const LINGER: f64 = 2.0;

#[derive(Default)]
pub(super) struct Lines {
    shown_until: f64,
}

impl Lines {
    pub(super) fn show(&mut self, ui: &Ui) {
        self.shown_until = ui.input(|input| input.time) + LINGER;
    }

    pub(super) fn ui(&mut self, ui: &Ui, layout: &StageLayout<'_>, scene: &Scene<'_>, actions: &mut Actions) {
        let left = self.shown_until - ui.input(|input| input.time);
        if left <= 0.0 {
            return;
        }
        ui.request_repaint_after_secs(left as f32);
        let mut analysis = scene.settings.analysis;
        for view in layout.lanes().filter(|view| view.is_active) {
            if lane_ui(ui, view, &mut analysis.crossovers) {
                self.show(ui);
            }
        }
        actions.set(&scene.settings.analysis, analysis, Action::SetAnalysis);
    }
}

/// Returns whether a grip is in use.
fn lane_ui(ui: &Ui, view: &View<'_>, crossovers: &mut Crossovers) -> bool {
    let mut is_in_use = false;
    for (index, name) in NAMES.into_iter().enumerate() {
        let mut pair = crossovers.get();
        if !(view.axis.low..=view.axis.high).contains(&pair[index]) {
            continue;
        }
        let y = ui.painter().round_to_pixel_center(view.y_from_hz(pair[index]));
        // Only the grip can be dragged, so that the cursor can read the levels on the line.
        let grip = Rect::from_min_size(pos2(view.rect.right() - 34.0, y - 9.0), vec2(34.0, 18.0));
        let response = ui.interact(grip, ui.scope_id().with((name, view.key.channel)), Sense::drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let y = pointer.y.min(view.rect.bottom() - 1.0).max(view.rect.top() + 1.0);
            pair[index] = nearest_round(view.hz_from_y(y), view.hz_from_y(y - 1.0));
            *crossovers = pair.try_into().unwrap_or(*crossovers);
        }

        let is_active = response.hovered() || response.dragged();
        let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(if is_active { 0.9 } else { 0.6 }));
        ui.painter().extend(Shape::dashed_line(
            &[pos2(view.rect.left(), y), pos2(grip.left() + 8.0, y)],
            stroke,
            4.0,
            5.0,
        ));
        let knob = Rect::from_min_size(pos2(grip.left() + 10.0, y - 5.0), vec2(20.0, 10.0));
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
            badge(ui.painter(), pos2(grip.left(), y), Align2::RIGHT_CENTER, &text, theme::TEXT);
        }
        response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
        is_in_use |= is_active;
    }
    is_in_use
}

/// `hz` with no more digits than a step to `neighbour` deserves.
fn nearest_round(hz: Hz, neighbour: Hz) -> Hz {
    let step = 10_f64.powf((neighbour.0 - hz.0).log10().floor());
    Hz((hz.0 / step).round() * step)
}

//! Each frame as a dot: mono sound lies upright, and opposed channels lie flat.

use egui::{Align2, Mesh, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};

use crate::measure::stereo::Stereo;
use crate::ui::theme;

/// How fast a live figure grows back after a loud sound, as a factor in a second.
const RECOVERY: f32 = 2.0;

#[derive(Default)]
pub(super) struct Goniometer {
    /// The distance from the centre that reaches the circle.
    reach: f32,
}

impl Goniometer {
    pub(super) fn ui(&mut self, ui: &Ui, area: Rect, stereo: &Stereo, is_live: bool) {
        let (painter, centre, radius) = (ui.painter(), area.center(), (area.width() / 2.0 - 2.0).max(1.0));
        painter.circle(centre, radius, theme::PANEL, Stroke::new(1.0, theme::LINE));
        for direction in
            [vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, -1.0)].map(Vec2::normalized)
        {
            painter.line_segment(
                [centre - radius * direction, centre + radius * direction],
                Stroke::new(1.0, theme::LINE),
            );
        }
        painter.text(area.left_top(), Align2::LEFT_TOP, "L", theme::bold(11.5), theme::DIM);
        painter.text(area.right_top(), Align2::RIGHT_TOP, "R", theme::bold(11.5), theme::DIM);

        let points = || stereo.points.iter().map(|&[left, right]| vec2(right - left, -(left + right)));
        let held = if is_live { self.reach / RECOVERY.powf(ui.input(|input| input.stable_dt)) } else { 0.0 };
        self.reach = points().map(Vec2::length).fold(held, f32::max).clamp(1e-9, 1e9);
        let colour = theme::ACCENT.gamma_multiply(if is_live { 0.55 } else { 0.3 });
        let mut mesh = Mesh::default();
        for point in points() {
            mesh.add_colored_rect(
                Rect::from_center_size(centre + point * (0.96 * radius / self.reach), Vec2::splat(1.5)),
                colour,
            );
        }
        painter.add(mesh);

        let response = ui.interact(area, ui.scope_id().with("goniometer"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Goniometer"));
        response.on_hover_text("Mono sound is an upright line, wide sound is round, and a flat line cancels in mono. It is scaled to fit.");
    }
}

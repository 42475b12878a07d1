//! Piano keys along the frequency axis.

use egui::{Align2, Color32, Painter, Rect, Stroke, pos2};

use super::view::View;
use crate::dsp::Note;
use crate::ui::theme;
use crate::units::Hz;

pub(super) const WIDTH: f32 = 32.0;
const WHITE: Color32 = Color32::from_gray(205);

/// The keys from C0 to B10, in the strip to the left of `view`.
pub(super) fn ui(painter: &Painter, view: &View<'_>, a4: Hz) {
    let strip = Rect::from_x_y_ranges(view.rect.left() - WIDTH..=view.rect.left() - 2.0, view.rect.y_range());
    let painter = painter.with_clip_rect(strip);
    let y =
        |number, cents| view.rect.y_range().expand(1e4).clamp(view.y_from_hz(Note { number, cents }.hz(a4)));
    painter.rect_filled(Rect::from_x_y_ranges(strip.x_range(), y(143, 50.0)..=y(12, -50.0)), 0.0, WHITE);
    let mut last_label = f32::INFINITY;
    for number in 12..144 {
        let (top, bottom, name) =
            (y(number, 50.0), y(number, -50.0), Note { number, cents: 0.0 }.to_string());
        if name.contains('#') {
            painter.rect_filled(
                Rect::from_x_y_ranges(strip.left()..=strip.left() + 12.0, top..=bottom),
                0.0,
                theme::GROUND,
            );
            continue;
        }
        if name.starts_with(['C', 'F']) {
            painter.hline(strip.x_range(), bottom, Stroke::new(1.0, theme::DIM));
        }
        if (name.starts_with('C') || bottom - top > 11.0) && last_label - bottom > 11.0 {
            painter.text(
                pos2(strip.right() - 1.0, y(number, 0.0)),
                Align2::RIGHT_CENTER,
                name,
                theme::bold(9.0),
                theme::GROUND,
            );
            last_label = bottom;
        }
    }
}

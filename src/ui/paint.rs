//! The small marks that every plot shares.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rect, Stroke, StrokeKind, pos2, vec2};

use crate::plot::ticks;
use crate::ui::theme;

pub(super) const TICK: f32 = 4.0;

pub(super) const TICK_STROKE: Stroke = Stroke { width: 1.0, color: theme::DIM };

pub(super) fn outline(painter: &Painter, rect: Rect) {
    painter.rect_stroke(rect, 0.0, Stroke::new(1.0, theme::LINE), StrokeKind::Outside);
}

/// Text on a dark plate, which can be read over any picture.
pub(super) fn badge(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) -> Rect {
    let (text, padding) =
        (painter.layout_no_wrap(text.to_owned(), theme::regular(12.0), colour), vec2(8.0, 4.0));
    let plate = anchor.anchor_size(at, text.size() + 2.0 * padding);
    painter.rect_filled(plate, theme::RADIUS, theme::BAR.gamma_multiply(0.92));
    painter.galley(plate.min + padding, text, colour);
    plate
}

/// Triangles between two edges, given as a pair of points for each step.
pub(super) fn ribbon(steps: impl Iterator<Item = ([Pos2; 2], Color32)>) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.reserve_vertices(2 * steps.size_hint().0);
    mesh.reserve_triangles(2 * steps.size_hint().0);
    for (points, colour) in steps {
        let next = mesh.vertices.len() as u32;
        points.into_iter().for_each(|point| mesh.colored_vertex(point, colour));
        if next > 0 {
            mesh.indices.extend([next - 2, next - 1, next, next, next - 1, next + 1]);
        }
    }
    mesh
}

/// Ticks under `rect`. Their labels stay within its right edge, and one that would touch the next is left out.
pub(super) fn labels_below(painter: &Painter, rect: Rect, ticks: &[ticks::Tick]) {
    let mut limit = f32::INFINITY;
    for tick in ticks.iter().rev() {
        let x = painter.round_to_pixel_center(rect.left() + rect.width() * tick.position as f32);
        painter.vline(x, rect.bottom()..=rect.bottom() + TICK, TICK_STROKE);
        let text = painter.layout_no_wrap(tick.label.clone(), theme::small(), theme::DIM);
        let left = (x - text.size().x / 2.0).min(rect.right() + 3.0 - text.size().x);
        if left + text.size().x + 4.0 < limit {
            painter.galley(pos2(left, rect.bottom() + TICK + 2.0), text, theme::DIM);
            limit = left;
        }
    }
}

/// One line of text, cut short with an ellipsis at `width`.
pub(super) fn elided(
    painter: &Painter,
    text: &str,
    font: FontId,
    colour: Color32,
    width: f32,
) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    painter.layout_job(job)
}

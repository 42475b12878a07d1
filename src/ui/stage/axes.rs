//! Axes, the colour bar, and the small marks that plots share.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Stroke, StrokeKind, pos2, vec2};

use super::view::View;
use crate::dsp::FrequencyAxis;
use crate::plot::palette_colour;
use crate::plot::ticks::{self, typeset};
use crate::settings::DisplaySettings;
use crate::settings::calibration::Calibration;
use crate::ui::theme;

const TICK: f32 = 4.0;
const TICK_STROKE: Stroke = Stroke { width: 1.0, color: theme::DIM };

pub(in crate::ui) fn outline(painter: &Painter, rect: Rect) {
    painter.rect_stroke(rect, 0.0, Stroke::new(1.0, theme::LINE), StrokeKind::Outside);
}

/// Text on a dark plate, which can be read over any picture.
pub(in crate::ui) fn badge(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) -> Rect {
    let (text, padding) =
        (painter.layout_no_wrap(text.to_owned(), theme::regular(12.0), colour), vec2(8.0, 4.0));
    let plate = anchor.anchor_size(at, text.size() + 2.0 * padding);
    painter.rect_filled(plate, theme::RADIUS, theme::BAR.gamma_multiply(0.92));
    painter.galley(plate.min + padding, text, colour);
    plate
}

/// Triangles between two edges, given as a pair of points for each step.
pub(in crate::ui) fn ribbon(steps: impl Iterator<Item = ([Pos2; 2], Color32)>) -> Mesh {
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

/// The room that a narrow axis's long labels need, beyond what the usual ones have.
pub(super) fn extra_label_width(axis: FrequencyAxis) -> f32 {
    let longest = ticks::frequencies(axis, 1.0 / 48.0).iter().map(|tick| tick.label.len()).max();
    longest.unwrap_or(0).saturating_sub(6) as f32 * 7.0
}

/// Labels the frequencies, `inset` to the left of the view.
pub(super) fn frequency_ui(painter: &Painter, view: &View, inset: f32) {
    let rect = view.rect.with_min_x(view.rect.left() - inset);
    let gap = (rect.height() / 12.0).clamp(20.0, 46.0) / rect.height();
    for tick in (gap < 0.9).then(|| ticks::frequencies(view.axis, gap.into())).into_iter().flatten() {
        let y = painter.round_to_pixel_center(rect.bottom() - rect.height() * tick.position as f32);
        painter.hline(rect.left() - TICK..=rect.left(), y, TICK_STROKE);
        // The lowest label stays clear of the time axis.
        let at = pos2(rect.left() - TICK - 4.0, y.clamp(rect.top() + 2.0, rect.bottom() - 3.0));
        painter.text(at, Align2::RIGHT_CENTER, tick.label, theme::small(), theme::DIM);
    }
}

pub(super) fn frequency_unit_ui(painter: &Painter, corner: Pos2) {
    painter.text(corner - vec2(TICK + 4.0, 9.0), Align2::RIGHT_BOTTOM, "Hz", theme::bold(11.5), theme::DIM);
}

pub(super) fn lane_name_ui(painter: &Painter, view: &View) {
    let at = view.rect.right_top() + vec2(-4.0, 4.0);
    badge(&painter.with_clip_rect(view.rect), at, Align2::RIGHT_TOP, &view.key.channel.label(), theme::TEXT);
}

pub(super) fn time_ui(painter: &Painter, view: &View) {
    let [from, to] = [0.0, 1.0].map(|side| view.seconds_from_frame(view.time.frame_from_position(side)));
    let label = |seconds, decimals| view.time_label(seconds, decimals);
    for tick in ticks::times(from, to, f64::from(110.0 / view.rect.width()).min(0.3), label) {
        label_below(painter, view.rect, tick);
    }
}

/// A tick under `rect`, with its label kept from running past the right edge.
pub(in crate::ui) fn label_below(painter: &Painter, rect: Rect, tick: ticks::Tick) {
    let x = painter.round_to_pixel_center(rect.left() + rect.width() * tick.position as f32);
    painter.vline(x, rect.bottom()..=rect.bottom() + TICK, TICK_STROKE);
    let text = painter.layout_no_wrap(tick.label, theme::small(), theme::DIM);
    let left = (x - text.size().x / 2.0).min(rect.right() + 3.0 - text.size().x);
    painter.galley(pos2(left, rect.bottom() + TICK + 3.0), text, theme::DIM);
}

pub(super) fn colour_bar_ui(painter: &Painter, area: Rect, display: &DisplaySettings, scale: &Calibration) {
    let unit = scale.unit();
    let bar = Rect::from_center_size(area.center(), vec2(area.width(), 8.0));
    painter.add(ribbon((0..=64).map(|step| {
        let position = step as f32 / 64.0;
        let [red, green, blue, _] = palette_colour(display.palette, position.into());
        ([0.0, 1.0].map(|y| bar.lerp_inside([position, y])), Color32::from_rgb(red, green, blue))
    })));
    outline(painter, bar);
    painter.text(
        bar.center_top() - vec2(0.0, 4.0),
        Align2::CENTER_BOTTOM,
        if display.tilt.is_flat() { unit.to_owned() } else { typeset(format!("{unit} {}", display.tilt)) },
        theme::small(),
        theme::DIM,
    );
    let [low, high] = display.range.raised(scale.offset()).get();
    let middle = (bar.width() > 110.0).then_some((Align2::CENTER_TOP, (low + high) / 2.0));
    for (anchor, db) in [(Align2::LEFT_TOP, low), (Align2::RIGHT_TOP, high)].into_iter().chain(middle) {
        let at = bar.lerp_inside([anchor.x().to_factor(), 1.0]) + vec2(0.0, 4.0);
        painter.text(at, anchor, typeset(db.round() + 0.0), theme::small(), theme::DIM);
    }
}

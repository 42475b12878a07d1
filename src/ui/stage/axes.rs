//! Axes, the colour bar, and the small marks that plots share.

use egui::{Align2, Color32, Painter, Pos2, Rect, pos2, vec2};

use super::view::View;
use crate::calibration::Calibration;
use crate::dsp::FrequencyAxis;
use crate::plot::palette_colour;
use crate::plot::ticks::{
    typeset, {self},
};
use crate::settings::DisplaySettings;
use crate::ui::paint::{TICK, TICK_STROKE, badge, label_below, outline, ribbon};
use crate::ui::theme;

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

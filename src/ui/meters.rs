//! The low, mid and high meters, with the peak and the clip count.

use egui::accesskit::Role;
use egui::{
    Align2, Button, Color32, CursorIcon, Painter, Rangef, Rect, RichText, Sense, Stroke, TextWrapMode, Ui,
    WidgetInfo, pos2,
};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use crate::calibration::Calibration;
use crate::engine::Command;
use crate::measure::bands::meters::BandReading;
use crate::plot::ticks::{short_hz, typeset};
use crate::units::{Db, Hz};

/// The level at the foot of a bar.
const FLOOR: f64 = -90.0;
/// The marks of the scale, those that matter most first.
const MARKS: [f64; 11] = [0.0, -90.0, -20.0, -40.0, -60.0, -12.0, -30.0, -50.0, -70.0, -80.0, -6.0];
const SCALE_WIDTH: f32 = 30.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let snapshot = scene.snapshot;
    let probed =
        snapshot.cursor.as_ref().filter(|_| scene.follows_cursor()).map(|reading| reading.probe.key.channel);
    let calibration = scene.calibration_of(probed.unwrap_or(scene.analysis().channel));
    let unit = calibration.unit();
    heading_ui(ui, scene, actions, unit);
    let (area, foot) = ui.available_rect_before_wrap().split_top_bottom_at_y(ui.max_rect().bottom() - 42.0);
    let bars = Rangef::new(area.top() + 28.0, area.bottom() - 42.0);
    scale_ui(ui.painter(), area.left() + SCALE_WIDTH, bars, &calibration);

    let [low, high] = scene.settings.analysis.crossovers.get().map(|hz| short_hz(three_digits(hz)));
    let names = [("Low", format!("<{low}")), ("Mid", format!("{low}–{high}")), ("High", format!(">{high}"))];
    let at_cursor = snapshot.cursor.as_ref().map(|reading| reading.bands).unwrap_or_default();
    let readings = if scene.follows_cursor() { at_cursor } else { snapshot.live.bands };
    let pitch = (area.width() - SCALE_WIDTH + 4.0) / 3.0;
    for (band, (name, range)) in names.iter().enumerate() {
        let left = area.left() + SCALE_WIDTH + band as f32 * pitch;
        let column = Rect::from_x_y_ranges(left..=left + pitch, bars);
        let painter = ui.painter();
        bar_ui(painter, column.shrink2([pitch * 0.17, 0.0].into()), readings[band], theme::BANDS[band]);
        let digits =
            readings[band].map_or("–".to_owned(), |reading| digits(calibration.shown(reading.digits)));
        let x = column.center().x;
        painter.text(
            pos2(x, bars.min - 7.0),
            Align2::CENTER_BOTTOM,
            &digits,
            theme::bold((pitch * 0.295).min(13.0)),
            theme::TEXT,
        );
        painter.text(pos2(x, bars.max + 7.0), Align2::CENTER_TOP, name, theme::regular(13.0), theme::TEXT);
        painter.text(
            pos2(x, bars.max + 25.0),
            Align2::CENTER_TOP,
            range,
            theme::regular((pitch * 0.24).min(10.0)),
            theme::DIM,
        );
        let response = ui.interact(column, ui.scope_id().with(name), Sense::hover());
        response
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name} band: {digits} {unit}")));
        response.on_hover_text(format!(
            "RMS level of {range} Hz. A full-scale sine reads {:.0}. The line holds the recent peak.",
            calibration.offset()
        ));
    }
    if scene.shows_input() {
        peak_ui(
            ui,
            foot,
            if calibration.spl_offset.is_some() { "Peak, dBFS" } else { "Peak" },
            scene,
            actions,
        );
    }
}

/// The unit, which leads to its calibration.
fn heading_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, unit: &str) {
    let text = format!("{}, {unit}", if scene.follows_cursor() { "At the cursor" } else { "Band levels" });
    ui.spacing_mut().interact_size.y = 0.0;
    let button = ui.add(Button::new(RichText::new(text).weak()).frame(false).wrap_mode(TextWrapMode::Extend));
    let help = "Click to calibrate this input, for levels in dB SPL";
    if button.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(help).clicked() {
        actions.push(Action::ShowCalibration);
    }
}

fn three_digits(hz: Hz) -> Hz {
    let step = 10_f64.powf(hz.0.log10().floor() - if hz.0 < 1000.0 { 2.0 } else { 1.0 });
    Hz((hz.0 / step).round() * step)
}

/// A level in no more than five characters.
fn digits(level: Db) -> String {
    typeset(if level.0 <= -99.95 { format!("{level:.0}") } else { format!("{level:.1}") })
}

fn y_from_db(bars: Rangef, db: f64) -> f32 {
    bars.min + bars.span() * (db / FLOOR).clamp(0.0, 1.0) as f32
}

/// The round levels in dB SPL along a bar, those that matter most first.
fn spl_marks(offset: f64) -> Vec<f64> {
    let tens = ((offset + FLOOR) / 10.0).ceil() as i32..=(offset / 10.0).floor() as i32;
    let (even, odd): (Vec<_>, Vec<_>) = tens.partition(|ten| ten % 2 == 0);
    even.into_iter().chain(odd).map(|ten| f64::from(10 * ten)).collect()
}

fn scale_ui(painter: &Painter, right: f32, bars: Rangef, calibration: &Calibration) {
    let mut taken: Vec<f32> = Vec::new();
    for db in calibration.spl_offset.map_or(MARKS.to_vec(), spl_marks) {
        let y = y_from_db(bars, db - calibration.offset());
        if taken.iter().all(|other| (other - y).abs() > 18.0) {
            taken.push(y);
            painter.hline(right - 3.0..=right + 1.0, y, Stroke::new(1.0, theme::DIM));
            painter.text(pos2(right - 7.0, y), Align2::RIGHT_CENTER, typeset(db), theme::small(), theme::DIM);
        }
    }
}

fn bar_ui(painter: &Painter, well: Rect, reading: Option<BandReading>, colour: Color32) {
    painter.rect_filled(well, 2.0, theme::GROUND);
    let Some(reading) = reading else { return };
    painter.rect_filled(well.with_min_y(y_from_db(well.y_range(), reading.bar.0)), 2.0, colour);
    if reading.held.0 > FLOOR {
        let colour = if reading.held.0 > 0.0 { theme::BAD } else { colour };
        painter.hline(well.x_range(), y_from_db(well.y_range(), reading.held.0), Stroke::new(2.0, colour));
    }
}

fn peak_ui(ui: &Ui, area: Rect, name: &str, scene: &Scene<'_>, actions: &mut Actions) {
    let health = &scene.snapshot.live.health;
    let response = ui.interact(area, ui.scope_id().with("peak"), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Reset peak and clip count"));
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(area.expand2([6.0, 0.0].into()), theme::RADIUS, theme::CONTROL);
    }
    let colour = if health.clipped > 0 { theme::BAD } else { theme::TEXT };
    for (row, name, value) in
        [(0.26, name, typeset(health.peak)), (0.74, "Clipped", health.clipped.to_string())]
    {
        let y = area.top() + area.height() * row;
        ui.painter().text(pos2(area.left(), y), Align2::LEFT_CENTER, name, theme::regular(13.0), theme::DIM);
        ui.painter().text(pos2(area.right(), y), Align2::RIGHT_CENTER, value, theme::regular(13.0), colour);
    }
    let help =
        "The greatest sample in dBFS and the number of clipped samples, over every channel. Click to reset.";
    if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(help).clicked() {
        actions.push(Command::ResetPeak);
    }
}

//! The low, mid and high meters, with the peak and the clip count.

use egui::{
    Align2, Button, CursorIcon, Painter, Rangef, Rect, RichText, Role, Sense, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};

use crate::calibration::Calibration;
use crate::engine::Command;
use crate::measure::bands::meters::BandReading;
use crate::plot::ticks::{short_hz, typeset};
use crate::ui::action::{Action, Actions};
use crate::ui::readings::Metered;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Db, Hz};

/// With less height than this the bars lie down, and then take the second.
pub(super) const LEAST_UPRIGHT: f32 = 260.0;
pub(super) const LYING_HEIGHT: f32 = 116.0;
/// The level at the foot of a bar.
const FLOOR: f64 = -90.0;
/// The marks of the scale, those that matter most first.
const MARKS: [f64; 10] = [0.0, -90.0, -20.0, -40.0, -60.0, -10.0, -30.0, -50.0, -70.0, -80.0];
const SCALE_WIDTH: f32 = 32.0;
/// A column that is narrower than this has no scale, and whole decibels.
const FOLDED: f32 = 140.0;
const ROW_HEIGHT: f32 = 18.0;

/// Returns whether a bar is pointed at.
pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) -> bool {
    let metered = scene.metered();
    let probed =
        scene.snapshot.cursor.as_ref().filter(|_| matches!(metered, Metered::Cursor | Metered::Playhead));
    let calibration =
        scene.calibration_of(probed.map_or(scene.measured().channel, |reading| reading.probe.key.channel));
    let (unit, whole) = (calibration.unit(), ui.max_rect());
    let (is_folded, is_lying) = (whole.width() < FOLDED, whole.height() < LEAST_UPRIGHT);
    heading_ui(ui, metered, unit, is_folded, actions);

    let (area, foot) =
        whole.with_min_y(whole.top() + 20.0).split_top_bottom_at_y(whole.bottom() - 2.0 * ROW_HEIGHT - 2.0);
    let scale_width = if is_folded { 0.0 } else { SCALE_WIDTH };
    let bars = Rangef::new(area.top() + 22.0, area.bottom() - if is_folded { 26.0 } else { 40.0 });
    if !is_folded && !is_lying {
        scale_ui(ui.painter(), area.left() + SCALE_WIDTH, bars, &calibration);
    }
    let [low, high] = scene.settings.analysis.crossovers.get().map(|hz| short_hz(three_digits(hz)));
    let names = [("Low", format!("<{low}")), ("Mid", format!("{low}–{high}")), ("High", format!(">{high}"))];
    let (painter, pitch) = (ui.painter(), (area.width() - scale_width) / 3.0);
    let mut is_pointed_at = false;
    for (band, ((name, range), reading)) in names.iter().zip(scene.band_readings()).enumerate() {
        let level = reading.map(|reading| calibration.shown(reading.digits));
        let digits = |decimals| level.map_or("–".to_owned(), |level| digits(level, decimals));
        let place = if is_lying {
            let row = Rect::from_min_size(
                area.min + vec2(0.0, band as f32 * ROW_HEIGHT),
                vec2(area.width(), ROW_HEIGHT),
            );
            let well =
                row.shrink2(vec2(0.0, 4.0)).with_min_x(row.left() + 36.0).with_max_x(row.right() - 44.0);
            painter.text(row.left_center(), Align2::LEFT_CENTER, name, theme::regular(12.0), theme::DIM);
            painter.text(row.right_center(), Align2::RIGHT_CENTER, digits(1), theme::bold(12.0), theme::TEXT);
            bar_ui(painter, well, reading, band, |from, to| {
                Rect::from_min_max(well.lerp_inside([from, 0.0]), well.lerp_inside([to, 1.0]))
            });
            row
        } else {
            let left = area.left() + scale_width + band as f32 * pitch;
            let column = Rect::from_x_y_ranges(left..=left + pitch, bars);
            let (well, x) = (column.shrink2(vec2(pitch * 0.1, 0.0)), column.center().x);
            let size = if is_folded { 11.0 } else { 13.0 };
            painter.text(
                pos2(x, bars.min - 5.0),
                Align2::CENTER_BOTTOM,
                digits(usize::from(!is_folded)),
                theme::bold(size),
                theme::TEXT,
            );
            painter.text(
                pos2(x, bars.max + 6.0),
                Align2::CENTER_TOP,
                name,
                theme::regular(size - 0.5),
                theme::TEXT,
            );
            if !is_folded {
                painter.text(
                    pos2(x, bars.max + 22.0),
                    Align2::CENTER_TOP,
                    range,
                    theme::regular(10.0),
                    theme::DIM,
                );
            }
            bar_ui(painter, well, reading, band, |from, to| {
                Rect::from_min_max(well.lerp_inside([0.0, 1.0 - to]), well.lerp_inside([1.0, 1.0 - from]))
            });
            column
        };
        let response = ui.interact(place, ui.scope_id().with(name), Sense::hover());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Label, true, format!("{name} band: {} {unit}", digits(1)))
        });
        let offset = calibration.offset();
        is_pointed_at |= response.on_hover_text(format!("RMS level of {range} Hz. A full-scale sine reads {offset:.0}. The line holds the recent peak.")).hovered();
    }
    peak_ui(
        ui,
        foot,
        if calibration.spl_offset.is_some() && !is_folded { "Peak, dBFS" } else { "Peak" },
        scene,
        actions,
    );
    is_pointed_at
}

/// What is metered, and the unit, which leads to its calibration.
fn heading_ui(ui: &mut Ui, metered: Metered, unit: &str, is_folded: bool, actions: &mut Actions) {
    let (name, short) = match metered {
        Metered::Input => ("Bands", "Input"),
        Metered::Playhead => ("Bands at the playhead", "Playing"),
        Metered::Cursor => ("Bands at the cursor", "Cursor"),
        Metered::Selection => ("Bands of the selection", "Selection"),
        Metered::View => ("Bands of the view", "View"),
    };
    let text = RichText::new(format!("{}, {unit}", if is_folded { short } else { name }))
        .font(theme::bold(11.5))
        .color(theme::DIM);
    ui.spacing_mut().interact_size.y = 0.0;
    let button = ui.add(Button::new(text).frame(false).truncate()).accessible_name(format!("{name}, {unit}"));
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
fn digits(level: Db, decimals: usize) -> String {
    typeset(format!("{level:.*}", if level.0 <= -99.95 { 0 } else { decimals }))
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

/// `part` gives the piece of the `well` between two shares of its length.
fn bar_ui(
    painter: &Painter,
    well: Rect,
    reading: Option<BandReading>,
    band: usize,
    part: impl Fn(f32, f32) -> Rect,
) {
    painter.rect_filled(well, 2.0, theme::GROUND);
    let Some(BandReading { bar, held, .. }) = reading else { return };
    let share = |level: Db| 1.0 - (level.0 / FLOOR).clamp(0.0, 1.0) as f32;
    painter.rect_filled(part(0.0, share(bar)), 2.0, theme::BANDS[band]);
    if held.0 > FLOOR && (held > bar || held.0 > 0.0) {
        let line = part(share(held), share(held)).expand(1.0).intersect(well);
        painter.rect_filled(line, 0.0, if held.0 > 0.0 { theme::BAD } else { theme::BANDS[band] });
    }
}

/// Those of the input since they were last reset, or of a whole file.
fn peak_ui(ui: &Ui, area: Rect, name: &str, scene: &Scene<'_>, actions: &mut Actions) {
    let health = &scene.snapshot.live.health;
    let is_input = scene.shows_input() && scene.take.is_some();
    let figures = if is_input {
        Some((health.peak, health.clipped))
    } else {
        scene.findings().map(|findings| (findings.peak, findings.clipped))
    };
    let [peak, clipped] =
        figures.map_or(["–"; 2].map(str::to_owned), |(peak, clipped)| [typeset(peak), clipped.to_string()]);
    let response =
        ui.interact(area, ui.scope_id().with("peak"), if is_input { Sense::click() } else { Sense::hover() });
    response.widget_info(|| match is_input {
        true => WidgetInfo::labeled(Role::Button, true, "Reset peak and clip count"),
        false => WidgetInfo::labeled(Role::Label, true, format!("Peak {peak} dBFS, {clipped} clipped")),
    });
    if is_input && (response.hovered() || response.has_focus()) {
        ui.painter().rect_filled(area.expand2(vec2(5.0, 0.0)), theme::RADIUS, theme::CONTROL);
    }
    let colour = if figures.is_some_and(|(_, clipped)| clipped > 0) { theme::BAD } else { theme::TEXT };
    let font = theme::regular(if area.width() < FOLDED { 11.0 } else { 12.5 });
    for (row, name, value) in
        [(0.26, name, peak), (0.74, if area.width() < FOLDED { "Clips" } else { "Clipped" }, clipped)]
    {
        let y = area.top() + area.height() * row;
        ui.painter().text(pos2(area.left(), y), Align2::LEFT_CENTER, name, font.clone(), theme::DIM);
        ui.painter().text(pos2(area.right(), y), Align2::RIGHT_CENTER, value, font.clone(), colour);
    }
    let scope =
        if is_input { "over every channel. Click to reset" } else { "over every channel of the whole file" };
    if response
        .on_hover_text(format!("The greatest sample in dBFS and the number of clipped samples, {scope}."))
        .clicked()
    {
        actions.push(Command::ResetPeak);
    }
}

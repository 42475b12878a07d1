//! Draws the lines, their legend and the cursor.

use egui::accesskit::Role as Kind;
use egui::{Align2, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::lines::{Line, Lines, Role};
use crate::measure::spectrum::settings::SpectrumSettings;
use crate::plot::ticks::{frequency, typeset};
use crate::ui::dock::chart::Chart;
use crate::ui::paint::badge;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::Db;

/// The cursor reads a peak that is fewer than this many pixels away.
const SNAP: usize = 5;
/// How far a peak rises on both sides, in dB.
const LEAST_RISE: f64 = 0.1;

/// The text around the lines.
pub(super) struct Words {
    pub(super) unit: String,
    pub(super) note: String,
    pub(super) problems: Vec<String>,
}

pub(super) fn ui(
    ui: &Ui,
    chart: &Chart,
    lines: &mut Lines,
    words: &Words,
    settings: SpectrumSettings,
    scene: &Scene<'_>,
) {
    lines.shown.iter_mut().for_each(|line| line.fit(chart.axes[0].spacing(), chart.width()));
    let levels = |line: &Line| line.heights(settings.slope).collect::<Vec<_>>();
    let find = |role| lines.shown.iter().find(|line| line.role == role);
    if let Some((low, high)) = find(Role::Low).zip(find(Role::High)) {
        chart.band_ui(&levels(low), &levels(high), low.colour.gamma_multiply(0.13));
    }
    if lines.is_difference {
        let y = chart.painter.round_to_pixel_center(chart.y_from_value(0.0));
        chart.painter.hline(chart.rect.x_range(), y, Stroke::new(1.0, theme::DIM));
    }
    let filled = find(Role::Curve).or(find(Role::Mean).filter(|_| settings.filled && !lines.is_difference));
    if let Some(line) = filled {
        chart.fill_ui(&levels(line), line.colour);
    }
    for line in lines.shown.iter().rev() {
        let (width, opacity) = match line.role {
            Role::Low | Role::High => continue,
            Role::Curve => (1.6, 0.45),
            Role::Mean if find(Role::Curve).is_none() => (1.6, 1.0),
            _ => (1.1, 1.0),
        };
        chart.trace_ui(&levels(line), width, |_| line.colour.gamma_multiply(opacity));
    }
    legend_ui(ui, chart, &lines.shown, &words.note);

    let mut at = chart.rect.center_bottom() - vec2(0.0, 6.0);
    for (index, problem) in words.problems.iter().enumerate() {
        let plate = badge(&chart.painter, at, Align2::CENTER_BOTTOM, problem, theme::WARNING);
        ui.interact(plate, ui.scope_id().with(("problem", index)), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Kind::Label, true, problem));
        at.y = plate.top() - 3.0;
    }
    if let Some(reading) = reading(chart, lines, &words.unit, scene) {
        chart.cursor_ui(&reading);
    }
}

fn legend_ui(ui: &Ui, chart: &Chart, lines: &[Line], note: &str) {
    let names = lines.iter().filter_map(|line| match line.role {
        Role::Low => None,
        Role::High => Some(("10–90%", line.colour.gamma_multiply(0.6))),
        _ => Some((line.name.as_str(), line.colour)),
    });
    chart.legend_ui(ui, [(note, theme::DIM)].into_iter().chain(names));
}

/// The frequency under the pointer, and each line's level there.
fn reading(chart: &Chart, lines: &Lines, unit: &str, scene: &Scene<'_>) -> Option<String> {
    let ((position, _), first) = (chart.pointer()?, lines.shown.first()?);
    let (pixels, last) = (&first.pixels, first.pixels.len().checked_sub(1)?);
    let under = ((position * pixels.len() as f64) as usize).min(last);
    let size = |index: usize| if lines.is_difference { pixels[index].db.abs() } else { pixels[index].db };
    let (from, to) = (under.saturating_sub(SNAP), (under + SNAP).min(last));
    let peak = (from..=to).max_by(|&a, &b| size(a).total_cmp(&size(b)));
    let index = peak.filter(|&peak| size(peak) > size(from).max(size(to)) + LEAST_RISE).unwrap_or(under);

    let (hz, axis) = (pixels[index].hz, chart.axes[0].spacing());
    let step =
        axis.hz_from_position(position + 1.0 / pixels.len() as f64).0 - axis.hz_from_position(position).0;
    let note = scene.note(hz).map(|note| typeset(format!("  {note} {:+}¢", note.cents.round() + 0.0)));
    let place = frequency(hz, step.min(if hz.0 < 10_000.0 { 0.1 } else { 10.0 })) + &note.unwrap_or_default();
    let level = |line: &Line| {
        let db = line
            .pixels
            .get(index)
            .map(|point| point.db + line.offset)
            .filter(|db| !db.is_nan() && line.role != Role::Curve)?;
        let sign = if lines.is_difference && db >= 0.005 { "+" } else { "" };
        Some(format!("{sign}{} {unit}  {}", typeset(format!("{:.2}", Db(db))), line.name))
    };
    let fields: Vec<_> = [place].into_iter().chain(lines.shown.iter().filter_map(level)).collect();
    // A low chart takes several to a row.
    let rows = ((chart.rect.height() - 20.0) / 15.0).max(1.0) as usize;
    let rows: Vec<_> = fields.chunks(fields.len().div_ceil(rows)).map(|row| row.join("  ·  ")).collect();
    Some(rows.join("\n"))
}

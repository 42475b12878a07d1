//! The charts of magnitude, coherence and phase.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Sense, Stroke, Ui, WidgetInfo, pos2};

use super::curves::Curve;
use crate::dsp::FrequencyAxis;
use crate::measure::trace::{Point, wrapped};
use crate::plot::ticks::typeset;
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::theme;
use crate::units::{Db, Hz, SampleRate};

/// The dB that the magnitude chart shows until there is a response.
const RANGE: [f64; 2] = [-40.0, 30.0];
/// The share of the chart's height, at its top, in which coherence runs from 0 to 1, and the room for its scale.
const COHERENCE_HEIGHT: f64 = 0.25;
const COHERENCE_SCALE_WIDTH: f32 = 36.0;
const COHERENCE_COLOUR: Color32 = theme::GOOD;
/// A trace fades between these coherences, to this opacity.
const FADING: [f64; 2] = [0.2, 0.8];
const FAINTEST: f64 = 0.14;

#[derive(Default)]
pub(super) struct Plots {
    magnitude_zoom: Zoom,
    phase_zoom: Zoom,
}

/// What a curve has at one pixel. Values are NaN where it doesn't reach or lacks them.
#[derive(Clone, Copy)]
struct Pixel {
    hz: Hz,
    db: f64,
    degrees: f64,
    coherence: f64,
}

fn pixels(curve: &Curve, axis: FrequencyAxis, count: usize) -> Vec<Pixel> {
    let pixel = |point: Point| {
        let [degrees, coherence] = curve.trace.phase_and_coherence(point.hz);
        let known = |value: Option<f64>| value.filter(|_| !point.db.is_nan()).unwrap_or(f64::NAN);
        Pixel { hz: point.hz, db: point.db, degrees: known(degrees), coherence: known(coherence) }
    };
    curve.trace.pixels(axis, count).into_iter().map(pixel).collect()
}

impl Plots {
    /// Returns the frequencies that it has been zoomed to.
    pub(super) fn magnitude_ui(
        &mut self,
        ui: &Ui,
        area: Rect,
        curves: &[Curve],
        frequencies: FrequencyAxis,
        rate: SampleRate,
        is_live: bool,
    ) -> FrequencyAxis {
        let (area, across) =
            (area.with_max_x(area.right() - COHERENCE_SCALE_WIDTH), Axis::Frequency(frequencies, rate));
        let (axis, width) = self.magnitude_zoom.shown(ui, area, across);
        let drawn: Vec<_> = curves.iter().map(|curve| pixels(curve, axis, width)).collect();
        let coherent = drawn.iter().flatten().filter(|pixel| opacity(pixel) > 0.5).map(|pixel| pixel.db);
        let [low, high] = self.magnitude_zoom.fitted(ui, coherent, 6.0, RANGE, is_live).range();
        let up = Axis::level([low, low + (high - low) / (1.0 - COHERENCE_HEIGHT)]);
        let chart =
            Chart::new(ui, area, "Magnitude chart", ["Hz", "dB"], [across, up], &mut self.magnitude_zoom);
        if let Some(first) = drawn.first() {
            coherence_ui(ui, &chart, first);
        }
        curves_ui(&chart, curves, &drawn, |pixels| pixels.iter().map(|pixel| pixel.db).collect());
        let names = curves.iter().map(|curve| (curve.name.as_str(), curve.colour));
        chart.legend_ui(ui, names.chain(curves.first().map(|_| ("Coherence", COHERENCE_COLOUR))));
        chart.axes[0].spacing()
    }

    /// Returns the chart, for the delay's label.
    pub(super) fn phase_ui(
        &mut self,
        ui: &Ui,
        area: Rect,
        curves: &[Curve],
        frequencies: FrequencyAxis,
        rate: SampleRate,
    ) -> Chart {
        let axes = [Axis::Frequency(frequencies, rate), Axis::level([-195.0, 195.0])];
        let chart = Chart::new(ui, area, "Phase chart", ["Hz", "Phase, °"], axes, &mut self.phase_zoom);
        let drawn: Vec<_> =
            curves.iter().map(|curve| pixels(curve, chart.axes[0].spacing(), chart.width())).collect();
        curves_ui(&chart, curves, &drawn, broken_at_wraps);
        chart
    }
}

/// A strip at the top of the chart, with its scale on the right.
fn coherence_ui(ui: &Ui, chart: &Chart, pixels: &[Pixel]) {
    let [low, high] = chart.axes[1].range();
    let place = |coherence: f64| high - (high - low) * (0.02 + (COHERENCE_HEIGHT - 0.02) * (1.0 - coherence));
    let heights: Vec<_> = pixels.iter().map(|pixel| place(pixel.coherence)).collect();
    chart.band_ui(&vec![place(0.0); heights.len()], &heights, COHERENCE_COLOUR.gamma_multiply(0.06));
    chart.trace_ui(&heights, 1.0, |_| COHERENCE_COLOUR.gamma_multiply(0.7));
    let marks: &[f64] = if chart.rect.height() > 150.0 { &[1.0, 0.5, 0.0] } else { &[1.0, 0.0] };
    let mut free_from = chart.rect.top() + 4.0;
    for coherence in marks {
        let y = chart.painter.round_to_pixel_center(chart.y_from_value(place(*coherence)));
        chart.painter.hline(chart.rect.x_range(), y, Stroke::new(1.0, COHERENCE_COLOUR.gamma_multiply(0.15)));
        let at = pos2(chart.rect.right() + 4.0, y.max(free_from));
        ui.painter().text(
            at,
            Align2::LEFT_CENTER,
            format!("{}%", 100.0 * coherence),
            theme::regular(10.5),
            COHERENCE_COLOUR,
        );
        free_from = at.y + 13.0;
    }
}

fn opacity(pixel: &Pixel) -> f32 {
    let share = (pixel.coherence - FADING[0]) / (FADING[1] - FADING[0]);
    if share.is_nan() { 1.0 } else { (FAINTEST + (1.0 - FAINTEST) * share.clamp(0.0, 1.0)) as f32 }
}

/// The phases, with a hole where they wrap. They may run a little past ±180°, so that an inverted one is a line.
fn broken_at_wraps(pixels: &[Pixel]) -> Vec<f64> {
    let mut before = 0.0;
    let follow = |pixel: &Pixel| {
        let nearest = before + wrapped(pixel.degrees - before);
        let is_joined = nearest.abs() <= 192.0;
        before = if is_joined { nearest } else { pixel.degrees };
        if is_joined { nearest } else { f64::NAN }
    };
    pixels.iter().map(follow).collect()
}

/// Draws `values` of each curve, faded where its coherence is low, and the cursor.
fn curves_ui(chart: &Chart, curves: &[Curve], drawn: &[Vec<Pixel>], values: fn(&[Pixel]) -> Vec<f64>) {
    for (curve, pixels) in curves.iter().zip(drawn).rev() {
        chart.trace_ui(&values(pixels), 1.5, |index| curve.colour.gamma_multiply(opacity(&pixels[index])));
    }
    let Some((position, _)) = chart.pointer() else { return };
    let under = |pixels: &[Pixel]| pixels.get((position * pixels.len() as f64) as usize).copied();
    let line = |(curve, pixels): (&Curve, &Vec<Pixel>)| {
        let Pixel { db, degrees, coherence, .. } = under(pixels).filter(|pixel| !pixel.db.is_nan())?;
        let phase = (!degrees.is_nan()).then(|| format!("  {:.1}°", (degrees * 10.0).round() / 10.0 + 0.0));
        let coherence = (!coherence.is_nan()).then(|| format!("  {:.0}%", 100.0 * coherence));
        let numbers =
            format!("{:.2} dB{}{}", Db(db), phase.unwrap_or_default(), coherence.unwrap_or_default());
        Some(format!("{}  {}", typeset(numbers), curve.name))
    };
    if let Some(Pixel { hz, .. }) = drawn.first().and_then(|first| under(first)) {
        let lines = [format!("{:.1} Hz", hz.0)].into_iter().chain(curves.iter().zip(drawn).filter_map(line));
        chart.cursor_ui(&lines.collect::<Vec<_>>().join("\n"));
    }
}

/// Writes `text` above the right end of a chart.
pub(super) fn delay_ui(ui: &Ui, chart: &Chart, text: &str, is_found: bool) {
    chart.legend_ui(ui, [(text, if is_found { theme::TEXT } else { theme::WARNING })].into_iter());
    let written = chart.rect.with_min_y(chart.rect.top() - 17.0).with_max_y(chart.rect.top());
    ui.interact(written, ui.scope_id().with("delay"), Sense::hover())
        .on_hover_text("The delay that is taken out, and how far sound travels in it")
        .widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
}

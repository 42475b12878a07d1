//! The charts of magnitude, coherence and phase.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Sense, Ui, WidgetInfo, vec2};

use super::curves::Curve;
use crate::dsp::FrequencyAxis;
use crate::measure::trace::{Point, wrapped};
use crate::plot::ticks::typeset;
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::theme;
use crate::units::{Db, Hz, SampleRate};

/// The dB below and above the typical level that the magnitude chart shows.
const RANGE: [f64; 2] = [-40.0, 30.0];
/// The chart follows a typical level that has moved this many dB.
const DRIFT: f64 = 12.0;
/// The share of the chart's height, at its top, in which coherence runs from 0 to 1.
const COHERENCE_HEIGHT: f64 = 0.2;
const COHERENCE_COLOUR: Color32 = theme::GOOD;
/// A trace fades between these coherences, to this opacity.
const FADING: [f64; 2] = [0.2, 0.8];
const FAINTEST: f64 = 0.14;

#[derive(Default)]
pub(super) struct Plots {
    /// The dB that the magnitude chart is laid around.
    typical: f64,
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
    ) -> FrequencyAxis {
        if let Some(level) = curves.first().and_then(|curve| typical_level(curve, frequencies))
            && (level - self.typical).abs() > DRIFT
        {
            self.typical = (level / 10.0).round() * 10.0;
        }
        let axes = [Axis::Frequency(frequencies, rate), Axis::level(RANGE.map(|db| db + self.typical))];
        let chart = Chart::new(ui, area, "Magnitude chart", ["Hz", "dB"], axes, &mut self.magnitude_zoom);
        let drawn: Vec<_> =
            curves.iter().map(|curve| pixels(curve, chart.axes[0].spacing(), chart.width())).collect();
        if let Some(first) = drawn.first() {
            let [low, high] = chart.axes[1].range();
            let place = |coherence: f64| high - (high - low) * (0.015 + COHERENCE_HEIGHT * (1.0 - coherence));
            let heights: Vec<_> = first.iter().map(|pixel| place(pixel.coherence)).collect();
            let floor = vec![place(0.0); heights.len()];
            chart.band_ui(&floor, &heights, COHERENCE_COLOUR.gamma_multiply(0.06));
            chart.trace_ui(&heights, 1.0, |_| COHERENCE_COLOUR.gamma_multiply(0.7));
        }
        curves_ui(&chart, curves, &drawn, |pixels| pixels.iter().map(|pixel| pixel.db).collect());
        let names = curves.iter().map(|curve| (curve.name.as_str(), curve.colour));
        chart.legend_ui(ui, names.chain(curves.first().map(|_| ("Coherence", COHERENCE_COLOUR))));
        chart.axes[0].spacing()
    }

    pub(super) fn phase_ui(
        &mut self,
        ui: &Ui,
        area: Rect,
        curves: &[Curve],
        frequencies: FrequencyAxis,
        rate: SampleRate,
    ) {
        let axes = [Axis::Frequency(frequencies, rate), Axis::level([-195.0, 195.0])];
        let chart = Chart::new(ui, area, "Phase chart", ["Hz", "Phase, °"], axes, &mut self.phase_zoom);
        let drawn: Vec<_> =
            curves.iter().map(|curve| pixels(curve, chart.axes[0].spacing(), chart.width())).collect();
        curves_ui(&chart, curves, &drawn, broken_at_wraps);
    }
}

/// The median level of the coherent part of a curve.
fn typical_level(curve: &Curve, axis: FrequencyAxis) -> Option<f64> {
    let coherent =
        pixels(curve, axis, 60).into_iter().filter(|pixel| pixel.db.is_finite() && opacity(pixel) > 0.5);
    let mut levels: Vec<f64> = coherent.map(|pixel| pixel.db).collect();
    levels.sort_by(f64::total_cmp);
    levels.get(levels.len() / 2).map(|level| level.clamp(-200.0, 150.0))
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

/// Writes `text` above the right end of the plot in `area`.
pub(super) fn delay_ui(ui: &Ui, area: Rect, text: &str, is_found: bool) {
    let colour = if is_found { theme::TEXT } else { theme::WARNING };
    let at = area.right_top() + vec2(0.0, 14.0);
    let written = ui.painter().text(at, Align2::RIGHT_BOTTOM, text, theme::regular(12.0), colour);
    ui.interact(written, ui.scope_id().with("delay"), Sense::hover())
        .on_hover_text("The delay that is taken out, and how far sound travels in it")
        .widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
}

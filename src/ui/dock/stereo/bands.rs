//! Correlation and balance in each third of an octave.

use egui::{Color32, Rangef, Rect, Stroke, Ui};

use crate::dsp::{FrequencyAxis, Scale};
use crate::measure::stereo::{Products, Stereo};
use crate::plot::ticks::typeset;
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::theme;
use crate::units::{Db, Hz, SampleRate};

/// The greatest balance that the axis makes room for, in dB.
const WIDEST: f64 = 24.0;

fn across(rate: SampleRate) -> Axis {
    let high = rate.nyquist().0.min(22_400.0);
    Axis::Frequency(
        FrequencyAxis { scale: Scale::Log, low: Hz((high / 4.0).min(17.8)), high: Hz(high) },
        rate,
    )
}

pub(super) fn correlation_ui(ui: &Ui, area: Rect, stereo: &Stereo, rate: SampleRate, zoom: &mut Zoom) {
    let chart = Chart::new(
        ui,
        area,
        "Correlation by band",
        ["Hz", "Correlation"],
        [across(rate), Axis::Number([-1.0, 1.0])],
        zoom,
    );
    bars_ui(&chart, stereo, Products::correlation, [theme::GOOD, theme::WARNING], |value| {
        format!("{value:+.2}")
    });
}

pub(super) fn balance_ui(
    ui: &Ui,
    area: Rect,
    stereo: &Stereo,
    rate: SampleRate,
    zoom: &mut Zoom,
    is_live: bool,
) {
    let farthest = stereo
        .bands
        .iter()
        .filter_map(|(_, sums)| sums.leaning())
        .fold(0.0, |most, db| db.abs().clamp(most, WIDEST));
    let up = zoom.fitted(ui, [-farthest, farthest].into_iter(), 6.0, [-3.0, 3.0], is_live);
    let chart = Chart::new(ui, area, "Balance by band", ["Hz", "Balance, dB"], [across(rate), up], zoom);
    let colours = [theme::ACCENT, theme::BANDS[1]];
    chart.legend_ui(ui, ["Left is louder", "Right is louder"].into_iter().zip(colours));
    bars_ui(&chart, stereo, Products::leaning, colours, |db| {
        if db.is_finite() { format!("{} dB", Db(db)) } else { "one side only".to_owned() }
    });
}

/// Bars from zero, in one colour upwards and another downwards.
fn bars_ui(
    chart: &Chart,
    stereo: &Stereo,
    value: fn(Products) -> Option<f64>,
    colours: [Color32; 2],
    text: fn(f64) -> String,
) {
    let zero = chart.painter.round_to_pixel_center(chart.y_from_value(0.0));
    chart.painter.hline(chart.rect.x_range(), zero, Stroke::new(1.0, theme::DIM));
    let bands = || stereo.bands.iter().filter_map(|&(band, sums)| Some((band, value(sums)?)));
    for (band, value) in bands() {
        let across = Rangef::new(chart.x_from_value(band.from.0), chart.x_from_value(band.to.0));
        let heights = Rangef::new(zero, chart.y_from_value(value)).as_positive().expand(0.5);
        chart.painter.rect_filled(
            Rect::from_x_y_ranges(across.shrink(across.span() * 0.1), heights),
            0.0,
            colours[usize::from(value < 0.0)].gamma_multiply(0.8),
        );
    }
    if let Some((band, value)) =
        chart.pointer().and_then(|(_, hz)| bands().find(|(band, _)| (band.from.0..band.to.0).contains(&hz)))
    {
        chart.cursor_ui(&typeset(format!("{}, {}", band.nominal(), text(value))));
    }
}

//! The Spectrum tab's settings.

use clap::ValueEnum;
use egui::{DragValue, Ui};

use crate::dsp::Weighting;
use crate::measure::spectrum::settings::{Averaging, AveragingTime, SpectrumSettings};
use crate::settings::{Tilt, parse_seconds};
use crate::ui::dock::parts::smoothing_ui;
use crate::ui::theme;
use crate::ui::widgets::{choice_ui, menu, purpose, switch_ui};

const USUAL_TIMES: [f64; 6] = [0.125, 0.5, 1.0, 3.0, 10.0, 30.0];

pub(super) fn ui(ui: &mut Ui, settings: &mut SpectrumSettings, is_live: bool) {
    // A span has one mean.
    if is_live {
        let name = match settings.averaging {
            Averaging::Endless => "Endless".to_owned(),
            averaging => format!("{averaging} {} s", settings.seconds.seconds()),
        };
        ui.push_id("averaging", |ui| {
            menu(ui, &name, "How the spectrum is averaged", |ui| averaging_ui(ui, settings))
        });
    }
    menu(ui, "View", "Smoothing, weighting, density, slope and fill", |ui| view_ui(ui, settings));
    for (is_on, name, help) in [
        (&mut settings.hold, "Hold", "Show the highest level that each frequency has reached"),
        (
            &mut settings.percentiles,
            "Percentiles",
            "Show the median and the 10% to 90% band, to see the floor under passing sounds",
        ),
        (
            &mut settings.match_levels,
            "Match levels",
            "Move the traces to one level, to compare only their shapes",
        ),
    ] {
        switch_ui(ui, is_on, name, help);
    }
}

fn averaging_ui(ui: &mut Ui, settings: &mut SpectrumSettings) {
    let kinds = Averaging::value_variants().iter().map(|kind| (*kind, kind.to_string(), purpose(kind)));
    choice_ui(ui, "AVERAGING", &mut settings.averaging, kinds);
    ui.add_enabled_ui(settings.averaging != Averaging::Endless, |ui| {
        let mut seconds = settings.seconds.seconds();
        let times = USUAL_TIMES.map(|time| (time, format!("{time} s"), format!("Average over {time} s")));
        choice_ui(ui, "TIME", &mut seconds, times);
        let field = DragValue::new(&mut seconds).range(AveragingTime::LIMITS).speed(0.05).max_decimals(3);
        let field =
            field.suffix(" s").update_while_editing(false).custom_parser(|text| parse_seconds(text).ok());
        ui.horizontal(|ui| {
            ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::CONTROL;
            ui.add(field).accessible_name("Averaging time").on_hover_text("Drag, or click to type");
            ui.add_space(6.0);
            ui.weak("Any time from 10 ms to an hour");
        });
        settings.seconds = seconds.try_into().unwrap_or(settings.seconds);
    });
}

fn view_ui(ui: &mut Ui, settings: &mut SpectrumSettings) {
    smoothing_ui(ui, &mut settings.smoothing);
    let curves = Weighting::value_variants().iter().map(|curve| (*curve, curve.to_string(), purpose(curve)));
    choice_ui(ui, "WEIGHTING", &mut settings.weighting, curves);
    let units = [
        (false, "Level", "A tone reads the same at every FFT size"),
        (true, "Density", "Level per hertz, so that noise reads the same at every FFT size"),
    ];
    choice_ui(
        ui,
        "UNIT",
        &mut settings.density,
        units.map(|(is_on, name, help)| (is_on, name.into(), help.into())),
    );
    let slopes = [
        (0.0, "No slope"),
        (3.0, "Pink noise looks level"),
        (4.5, "Most music looks level"),
        (6.0, "Brown noise looks level"),
    ];
    let slopes = slopes.into_iter().filter_map(|(slope, help)| {
        Some((Tilt::try_from(slope).ok()?, format!("{slope} dB"), format!("{help}. No reading changes.")))
    });
    choice_ui(ui, "SLOPE PER OCTAVE", &mut settings.slope, slopes);
    ui.add_space(4.0);
    switch_ui(ui, &mut settings.filled, "Filled curve", "Draw a smooth, filled curve behind the average");
}

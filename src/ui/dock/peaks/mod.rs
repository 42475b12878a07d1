//! The Peaks tab: what was found in a line, the table, and the spectrum with the peaks marked.

mod plot;
mod table;

use egui::{Color32, Frame, Margin, RichText, ScrollArea, Ui, UiBuilder};

use self::plot::Plot;
use super::tab::{Pane, Subject, Tab};
use crate::measure::loudest::PerChannel;
use crate::measure::peaks::{PeakRow, Peaks, PeaksGauge, PeaksRecipe, Ring, Scope};
use crate::plot::ticks::{minutes_and_seconds, typeset};
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::ui::widgets::Picker;
use crate::units::{Power, SampleRate};

/// The least width that is worth a chart.
const CHART_WIDTH: f32 = 260.0;

#[derive(Default)]
pub(super) struct PeaksTab {
    live_scope: Scope,
    by_frequency: bool,
    plot: Plot,
}

impl Tab for PeaksTab {
    type Gauge = PerChannel<PeaksGauge>;
    const NAME: &str = "Peaks";
    const PURPOSE: &str = "The strongest tones, hum and feedback";

    fn recipe(&self, scene: &Scene<'_>, _: SampleRate) -> Option<PeaksRecipe> {
        Some(PeaksRecipe {
            analysis: scene.measured(),
            scope: self.scope(scene),
            calibration: scene.calibration(),
        })
    }

    fn controls_ui(&mut self, ui: &mut Ui, pane: &mut Pane<'_, Self>, actions: &mut Actions) {
        let scene = pane.scene;
        if pane.is_live {
            let help = "Quick follows the last second. Long averages until Reset, which finds fainter tones and \
                        finer frequencies";
            let name =
                |scope| if scope == Scope::Quick { "Quick average" } else { "Long average" }.to_owned();
            let picker = Picker { name: "Peak average", help, width: 136.0 };
            picker.choose(ui, &mut self.live_scope, [Scope::Quick, Scope::Long], name);
        }
        let name = |by_frequency| if by_frequency { "Lowest first" } else { "Strongest first" }.to_owned();
        let picker =
            Picker { name: "Peak order", help: "List the peaks by level or by frequency", width: 136.0 };
        picker.choose(ui, &mut self.by_frequency, [false, true], name);
        pane.reset_ui(ui);

        let rows = pane.reading.as_ref().map(|peaks| rows(peaks, scene)).unwrap_or_default();
        let button = ui.add_enabled(!rows.is_empty(), egui::Button::new("Save data"));
        if button
            .on_hover_text("Save the peaks as CSV")
            .on_disabled_hover_text("There are no peaks to save")
            .clicked()
        {
            actions.push(Action::save_bytes("csv", move |_| crate::measure::peaks::csv(&rows)));
        }
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        let scene = pane.scene;
        let (scope, calibration) = (self.scope(scene), scene.calibration());
        let Some(peaks) = pane.reading.as_deref() else { return };
        let rows = rows(peaks, scene);
        ScrollArea::horizontal().id_salt("findings").show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 22.0;
            ui.horizontal(|ui| findings_ui(ui, peaks, &rows, scope, calibration.unit()));
        });

        let area = ui.available_rect_before_wrap();
        let has_chart = area.width() > table::WIDTH + CHART_WIDTH;
        let (left, right) =
            area.split_left_right_at_x(if has_chart { area.left() + table::WIDTH } else { area.right() });
        let mut ranked: Vec<(usize, &PeakRow)> = (1..).zip(&rows).collect();
        if self.by_frequency {
            ranked.sort_by(|a, b| a.1.hz.0.total_cmp(&b.1.hz.0));
        }
        let table = &mut ui.new_child(UiBuilder::new().max_rect(left));
        let pointed =
            table::ui(table, &ranked, scene.compares_channels(), calibration.unit(), advice(peaks, scope));
        if let Some(spectrum) = peaks.spectrum.as_ref().filter(|_| has_chart) {
            self.plot.ui(ui, right.with_min_x(right.left() + 16.0), scene, spectrum, &rows, pointed);
        }
    }
}

fn rows(peaks: &Peaks, scene: &Scene<'_>) -> Vec<PeakRow> {
    peaks.rows(scene.settings.a4, scene.calibration().spl_offset)
}

impl PeaksTab {
    fn scope(&self, scene: &Scene<'_>) -> Scope {
        if Subject::is_live(scene) { self.live_scope } else { Scope::Whole }
    }
}

fn has_sound(peaks: &Peaks) -> bool {
    peaks
        .spectrum
        .as_ref()
        .is_some_and(|spectrum| spectrum.powers.iter().any(|&power| power > Power::SILENCE.0))
}

/// What an empty table says.
fn advice(peaks: &Peaks, scope: Scope) -> &'static str {
    match (&peaks.spectrum, scope) {
        (None, Scope::Whole) => "There is too little audio here. Select a longer stretch.",
        (None, _) => "Waiting for a whole window of audio",
        _ if !has_sound(peaks) => "This is digital silence. Check the input and the channel.",
        (_, Scope::Quick) => "No tone stands above the noise. The long average finds fainter ones.",
        _ => "No tone stands above the noise. More audio would show fainter ones.",
    }
}

/// A chip for each ring and each hum.
fn findings_ui(ui: &mut Ui, peaks: &Peaks, rows: &[PeakRow], scope: Scope, unit: &str) {
    for ring in &peaks.rings {
        let colour = if ring.is_ringing || scope == Scope::Whole { theme::BAD } else { theme::DIM };
        let help = format!("A pure tone grew by {:.0} dB a second, as feedback does", ring.growth);
        chip_ui(ui, &ring_text(ring, scope), colour, &help);
    }
    let mut has_findings = !peaks.rings.is_empty();
    for grid in [50, 60] {
        let hum: Vec<&PeakRow> = rows.iter().filter(|row| row.mains_hz == Some(grid)).collect();
        let Some(fundamental) = hum.first().and_then(|row| row.fundamental_hz) else { continue };
        let level = Power(hum.iter().map(|row| row.level().power().0).sum()).db();
        let text = typeset(format!("Mains hum at {:.2} Hz, {level} {unit}", fundamental.0));
        chip_ui(
            ui,
            &text,
            theme::WARNING,
            "The grid's frequency, and the level of its listed harmonics together",
        );
        has_findings = true;
    }
    if !has_sound(peaks) {
        chip_ui(ui, "Nothing has been measured", theme::DIM, "Silence proves nothing about hum or feedback");
    } else if !has_findings {
        chip_ui(
            ui,
            "No mains hum or feedback found",
            theme::DIM,
            "Hum at 50 or 60 Hz and growing tones show here",
        );
    }
}

fn ring_text(ring: &Ring, scope: Scope) -> String {
    let (hz, slider) = (ring.hz.0, ring.slider());
    match scope {
        Scope::Whole => format!(
            "Likely feedback at {hz:.0} Hz until {}: {slider} slider",
            minutes_and_seconds(ring.seconds, 1)
        ),
        _ if ring.is_ringing => format!("Likely feedback at {hz:.0} Hz: cut {slider}"),
        _ => format!("Rang at {hz:.0} Hz: cut {slider}"),
    }
}

fn chip_ui(ui: &mut Ui, text: &str, colour: Color32, help: &str) {
    let plate = Frame::new()
        .fill(theme::tint(colour))
        .corner_radius(theme::RADIUS)
        .inner_margin(Margin::symmetric(9, 0));
    let text = RichText::new(text).font(theme::regular(12.0)).color(if colour == theme::DIM {
        theme::TEXT
    } else {
        colour
    });
    plate.show(ui, |ui| ui.label(text).on_hover_text(help));
}

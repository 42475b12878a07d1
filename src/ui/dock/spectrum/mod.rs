//! The Spectrum tab: averages, peak hold, percentiles and stored traces on one chart.

mod controls;
mod lines;
mod plot;

use egui::{Button, Ui};

use self::lines::{Lines, Role};
use super::axis::Axis;
use super::chart::{Chart, Zoom};
use super::tab::{Pane, Subject, Tab};
use super::traces::{self, Traces};
use crate::dsp::Weighting;
use crate::measure::loudest::PerChannel;
use crate::measure::spectrum::settings::{Averaging, SpectrumSettings};
use crate::measure::spectrum::{SpectrumGauge, SpectrumRecipe};
use crate::measure::trace::{LevelUnit, Presentation};
use crate::plot::ticks::{duration, typeset};
use crate::settings::Tilt;
use crate::table::Sheet;
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::units::SampleRate;

#[derive(Default)]
pub(super) struct SpectrumTab {
    zoom: Zoom,
    lines: Lines,
}

impl Tab for SpectrumTab {
    type Gauge = PerChannel<SpectrumGauge>;
    const NAME: &str = "Spectrum";
    const PURPOSE: &str = "Averages, percentiles and stored traces";

    fn recipe(&self, scene: &Scene<'_>, rate: SampleRate) -> Option<SpectrumRecipe> {
        Some(SpectrumRecipe::new(&scene.measured(), &settings_in_force(scene), rate, scene.calibration()))
    }

    fn controls_ui(&mut self, ui: &mut Ui, pane: &mut Pane<'_, Self>, actions: &mut Actions) {
        let scene = pane.scene;
        let mut settings = scene.settings.sections.get();
        controls::ui(ui, &mut settings, pane.is_live);
        actions.set_section(scene.settings, &settings);
        pane.reset_ui(ui);
        let spectra = pane.reading.as_deref().and_then(Option::as_ref);
        traces::menu_ui(ui, scene, actions, spectra.map(|spectra| &spectra.mean));
        let export = ui.add_enabled(!self.lines.shown.is_empty(), Button::new("Save data"));
        let help = "Save the numbers on the chart. End the name in .csv or .npy.";
        if export.accessible_name("Export spectrum").on_hover_text(help).clicked()
            && let Some(sheet) = self.sheet()
        {
            actions.push(Action::save_sheet(sheet));
        }
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        let scene = pane.scene;
        let (settings, calibration, spectra) =
            (settings_in_force(scene), scene.calibration(), pane.reading.as_deref());
        let Some(rate) = pane.rate() else { return };
        let (analysis, offset) = (scene.measured(), calibration.offset());
        let presentation = Presentation {
            unit: if settings.density { LevelUnit::DbfsPerHz } else { LevelUnit::Dbfs },
            is_spl: calibration.spl_offset.is_some(),
            weighting: settings.weighting,
            smoothing: settings.smoothing,
        };
        self.lines.update(spectra.and_then(Option::as_ref), &settings, Traces::of(scene), presentation);

        let (unit, narrowest, slope) = match self.lines.is_difference {
            true => ("dB".to_owned(), 6.0, Tilt::default()),
            false => (unit_label(presentation), 20.0, settings.slope),
        };
        let across = Axis::Frequency(scene.display().axis(rate), rate);
        let (axis, width) = self.zoom.shown(ui, ui.max_rect(), across);
        self.lines.shown.iter_mut().for_each(|line| line.fit(axis, width));
        let heights = self.lines.shown.iter().flat_map(|line| line.heights(slope));
        let up = self.zoom.fitted(ui, heights, narrowest, [offset - 120.0, offset], pane.is_live);
        let title = if slope.is_flat() { unit.clone() } else { typeset(format!("{unit}, tilted {slope}")) };
        let chart =
            Chart::new(ui, ui.max_rect(), "Spectrum chart", ["Hz", &title], [across, up], &mut self.zoom);
        let mut problems = self.lines.problems.clone();
        if let Some(None) = spectra {
            let window = rate.seconds_from_frames(analysis.grid(rate).size);
            problems.push(match pane.is_live {
                true => format!("Waiting for one window of unbroken audio, {}", duration(window, 2)),
                false => "There is no audio here to measure. Select another part.".to_owned(),
            });
        }
        let measured = spectra.and_then(Option::as_ref).map(|spectra| spectra.seconds);
        let note = note(&settings, measured.filter(|_| pane.is_live));
        plot::ui(
            ui,
            &chart,
            &mut self.lines,
            &plot::Words { unit, note, problems },
            SpectrumSettings { slope, ..settings },
            scene,
        );
    }
}

impl SpectrumTab {
    /// The first line on the chart, with the hold and the percentiles where they are shown.
    fn sheet(&self) -> Option<Sheet> {
        let [first, others @ ..] = &self.lines.shown[..] else { return None };
        let heading = |role| match role {
            Role::Hold => Some("hold"),
            Role::Low => Some("p10"),
            Role::Median => Some("p50"),
            Role::High => Some("p90"),
            Role::Mean | Role::Curve | Role::Stored => None,
        };
        let others: Vec<_> =
            others.iter().filter_map(|line| Some((heading(line.role)?, &*line.trace))).collect();
        Some(crate::measure::trace::file::sheet(&first.trace, &others))
    }
}

/// A span has one mean.
fn settings_in_force(scene: &Scene<'_>) -> SpectrumSettings {
    let settings = scene.settings.sections.get();
    if Subject::is_live(scene) {
        settings
    } else {
        SpectrumSettings { averaging: Averaging::Endless, ..settings }
    }
}

fn unit_label(Presentation { unit, is_spl, weighting, .. }: Presentation) -> String {
    match (unit.label(is_spl), weighting) {
        (unit, Weighting::Z) => unit.to_owned(),
        (unit, weighting) => format!("{unit} ({weighting})"),
    }
}

/// What the lines alone don't say: the smoothing, and the age of a live endless average.
fn note(settings: &SpectrumSettings, seconds: Option<f64>) -> String {
    let smoothing = settings.smoothing.octaves().map(|_| format!("{} octave", settings.smoothing));
    let age =
        seconds.filter(|_| settings.averaging == Averaging::Endless).map(|seconds| duration(seconds, 0));
    typeset(smoothing.into_iter().chain(age).collect::<Vec<_>>().join(" · "))
}

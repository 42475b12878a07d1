//! The Spectrum tab: averages, peak hold, percentiles and stored traces on one chart.

mod controls;
mod lines;
mod plot;

use egui::{Button, Ui};

use self::lines::{Lines, Role};
use super::chart::{Axes, Chart, Zoom};
use super::watch::Watch;
use super::{Tab, traces};
use crate::analysis::loudest::PerChannel;
use crate::analysis::spectra::{Recipe, SpectrumGauge};
use crate::analysis::trace::{LevelUnit, Presentation};
use crate::dsp::Weighting;
use crate::export::{Sheet, trace};
use crate::plot::ticks::{duration, typeset};
use crate::settings::spectrum::{Averaging, SpectrumSettings};
use crate::ui::screen::Scene;

#[derive(Default)]
pub(super) struct SpectrumTab {
    pub(super) watch: Watch<PerChannel<SpectrumGauge>>,
    zoom: Zoom,
    lines: Lines,
}

impl Tab for SpectrumTab {
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let is_live = scene.dock_is_live();
        controls::ui(ui, &mut scene.settings.spectrum, is_live);
        self.watch.reset_ui(ui, scene);
        let snapshot = scene.snapshot;
        let spectra = snapshot.dock.spectrum.reading.as_deref().and_then(Option::as_ref);
        traces::menu_ui(ui, scene, spectra.map(|spectra| &spectra.mean));
        let export = ui.add_enabled(!self.lines.shown.is_empty(), Button::new("Save data"));
        let help = "Save the numbers on the chart. End the name in .csv or .npy.";
        if export.accessible_name("Export spectrum").on_hover_text(help).clicked()
            && let Some(sheet) = self.sheet()
        {
            scene.save_sheet(sheet);
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let (mut settings, calibration) = (scene.settings.spectrum, scene.calibration());
        let spectra = self.watch.reading_ui(ui, scene, &scene.snapshot.dock.spectrum);
        let Some(rate) = scene.take.map(|take| take.tape.format().rate) else { return };
        if !scene.dock_is_live() {
            settings.averaging = Averaging::Endless;
        }
        let (analysis, offset) = (scene.dock_analysis(), calibration.offset());
        let presentation = Presentation {
            unit: if settings.density { LevelUnit::DbfsPerHz } else { LevelUnit::Dbfs },
            is_spl: calibration.spl_offset.is_some(),
            weighting: settings.weighting,
            smoothing: settings.smoothing,
        };
        self.watch.want(scene, Recipe::new(&analysis, &settings, rate, calibration));
        self.lines.update(spectra.and_then(Option::as_ref), &settings, &scene.tools.traces, presentation);

        let (unit, range) = match self.lines.is_difference {
            true => ("dB".to_owned(), [-70.0, 40.0]),
            false => {
                let top = (offset / 10.0).ceil() * 10.0 - if settings.density { 20.0 } else { 0.0 };
                (unit_label(presentation), [top - 140.0, top])
            }
        };
        let values = range.try_into().unwrap_or_default();
        let axes = Axes { frequencies: scene.display().axis(rate), values, rate };
        let chart = Chart::new(ui, ui.max_rect(), "Spectrum chart", &unit, axes, &mut self.zoom);

        let mut problems = self.lines.problems.clone();
        if let Some(None) = spectra {
            let window = rate.seconds_from_frames(analysis.grid(rate).size);
            problems.push(match scene.dock_is_live() {
                true => format!("Waiting for one window of unbroken audio, {}", duration(window, 2)),
                false => "There is no audio here to measure. Select another part.".to_owned(),
            });
        }
        let measured = spectra.and_then(Option::as_ref).map(|spectra| spectra.seconds);
        let note = note(&settings, measured.filter(|_| scene.dock_is_live()));
        plot::ui(ui, &chart, &mut self.lines, &plot::Words { unit, note, problems }, scene.settings.a4);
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
            Role::Mean | Role::Stored(_) => None,
        };
        let others: Vec<_> =
            others.iter().filter_map(|line| Some((heading(line.role)?, &*line.trace))).collect();
        Some(trace::sheet(&first.trace, &others))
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

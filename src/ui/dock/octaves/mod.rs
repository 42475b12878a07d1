//! The Octaves tab: a bar for each band, and their total.

mod bars;
mod steps;

use std::sync::Arc;

use clap::ValueEnum;
use egui::{Button, Ui};

use self::bars::Bars;
use super::chart::Zoom;
use super::tab::{Pane, Subject, Tab};
use super::traces::{self, Traces};
use crate::dsp::Weighting;
use crate::measure::loudest::PerChannel;
use crate::measure::octaves::OctavesGauge;
use crate::measure::octaves::settings::{Fraction, OctavesRecipe, OctavesSettings, Timing};
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::widgets::{Picker, entry, purpose};
use crate::units::SampleRate;

#[derive(Default)]
pub(super) struct OctavesTab {
    zoom: Zoom,
}

/// The timings that suit what is measured. A span has no present for Fast and Slow to show.
fn timings(scene: &Scene<'_>) -> &'static [Timing] {
    if Subject::is_live(scene) { Timing::value_variants() } else { &[Timing::Leq, Timing::Maximum] }
}

fn shown_timing(scene: &Scene<'_>) -> Timing {
    Some(scene.settings.sections.get::<OctavesSettings>().timing)
        .filter(|chosen| timings(scene).contains(chosen))
        .unwrap_or(Timing::Leq)
}

impl Tab for OctavesTab {
    type Gauge = PerChannel<OctavesGauge>;
    const NAME: &str = "Octaves";
    const PURPOSE: &str = "Fractional-octave levels";

    fn recipe(&self, scene: &Scene<'_>, _: SampleRate) -> Option<OctavesRecipe> {
        let (analysis, OctavesSettings { fraction, weighting, .. }) =
            (scene.measured(), scene.settings.sections.get());
        Some(OctavesRecipe {
            fraction,
            weighting,
            calibration: scene.calibration(),
            channel: analysis.channel,
            precision: analysis.precision,
            is_live: Subject::is_live(scene),
            is_only_leq: false,
        })
    }

    fn controls_ui(&mut self, ui: &mut Ui, pane: &mut Pane<'_, Self>, actions: &mut Actions) {
        let scene = pane.scene;
        let (timings, shown) = (timings(scene), shown_timing(scene));
        let mut settings = scene.settings.sections.get::<OctavesSettings>();
        let picker = Picker { name: "Band width", help: "The width of each band", width: 112.0 };
        picker.choose(ui, &mut settings.fraction, Fraction::ALL, |fraction| fraction.to_string());

        let name = |weighting: Weighting| format!("{weighting}-weighted");
        let picker = Picker { name: "Band weighting", help: "How much each frequency counts", width: 110.0 };
        picker.show(ui, name(settings.weighting), |ui| {
            for &weighting in Weighting::value_variants() {
                if entry(ui, weighting == settings.weighting, &name(weighting), &purpose(&weighting))
                    .clicked()
                {
                    settings.weighting = weighting;
                }
            }
        });
        let picker = Picker { name: "Time weighting", help: "How the bars follow the sound", width: 98.0 };
        picker.show(ui, shown.to_string(), |ui| {
            for &timing in timings {
                if entry(ui, timing == shown, &timing.to_string(), &purpose(&timing)).clicked() {
                    settings.timing = timing;
                }
            }
        });
        actions.set_section(scene.settings, &settings);
        pane.reset_ui(ui);

        let reading = pane.reading.clone();
        let trace = reading.as_ref().and_then(|octaves| octaves.trace(shown, scene.calibration().spl_offset));
        let remark = if settings.weighting == Weighting::Z {
            String::new()
        } else {
            format!(" ({})", settings.weighting)
        };
        traces::menu_with_remark_ui(ui, scene, actions, trace.map(Arc::new).as_ref(), &remark);
        let button = ui.add_enabled(reading.is_some(), Button::new("Save data"));
        if let (true, Some(octaves)) =
            (button.on_hover_text("Save the bars as CSV or NPY").clicked(), reading)
        {
            actions.push(Action::save_sheet(octaves.sheet(shown, scene.calibration().spl_offset)));
        }
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        let scene = pane.scene;
        let Some((octaves, rate)) = pane.reading.as_deref().zip(pane.rate()) else { return };
        if let Some(recipe) = &self.recipe(scene, rate) {
            Bars { octaves, recipe, timing: shown_timing(scene), rate, traces: Traces::of(scene) }
                .ui(ui, &mut self.zoom);
        }
    }
}

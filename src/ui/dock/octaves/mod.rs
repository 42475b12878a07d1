//! The Octaves tab: a bar for each band, and their total.

mod bars;

use clap::ValueEnum;
use egui::{Button, Ui};

use self::bars::Bars;
use super::Tab;
use super::chart::Zoom;
use super::watch::Watch;
use crate::analysis::loudest::PerChannel;
use crate::analysis::octaves::{OctavesGauge, Setup};
use crate::dsp::Weighting;
use crate::settings::octaves::{Fraction, Timing};
use crate::ui::screen::Scene;
use crate::ui::widgets::{Picker, entry, purpose};

#[derive(Default)]
pub(super) struct OctavesTab {
    pub(super) watch: Watch<PerChannel<OctavesGauge>>,
    zoom: Zoom,
}

/// The timings that suit what is measured. A span has no present for Fast and Slow to show.
fn timings(scene: &Scene<'_>) -> &'static [Timing] {
    if scene.dock_is_live() { Timing::value_variants() } else { &[Timing::Leq, Timing::Maximum] }
}

fn shown_timing(scene: &Scene<'_>) -> Timing {
    Some(scene.settings.octaves.timing)
        .filter(|chosen| timings(scene).contains(chosen))
        .unwrap_or(Timing::Leq)
}

impl Tab for OctavesTab {
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let (timings, shown) = (timings(scene), shown_timing(scene));
        let settings = &mut scene.settings.octaves;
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
        self.watch.reset_ui(ui, scene);

        let reading = scene.snapshot.dock.octaves.reading.clone();
        let button = ui.add_enabled(reading.is_some(), Button::new("Save data"));
        if let (true, Some(octaves)) =
            (button.on_hover_text("Save the bars as CSV or NPY").clicked(), reading)
        {
            scene.save_sheet(octaves.sheet(shown, scene.calibration().spl_offset));
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let (analysis, settings) = (scene.dock_analysis(), &scene.settings.octaves);
        let setup = Setup {
            fraction: settings.fraction,
            weighting: settings.weighting,
            calibration: scene.calibration(),
            channel: analysis.channel,
            precision: analysis.precision,
            is_live: scene.dock_is_live(),
            is_only_leq: false,
        };
        self.watch.want(scene, setup.clone());
        let reading = self.watch.reading_ui(ui, scene, &scene.snapshot.dock.octaves);
        if let Some((octaves, take)) = reading.zip(scene.take) {
            let bars =
                Bars { octaves, setup: &setup, timing: shown_timing(scene), rate: take.tape.format().rate };
            bars.ui(ui, &mut self.zoom);
        }
    }
}

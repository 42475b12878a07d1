//! The Distortion tab: a tone's figures, beside its spectrum.

mod plot;
mod readouts;

use egui::{DragValue, RichText, Ui};

use super::Tab;
use super::chart::Zoom;
use super::watch::Watch;
use crate::analysis::distortion::{DistortionGauge, DistortionRecipe};
use crate::analysis::loudest::PerChannel;
use crate::settings::distortion::HighestOrder;
use crate::settings::{DisplaySettings, FrequencyRange};
use crate::ui::screen::Scene;
use crate::ui::theme;
use crate::ui::widgets::Picker;
use crate::units::Hz;

const BANDWIDTHS: [[f64; 2]; 5] =
    [[20.0, 20e3], [400.0, 20e3], [20.0, 40e3], [20.0, 80e3], [0.0, DisplaySettings::HIGHEST_HZ]];

#[derive(Default)]
pub(super) struct DistortionTab {
    pub(super) watch: Watch<PerChannel<DistortionGauge>>,
    zoom: Zoom,
}

impl Tab for DistortionTab {
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let settings = &mut scene.settings.distortion;
        ui.label(RichText::new("Harmonics up to").color(theme::DIM));
        let mut order = settings.harmonics.get();
        ui.add(DragValue::new(&mut order).range(HighestOrder::LIMITS).speed(0.1).update_while_editing(false))
            .accessible_name("Last harmonic")
            .on_hover_text(
                "The last harmonic that counts as distortion. Higher ones count as noise. Drag or type.",
            );
        settings.harmonics = order.try_into().unwrap_or(settings.harmonics);

        let options = BANDWIDTHS.into_iter().filter_map(|edges| edges.map(Hz).try_into().ok());
        let name = |band: FrequencyRange| match band.get() {
            [Hz(0.0), Hz(DisplaySettings::HIGHEST_HZ)] => "Full band".to_owned(),
            [low, high] => format!("{low} to {high}"),
        };
        let picker = Picker {
            name: "Bandwidth",
            help: "The frequencies at which distortion and noise count",
            width: 140.0,
        };
        picker.choose(ui, &mut settings.freq, options, name);
        self.watch.reset_ui(ui, scene);
        let reading =
            scene.snapshot.dock.distortion.reading.as_ref().filter(|reading| reading.figures.is_ok());
        if let Some(worst) = reading.filter(|_| scene.dock_compares_channels()) {
            ui.label(RichText::new(format!("Worst: channel {}", worst.channel)).color(theme::DIM))
                .on_hover_text("Of the channels that have the tone, this one has the greatest THD+N");
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let (settings, channel) = (scene.settings.distortion, scene.dock_analysis().channel);
        let (calibration, is_live) = (scene.calibration_of(channel), scene.dock_is_live());
        self.watch
            .want(scene, DistortionRecipe { settings, channel, calibration: calibration.clone(), is_live });
        let shown = &scene.snapshot.dock.distortion;
        let Some((distortion, take)) = self.watch.reading_ui(ui, scene, shown).zip(scene.take) else {
            return;
        };

        let (area, rate) = (ui.max_rect(), take.tape.format().rate);
        let (left, right) =
            area.split_left_right_at_x(area.left() + (0.33 * area.width()).clamp(354.0, 480.0));
        let band = distortion.figures.as_ref().map_or(settings.band(rate.nyquist()), |figures| figures.band);
        readouts::ui(ui, left, distortion.figures.as_ref().ok(), band);
        let view = plot::View { frequencies: scene.display().axis(rate), rate, band, calibration };
        plot::ui(ui, right, distortion, &view, &mut self.zoom);
        if shown.progress.is_none() {
            plot::notes_ui(ui, right, distortion, is_live);
        }
    }
}

//! The Loudness tab: readouts, and loudness against time.

mod plot;
mod readouts;

use egui::{DragValue, RichText, Ui};

use super::chart::Zoom;
use super::tab::{Pane, Tab};
use crate::measure::loudness::settings::{LoudnessSettings, Target};
use crate::measure::loudness::{LoudnessGauge, Speakers};
use crate::plot::ticks::typeset;
use crate::ui::action::Actions;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::ui::widgets::{Picker, entry};
use crate::units::SampleRate;

#[derive(Default)]
pub(super) struct LoudnessTab {
    zoom: Zoom,
}

impl Tab for LoudnessTab {
    type Gauge = LoudnessGauge;
    const NAME: &str = "Loudness";
    const PURPOSE: &str = "LUFS, true peak and correlation";

    fn recipe(&self, _: &Scene<'_>, _: SampleRate) -> Option<()> {
        Some(())
    }

    fn controls_ui(&mut self, ui: &mut Ui, pane: &mut Pane<'_, Self>, actions: &mut Actions) {
        let scene = pane.scene;
        let mut settings = scene.settings.sections.get::<LoudnessSettings>();
        let target = &mut settings.target;
        ui.label(RichText::new("Target").color(theme::DIM));
        let preset = Target::PRESETS.into_iter().find(|(_, preset)| *preset == *target);
        let picker = Picker { name: "Target preset", help: "A common loudness target", width: 112.0 };
        picker.show(ui, preset.map_or("Custom", |(name, _)| name), |ui| {
            for (name, preset) in Target::PRESETS {
                if entry(ui, preset == *target, name, &typeset(format!("{} LUFS", preset.lufs()))).clicked() {
                    *target = preset;
                }
            }
        });
        let mut lufs = target.lufs();
        // A target is never positive, so one that is typed without its sign has one meaning.
        let parse = |text: &str| {
            let number = text.to_lowercase().replace('−', "-").replace(',', ".");
            number.trim().trim_end_matches("lufs").trim().parse().ok().map(|lufs: f64| 0.0 - lufs.abs())
        };
        let field =
            DragValue::new(&mut lufs).range(Target::LIMITS).speed(0.1).max_decimals(1).suffix(" LUFS");
        ui.add(field.custom_formatter(|lufs, _| typeset(format!("{lufs:.1}"))).custom_parser(parse))
            .accessible_name("Target loudness")
            .on_hover_text("The integrated loudness to aim for. Drag or type.");
        *target = lufs.try_into().unwrap_or(*target);
        actions.set_section(scene.settings, &settings);
        pane.reset_ui(ui);
        let speakers = scene.take.map(|take| Speakers::of(take.tape.format()));
        if let Some(speakers) = speakers.filter(|speakers| speakers.is_assumed) {
            ui.add(
                egui::Label::new(
                    RichText::new(format!("Assuming {}", speakers.text())).color(theme::WARNING),
                )
                .truncate(),
            )
            .on_hover_text(
                "The file names no layout. Surrounds weigh more, and the LFE channel is left out.",
            );
        }
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        let scene = pane.scene;
        match pane.reading.as_deref().zip(pane.rate()) {
            Some((Ok(loudness), rate)) => {
                let (area, target) =
                    (ui.max_rect(), scene.settings.sections.get::<LoudnessSettings>().target.lufs());
                let (left, right) =
                    area.split_left_right_at_x(area.left() + (0.4 * area.width()).clamp(330.0, 480.0));
                readouts::ui(ui, left, loudness, target, pane.is_live);
                plot::Plot { history: &loudness.history, rate, target, is_live: pane.is_live }.ui(
                    ui,
                    right,
                    &mut self.zoom,
                );
            }
            Some((Err(reason), _)) => {
                let text =
                    RichText::new(format!("{reason}. Choose another input or file.")).color(theme::DIM);
                ui.centered_and_justified(|ui| ui.label(text));
            }
            None => {}
        }
    }
}

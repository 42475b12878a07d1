//! The tab of the example in CONTRIBUTING.md. Only tests have it.

use egui::Ui;

use super::tab::{Pane, Tab};
use crate::measure::crest::CrestGauge;
use crate::ui::scene::Scene;
use crate::units::SampleRate;

#[derive(Default)]
pub(super) struct CrestTab;

impl Tab for CrestTab {
    type Gauge = CrestGauge;
    const NAME: &str = "Crest";
    const PURPOSE: &str = "How far the greatest sample lies above the RMS level";

    fn recipe(&self, _: &Scene<'_>, _: SampleRate) -> Option<()> {
        Some(())
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        if let Some(Some(crest)) = pane.reading.as_deref() {
            ui.label(format!("Crest factor: {crest:.2} dB"));
        }
    }
}

//! SKELETON.

use egui::Ui;

use super::Tab;
use super::watch::Watch;
use crate::analysis::loudness::LoudnessGauge;
use crate::ui::screen::Scene;

#[derive(Default)]
pub(super) struct LoudnessTab {
    pub(super) watch: Watch<LoudnessGauge>,
}

impl Tab for LoudnessTab {
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        self.watch.reset_ui(ui, scene);
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        self.watch.want(scene, ());
        let _reading = self.watch.reading_ui(ui, scene, &scene.snapshot.dock.loudness);
    }
}

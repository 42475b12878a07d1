//! The right column: the meters, the tuner and the selection.

mod meters;
mod selection;
mod tuner;

use egui::{ScrollArea, Ui, UiBuilder};

use super::action::Actions;
use super::scene::Scene;
use super::theme;

const WIDTH: f32 = 224.0;
/// In a narrow window, with and without anything under the meters.
const NARROW_WIDTH: f32 = 204.0;
const FOLDED_WIDTH: f32 = 108.0;

#[derive(Default)]
pub(super) struct Column {
    has_selection: bool,
}

impl Column {
    pub(super) fn width(&mut self, ui: &Ui, scene: &Scene<'_>) -> f32 {
        let has_selection = scene.selection().is_some() || scene.picked().is_some();
        // The plot must keep its width under a drag.
        if !theme::is_narrow(ui) || ui.ctx().dragged_id().is_none() {
            self.has_selection = has_selection;
        }
        match (theme::is_narrow(ui), self.has_selection || has_tuner(scene)) {
            (false, _) => WIDTH,
            (true, true) => NARROW_WIDTH,
            (true, false) => FOLDED_WIDTH,
        }
    }

    /// Returns whether the meters are pointed at.
    pub(super) fn ui(&self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) -> bool {
        let area = ui.max_rect();
        let below = if self.has_selection { selection::height(scene) } else { 0.0 }
            + if has_tuner(scene) { tuner::HEIGHT } else { 0.0 };
        let room = area.height() - below;
        let (top, rest) = area.split_top_bottom_at_y(
            area.top() + if room < meters::LEAST_UPRIGHT { meters::LYING_HEIGHT } else { room },
        );
        let is_pointed_at = meters::ui(&mut ui.new_child(UiBuilder::new().max_rect(top)), scene, actions);
        if below > 0.0 && rest.is_positive() {
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(rest));
            ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                if self.has_selection {
                    selection::ui(ui, scene, actions);
                }
                if has_tuner(scene) {
                    tuner::ui(ui, scene, actions);
                }
            });
        }
        is_pointed_at
    }
}

fn has_tuner(scene: &Scene<'_>) -> bool {
    scene.settings.display.pitch && scene.take.is_some()
}

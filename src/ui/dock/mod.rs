//! The measurement tabs under the spectrogram. The dock starts closed.

mod axis;
mod chart;
#[cfg(test)]
mod crest;
mod distortion;
mod loudness;
mod octaves;
mod parts;
mod peaks;
mod readout;
mod spectrum;
mod tab;
pub(super) mod traces;
mod transfer;

use egui::{Align, Button, Frame, Key, Layout, Margin, Panel, RichText, ScrollArea, Stroke, Ui, vec2};

use self::tab::{AnyTab, Subject, boxed};
use super::action::{Action, Actions};
use super::keys::pressed;
use super::scene::Scene;
use super::theme;
use crate::engine::MeasureRequest;

const HEADER_HEIGHT: f32 = 36.0;
/// The height that the dock leaves for its header, the tool bar and the spectrogram.
const LEAST_STAGE: f32 = 230.0;
/// Below this width, a tab's controls have a row of their own.
const WIDE: f32 = 1150.0;
const SUBJECT_HELP: &str =
    "What is measured: the selection's time span at every frequency, or else the input or the whole file";

/// The number keys open the tabs in this order.
pub(super) struct Dock(Vec<Box<dyn AnyTab>>);

impl Default for Dock {
    fn default() -> Self {
        Self(vec![
            boxed::<spectrum::SpectrumTab>(),
            boxed::<peaks::PeaksTab>(),
            boxed::<octaves::OctavesTab>(),
            boxed::<loudness::LoudnessTab>(),
            boxed::<distortion::DistortionTab>(),
            boxed::<transfer::TransferTab>(),
            #[cfg(test)]
            boxed::<crest::CrestTab>(),
        ])
    }
}

impl Dock {
    /// Returns what the tabs want measured. A live measurement goes on behind another tab, until the dock is closed.
    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) -> Vec<MeasureRequest> {
        let (room, is_wide) = (ui.available_height(), ui.available_width() > WIDE);
        let open = self.0.iter().position(|tab| Some(tab.name().0) == scene.tools.tab.as_deref());
        let requests = self
            .0
            .iter_mut()
            .enumerate()
            .filter_map(|(index, tab)| tab.request(scene, open.map(|open| open == index)))
            .collect();
        if let Some(open) = open {
            let frame = Frame::new().fill(theme::GROUND).inner_margin(Margin::symmetric(12, 6));
            let panel = Panel::bottom("dock").frame(frame).resizable(true).show_separator_line(false);
            let sizes = (room * 0.25).min(150.0)..=(room * 0.72).min(room - LEAST_STAGE).max(room * 0.25);
            panel.default_size((room * 0.36).max(190.0)).size_range(sizes).show(ui, |ui| {
                ui.take_available_space();
                if !is_wide {
                    controls_ui(ui, scene, actions, &mut *self.0[open]);
                }
                // A pane that asked for more room would make the dock grow.
                let ui = &mut ui.new_child(
                    egui::UiBuilder::new().id_salt(open).max_rect(ui.available_rect_before_wrap()),
                );
                ui.shrink_clip_rect(ui.max_rect().expand(6.0));
                self.0[open].ui(ui, scene);
            });
        }
        let frame = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(12, 0));
        let header = Panel::bottom("dock tabs").frame(frame).resizable(false).show_separator_line(false);
        header.exact_size(HEADER_HEIGHT).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                self.names_ui(ui, open, actions);
                let Some(open) = open else { return };
                ui.add_space(14.0);
                if let Some(label) = Subject::of(scene).map(|subject| subject.label(scene)) {
                    ui.label(RichText::new(label).font(theme::small()).color(theme::ACCENT))
                        .on_hover_text(SUBJECT_HELP);
                }
                if is_wide {
                    ui.add_space(14.0);
                    controls_ui(ui, scene, actions, &mut *self.0[open]);
                }
            })
        });
        requests
    }

    fn names_ui(&self, ui: &mut Ui, open: Option<usize>, actions: &mut Actions) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 9.0;
        for (index, (name, purpose)) in self.0.iter().map(|tab| tab.name()).enumerate() {
            let (is_open, key) = (open == Some(index), (index + 1).to_string());
            let text = RichText::new(name).color(if is_open { theme::TEXT } else { theme::DIM });
            let button = ui
                .add(Button::new(text).frame_when_inactive(false))
                .on_hover_text(format!("{purpose} ({key})"));
            if is_open {
                ui.painter().hline(
                    button.rect.x_range().shrink(9.0),
                    ui.max_rect().bottom() - 1.0,
                    Stroke::new(2.0, theme::ACCENT),
                );
            }
            if button.clicked() || Key::from_name(&key).is_some_and(|key| pressed(ui, key)) {
                actions.push(Action::OpenTab((!is_open).then(|| name.to_owned())));
            }
        }
    }
}

fn controls_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, tab: &mut dyn AnyTab) {
    ScrollArea::horizontal().show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.spacing_mut().button_padding = [9.0, 3.0].into();
        ui.style_mut().override_font_id = Some(theme::regular(12.0));
        let size = vec2(
            ui.available_width(),
            if ui.available_height() < 40.0 { ui.available_height() } else { 24.0 },
        );
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            tab.controls_ui(ui, scene, actions)
        });
    });
}

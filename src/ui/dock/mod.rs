//! The measurement tabs under the spectrogram. The dock starts closed.

mod chart;
mod distortion;
mod loudness;
mod octaves;
mod peaks;
mod readout;
mod spectrum;
pub(super) mod traces;
mod transfer;
mod watch;

use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, Rect, RichText, ScrollArea, Stroke, Ui};

use self::distortion::DistortionTab;
use self::loudness::LoudnessTab;
use self::octaves::OctavesTab;
use self::peaks::PeaksTab;
use self::spectrum::SpectrumTab;
use self::transfer::TransferTab;
use self::watch::Subject;
use super::screen::Scene;
use super::widgets::choice_ui;
use super::{help, theme};
use crate::engine::Wishes;
use crate::settings::spectrum::Smoothing;

const HEADER_HEIGHT: f32 = 36.0;
/// The height that the dock leaves for its header, the tool bar and the spectrogram.
const LEAST_STAGE: f32 = 230.0;
/// Below this width, a tab's controls have a row of their own.
const WIDE: f32 = 1150.0;

/// One measurement's pane.
trait Tab {
    /// A row of a few compact controls.
    fn controls_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>);

    /// The readings. This is also where the tab says what it wants measured.
    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>);
}

#[derive(Default)]
pub(super) struct Dock {
    /// The index of the tab that shows.
    open: Option<usize>,
    spectrum: SpectrumTab,
    peaks: PeaksTab,
    octaves: OctavesTab,
    loudness: LoudnessTab,
    distortion: DistortionTab,
    transfer: TransferTab,
}

impl Dock {
    /// Each tab's name and tooltip. The number keys open them in this order.
    fn tabs(&mut self) -> [(&'static str, &'static str, &mut dyn Tab); 6] {
        [
            ("Spectrum", "Averages, percentiles and stored traces", &mut self.spectrum),
            ("Peaks", "The strongest tones, hum and feedback", &mut self.peaks),
            ("Octaves", "Fractional-octave levels", &mut self.octaves),
            ("Loudness", "LUFS, true peak and correlation", &mut self.loudness),
            ("Distortion", "THD, noise and harmonics of a tone", &mut self.distortion),
            ("Transfer", "Magnitude, phase and delay between two channels", &mut self.transfer),
        ]
    }

    /// What the tabs want measured. A live measurement goes on behind another tab, until the dock is closed.
    pub(super) fn wishes(&mut self) -> Wishes {
        let is_open = self.open.is_some();
        Wishes {
            spectrum: self.spectrum.watch.wish(is_open),
            peaks: self.peaks.watch.wish(is_open),
            octaves: self.octaves.watch.wish(is_open),
            loudness: self.loudness.watch.wish(is_open),
            distortion: self.distortion.watch.wish(is_open),
            transfer: self.transfer.watch.wish(is_open),
        }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let (room, is_wide) = (ui.available_height(), ui.available_width() > WIDE);
        if let Some(open) = self.open {
            let frame = Frame::new().fill(theme::GROUND).inner_margin(Margin::symmetric(12, 6));
            let panel = Panel::bottom("dock").frame(frame).resizable(true).show_separator_line(false);
            let sizes = (room * 0.25).min(150.0)..=(room * 0.72).min(room - LEAST_STAGE).max(room * 0.25);
            panel.default_size((room * 0.36).max(190.0)).size_range(sizes).show(ui, |ui| {
                ui.take_available_space();
                let tab = &mut *self.tabs()[open].2;
                if !is_wide {
                    ScrollArea::horizontal().show(ui, |ui| controls_ui(ui, scene, tab));
                }
                // A pane that asked for more room would make the dock grow.
                let pane = egui::UiBuilder::new().id_salt(open).max_rect(ui.available_rect_before_wrap());
                let ui = &mut ui.new_child(pane);
                ui.shrink_clip_rect(ui.max_rect().expand(6.0));
                tab.ui(ui, scene);
            });
        }
        let frame = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(12, 0));
        let header = Panel::bottom("dock tabs").frame(frame).resizable(false).show_separator_line(false);
        header
            .exact_size(HEADER_HEIGHT)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.header_ui(ui, scene, is_wide)));
    }

    fn header_ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, is_wide: bool) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 9.0;
        let mut open = self.open;
        for (index, (name, purpose, _)) in self.tabs().into_iter().enumerate() {
            let (is_open, key) = (open == Some(index), (index + 1).to_string());
            let text = RichText::new(name).color(if is_open { theme::TEXT } else { theme::DIM });
            let button = ui
                .add(Button::new(text).frame_when_inactive(false))
                .on_hover_text(format!("{purpose} ({key})"));
            if is_open {
                let y = ui.max_rect().bottom() - 1.0;
                ui.painter().hline(button.rect.x_range().shrink(9.0), y, Stroke::new(2.0, theme::ACCENT));
            }
            if button.clicked() || egui::Key::from_name(&key).is_some_and(|key| help::pressed(ui, key)) {
                open = (!is_open).then_some(index);
            }
        }
        // The pane has been drawn for this frame, and wishes for its audio in the next.
        let Some(shown) = std::mem::replace(&mut self.open, open).filter(|&shown| Some(shown) == open) else {
            return;
        };
        ui.add_space(14.0);
        if let Some(subject) = Subject::of(scene) {
            ui.label(RichText::new(subject.label(scene)).font(theme::small()).color(theme::ACCENT))
                .on_hover_text("What is measured: the selection's time span at every frequency, or else the input or the whole file");
        }
        if is_wide {
            ui.add_space(14.0);
            ScrollArea::horizontal().show(ui, |ui| controls_ui(ui, scene, self.tabs()[shown].2));
        }
    }
}

fn controls_ui(ui: &mut Ui, scene: &mut Scene<'_>, tab: &mut dyn Tab) {
    ui.spacing_mut().interact_size.y = 24.0;
    ui.spacing_mut().item_spacing.x = 5.0;
    ui.spacing_mut().button_padding = [9.0, 3.0].into();
    ui.style_mut().override_font_id = Some(theme::regular(12.0));
    let size = egui::vec2(
        ui.available_width(),
        if ui.available_height() < 40.0 { ui.available_height() } else { 24.0 },
    );
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| tab.controls_ui(ui, scene));
}

/// Says in the middle of `area` why there is nothing to show.
fn message_ui(ui: &mut Ui, area: Rect, text: &str) {
    let area = Rect::from_center_size(area.center(), area.size().min([520.0, 200.0].into()));
    let text = ui.painter().layout(text.to_owned(), theme::regular(13.0), theme::DIM, area.width());
    // A label that wraps by itself would be justified here, with uneven spaces.
    ui.place(area, Label::new(text));
}

/// A message that begins in lower case, as a sentence.
fn sentence(message: impl std::fmt::Display) -> String {
    let mut text = format!("{message}.");
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

fn smoothing_ui(ui: &mut Ui, smoothing: &mut Smoothing) {
    let widths = Smoothing::ALL.map(|width| {
        let help = width.octaves().map(|_| format!("Average the power over {width} octave"));
        (width, width.to_string(), help.unwrap_or_else(|| "Show every bin".to_owned()))
    });
    choice_ui(ui, "SMOOTHING, OCTAVES", smoothing, widths);
}

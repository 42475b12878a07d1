//! The overlay that lists every key and gesture.

use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::tools::Aids;

const MOVING: [(&str, &str); 12] = [
    ("Wheel", "Zoom time around the pointer"),
    ("Alt + wheel", "Zoom frequency, like the wheel on its axis"),
    ("Pinch, Ctrl + wheel", "Zoom both"),
    ("Drag, Shift + wheel", "Pan; the overview can be dragged too"),
    ("← → ↑ ↓", "Pan"),
    ("+ and −", "Zoom time"),
    ("Page Up, Page Down", "Zoom frequency"),
    ("W", "Show the whole take"),
    ("L", "Return to live"),
    ("Space", "Pause or resume; in a file, play or stop"),
    ("Z", "Zoom to the selection"),
    ("V", "The next mode: multi, sharp or both"),
];
const DOING: [(&str, &str); 18] = [
    ("Shift + drag, right drag", "Select a box"),
    ("A, Esc", "Select the view, or nothing"),
    ("P", "Play the selection or the view"),
    ("M", "Add a marker at the pointer"),
    ("Enter", "Make the selection an annotation"),
    ("Delete", "Delete the picked annotation"),
    ("Ctrl + Z, Ctrl + Shift + Z", "Undo and redo"),
    ("H, K, D, T", "Harmonics, piano, persistence, clock"),
    ("N", "The pitch line and the tuner"),
    ("R", "Record, or stop recording"),
    ("G, Esc", "Open the generator, or stop its sound"),
    ("Ctrl + O", "Open a file; or drop one here"),
    ("Ctrl + S", "Save the selection or the take as WAV"),
    ("Ctrl + E", "Save the view as PNG"),
    ("1, 2, 3 …", "Open or close a measurement tab"),
    ("S", "Settings"),
    ("?, F1", "This list"),
    ("Ctrl + Q", "Quit"),
];

pub(super) fn overlay_ui(ui: &Ui, scene: &Scene<'_>, actions: &mut Actions) {
    if !scene.tools.aids.shows_help {
        return;
    }
    let frame = egui::Frame::popup(ui.style()).inner_margin(22);
    let modal = Modal::new(Id::unique("help")).frame(frame).show(ui.ctx(), |ui| {
        ui.heading("Keys and gestures");
        ui.add_space(8.0);
        ui.spacing_mut().interact_size.y = 18.0;
        let room = (ui.ctx().content_rect().height() - 140.0).clamp(60.0, 520.0);
        ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
            Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
                for (keys, action) in MOVING.into_iter().chain([("", "")]).chain(DOING) {
                    ui.label(RichText::new(keys).color(theme::ACCENT));
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
    });
    if modal.should_close() {
        actions.push(Action::SetAids(Aids { shows_help: false, ..scene.tools.aids }));
    }
}

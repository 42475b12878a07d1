//! The keys that don't depend on the pointer, and the overlay that lists every key and gesture.

use egui::{Grid, Id, Key, Modal, Modifiers, RichText, ScrollArea, Ui};

use super::screen::Scene;
use super::theme;
use crate::engine::Command;

const TYPING: &str = "typing";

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
const DOING: [(&str, &str); 15] = [
    ("Shift + drag, right drag", "Select a box"),
    ("A, Esc", "Select the view, or nothing"),
    ("P", "Play the selection or the view"),
    ("M", "Add a marker at the pointer"),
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

/// Starts a frame. Keys that went to a text field are no shortcuts, even if Enter leaves it in the same frame.
pub(super) fn note_typing(ui: &Ui) {
    let is_typing = ui.ctx().text_edit_focused();
    ui.data_mut(|data| data.insert_temp(Id::unique(TYPING), is_typing));
}

/// Whether `key` was pressed without Ctrl or Alt, and not in a text field.
pub(super) fn pressed(ui: &Ui, key: Key) -> bool {
    presses(ui, key) > 0
}

/// How often. A slow frame may hold several presses.
fn presses(ui: &Ui, key: Key) -> usize {
    let is_free = ui.input(|input| input.modifiers.matches_logically(Modifiers::NONE));
    let was_typing = ui.data(|data| data.get_temp(Id::unique(TYPING))).unwrap_or(false);
    match is_free && !was_typing && !ui.ctx().text_edit_focused() {
        true => ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)),
        false => 0,
    }
}

pub(super) fn shortcuts(ui: &Ui, scene: &mut Scene<'_>) {
    let with_control = |key| ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
    let tools = &mut *scene.tools;
    tools.shows_settings ^= pressed(ui, Key::S);
    tools.shows_harmonics ^= pressed(ui, Key::H);
    tools.shows_piano ^= pressed(ui, Key::K);
    scene.settings.display.persistence ^= pressed(ui, Key::D);
    scene.settings.display.pitch ^= pressed(ui, Key::N);
    tools.shows_clock ^= pressed(ui, Key::T);
    tools.shows_help ^= pressed(ui, Key::Questionmark) || pressed(ui, Key::F1);
    if !tools.shows_help && !egui::Popup::is_any_open(ui.ctx()) && pressed(ui, Key::Escape) {
        tools.selection = None;
        scene.commands.push(Command::StopListening);
    }
    // Space presses the control that has the focus, if one has.
    if !ui.ctx().egui_wants_keyboard_input() && pressed(ui, Key::Space) {
        scene.toggle_pause();
    }
    for _ in 0..presses(ui, Key::V) {
        scene.settings.display.mode = scene.settings.display.mode.next();
    }
    if pressed(ui, Key::L) {
        scene.go_live();
    }
    if pressed(ui, Key::P) {
        scene.toggle_listening();
    }
    if pressed(ui, Key::R) {
        scene.toggle_recording();
    }
    if with_control(Key::O) {
        scene.open_file();
    }
    if with_control(Key::E) {
        scene.save_picture();
    }
    let Some(take) = scene.take else { return };
    if pressed(ui, Key::W) {
        scene.timeline.show_whole(take);
    }
    if pressed(ui, Key::A) {
        scene.tools.selection = scene.view_as_selection();
        scene.timeline.pause();
    }
    if with_control(Key::S) {
        scene.save_audio(scene.selection().map_or(take.tape.span(), |selection| selection.span));
    }
}

pub(super) fn overlay_ui(ui: &Ui, is_shown: &mut bool) {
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
    *is_shown &= !modal.should_close();
}

//! Whether a key was pressed as a shortcut.

use egui::{Id, Key, Modifiers, Ui};

pub(super) const TYPING: &str = "typing";

/// Starts a frame. Keys that went to a text field or to a question are no shortcuts, even if Enter ends it in the same frame.
pub(super) fn note_typing(ui: &Ui, is_asking: bool) {
    let is_typing = is_asking || ui.ctx().text_edit_focused();
    ui.data_mut(|data| data.insert_temp(Id::unique(TYPING), is_typing));
}

pub(super) fn are_shortcuts_on(ui: &Ui) -> bool {
    !ui.data(|data| data.get_temp(Id::unique(TYPING))).unwrap_or(false) && !ui.ctx().text_edit_focused()
}

/// Whether `key` was pressed without Ctrl or Alt, and not in a text field.
pub(super) fn pressed(ui: &Ui, key: Key) -> bool {
    presses(ui, key) > 0
}

/// How often. A slow frame may hold several presses.
pub(super) fn presses(ui: &Ui, key: Key) -> usize {
    let is_free = ui.input(|input| input.modifiers.matches_logically(Modifiers::NONE));
    match is_free && are_shortcuts_on(ui) {
        true => ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)),
        false => 0,
    }
}

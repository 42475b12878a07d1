//! Whether a key was pressed as a shortcut.

use egui::{Event, Id, Key, Modifiers, Popup, Ui};

const TYPING: &str = "typing";
/// These give the keyboard to a label, which appears only in the next frame.
const BEFORE_TYPING: [Key; 2] = [Key::Enter, Key::M];

#[derive(Default)]
pub(super) struct Keys {
    /// What was typed in the last frame after one of those keys.
    held_back: Vec<Event>,
    /// Whether a control had the focus or a menu was open. egui has then used an Escape before any pane sees it.
    was_in_use: bool,
}

impl Keys {
    /// Keys that go to a text field or to a question are no shortcuts, even if Enter ends it in the same frame.
    pub(super) fn start_frame(&mut self, ui: &Ui, is_taken: bool) {
        let is_typing = is_taken || ui.ctx().text_edit_focused();
        ui.data_mut(|data| data.insert_temp(Id::unique(TYPING), is_typing));
        ui.input_mut(|input| {
            input.events.splice(..0, self.held_back.drain(..));
            let starts_typing = |event: &Event| matches!(event, Event::Key { key, pressed: true, .. } if BEFORE_TYPING.contains(key));
            let Some(first) = input.events.iter().position(starts_typing).filter(|_| !is_typing) else { return };
            let is_typed = |event: &mut Event| matches!(event, Event::Key { pressed: true, .. } | Event::Text(_));
            // The key's own letter is dropped.
            let later = input.events.extract_if(first + 1.., is_typed).skip_while(|event| matches!(event, Event::Text(text) if text.eq_ignore_ascii_case("m")));
            self.held_back = later.collect();
        });
        if !self.held_back.is_empty() {
            ui.request_repaint();
        }
    }

    /// Whether Escape was pressed, with no field, control or menu to leave.
    pub(super) fn is_escape_free(&self, ui: &Ui) -> bool {
        !self.was_in_use && pressed(ui, Key::Escape)
    }

    pub(super) fn end_frame(&mut self, ui: &Ui) {
        self.was_in_use = ui.ctx().egui_wants_keyboard_input() || Popup::is_any_open(ui.ctx());
    }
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

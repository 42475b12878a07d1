//! Whether a key was pressed as a shortcut.

use egui::{Event, Id, Key, Modifiers, Popup, Ui};

use crate::workspace::Verdict;

const TYPING: &str = "typing";
/// These give the keyboard to a field, which takes it only in the next frame.
const BEFORE_TYPING: [Key; 3] = [Key::Enter, Key::M, Key::J];
/// Each of these is about the find that the last one led to.
const VERDICTS: [Key; 3] = [Key::Y, Key::Delete, Key::Backspace];

#[derive(Default)]
pub(super) struct Keys {
    /// What was typed in the last frame after one of those keys, or after the Enter that left a field.
    held_back: Vec<Event>,
    /// Whether a control had the focus or a menu was open. egui has then used an Escape before any pane sees it.
    was_in_use: bool,
}

impl Keys {
    /// Keys that go to a text field or to a question are no shortcuts. A slow frame may hold keys for both.
    pub(super) fn start_frame(&mut self, ui: &Ui, is_taken: bool) {
        let is_typing = is_taken || ui.ctx().text_edit_focused();
        ui.data_mut(|data| data.insert_temp(Id::unique(TYPING), is_typing));
        ui.input_mut(|input| {
            input.events.splice(..0, self.held_back.drain(..));
            let switches: &[Key] =
                if is_typing { &[Key::Enter] } else { &[BEFORE_TYPING, VERDICTS].concat() };
            self.held_back = typed_ahead(&mut input.events, switches);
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

/// Takes out of `events` what was typed after one of the `switches`, which lead into or out of a text field.
fn typed_ahead(events: &mut Vec<Event>, switches: &[Key]) -> Vec<Event> {
    let is_press_of = |event: &Event, keys: &[Key]| matches!(event, Event::Key { key, pressed: true, .. } if keys.contains(key));
    let Some(first) = events.iter().position(|event| is_press_of(event, switches)) else {
        return Vec::new();
    };
    let is_typed = |event: &mut Event| matches!(event, Event::Key { pressed: true, .. } | Event::Text(_));
    let mut later: Vec<_> = events.extract_if(first + 1.., is_typed).collect();
    let is_own_letter =
        |text: &str| Key::from_name(text).is_some_and(|key| is_press_of(&events[first], &[key]));
    if matches!(later.first(), Some(Event::Text(text)) if is_own_letter(text)) {
        later.remove(0);
    }
    later
}

pub(super) fn are_shortcuts_on(ui: &Ui) -> bool {
    !ui.data(|data| data.get_temp(Id::unique(TYPING))).unwrap_or(false) && !ui.ctx().text_edit_focused()
}

/// Whether `key` was pressed without Ctrl or Alt, and not in a text field.
pub(super) fn pressed(ui: &Ui, key: Key) -> bool {
    presses(ui, key) > 0
}

/// What a key says of the picked annotation.
pub(super) fn verdict(ui: &Ui) -> Option<Verdict> {
    let is_rejected = pressed(ui, Key::Delete) || pressed(ui, Key::Backspace);
    is_rejected.then_some(Verdict::Rejected).or(pressed(ui, Key::Y).then_some(Verdict::Confirmed))
}

/// How often. A slow frame may hold several presses.
pub(super) fn presses(ui: &Ui, key: Key) -> usize {
    let is_free = ui.input(|input| input.modifiers.matches_logically(Modifiers::NONE));
    match is_free && are_shortcuts_on(ui) {
        true => ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)),
        false => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_that_is_typed_ahead_keeps_its_first_letter() {
        let text = |letter: &str| Event::Text(letter.to_owned());
        for (key, expected) in [(Key::Enter, vec![text("m"); 2]), (Key::M, vec![text("m")])] {
            let press = Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Modifiers::NONE,
            };
            assert_eq!(typed_ahead(&mut vec![press, text("m"), text("m")], &BEFORE_TYPING), expected);
        }
    }
}

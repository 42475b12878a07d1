//! The keys that don't depend on the pointer.

use egui::{Key, Modifiers, Ui};

use super::action::{Action, Actions};
use super::keys::{are_shortcuts_on, pressed, presses};
use super::scene::Scene;
use crate::engine::Command;

pub(super) fn ui(ui: &Ui, scene: &Scene<'_>, actions: &mut Actions) {
    switches(ui, scene, actions);
    if !scene.tools.aids.shows_help && !egui::Popup::is_any_open(ui.ctx()) && pressed(ui, Key::Escape) {
        actions.extend([Action::Select(None), Command::StopListening.into()]);
    }
    // Space and Enter press the control that has the focus, if one has.
    let is_free = !ui.ctx().egui_wants_keyboard_input();
    let mut on = |is_pressed: bool, action: &dyn Fn() -> Option<Action>| {
        actions.extend(is_pressed.then(action).flatten())
    };
    let with_control = |key| ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
    on(is_free && pressed(ui, Key::Space), &|| scene.toggle_pause());
    on(pressed(ui, Key::L), &|| Some(Action::GoLive));
    on(pressed(ui, Key::P), &|| scene.toggle_listening());
    on(pressed(ui, Key::R), &|| scene.toggle_recording());
    on(pressed(ui, Key::W), &|| Some(Action::ShowWhole(scene.take?.tape.id())));
    on(with_control(Key::O), &|| Some(Action::open_audio()));
    on(with_control(Key::E), &|| scene.save_picture());
    on(with_control(Key::S), &|| {
        scene.save_audio(scene.selection().map_or(scene.take?.tape.span(), |selection| selection.span))
    });

    on(is_free && pressed(ui, Key::Enter), &|| Some(Action::Annotate(scene.selection()?.region())));
    on(pressed(ui, Key::Delete) || pressed(ui, Key::Backspace), &|| {
        scene.edit(scene.picked()?.0, None).map(Action::Edit)
    });
    // A text field has an undo of its own.
    if are_shortcuts_on(ui) {
        let redo = ui.input_mut(|input| {
            input.count_and_consume_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
                + input.count_and_consume_key(Modifiers::COMMAND, Key::Y)
        });
        let undo = ui.input_mut(|input| input.count_and_consume_key(Modifiers::COMMAND, Key::Z));
        actions.extend((0..undo).map(|_| Action::Undo).chain((0..redo).map(|_| Action::Redo)));
    }
    if scene.take.is_some() && pressed(ui, Key::A) {
        actions.extend([Action::Select(scene.view_as_selection()), Action::Pause]);
    }
}

fn switches(ui: &Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let mut aids = scene.tools.aids;
    aids.shows_settings ^= pressed(ui, Key::S);
    aids.shows_harmonics ^= pressed(ui, Key::H);
    aids.shows_piano ^= pressed(ui, Key::K);
    aids.shows_clock ^= pressed(ui, Key::T);
    aids.shows_help ^= pressed(ui, Key::Questionmark) || pressed(ui, Key::F1);
    actions.set(&scene.tools.aids, aids, Action::SetAids);

    let mut display = scene.settings.display;
    display.persistence ^= pressed(ui, Key::D);
    display.pitch ^= pressed(ui, Key::N);
    for _ in 0..presses(ui, Key::V) {
        display.mode = display.mode.next();
    }
    actions.set(&scene.settings.display, display, Action::SetDisplay);
}

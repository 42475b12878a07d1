//! Typing, and what Escape ends.

use super::annotations::annotations;
use super::*;
use crate::units::{Frame, Hz, Span};

#[test]
fn a_markers_name_is_no_shortcut_even_if_it_is_typed_within_one_frame() {
    let mut harness = desk_with_tone();
    let before = harness.state().screen.settings.clone();
    for letter in "mwinds".chars().map(String::from) {
        let key = Key::from_name(&letter).unwrap();
        let down = egui::Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: egui::Modifiers::NONE,
        };
        harness.input_mut().events.extend([down, egui::Event::Text(letter)]);
    }
    harness.run_steps(3);
    assert_eq!(annotations(&harness)[0].label, "winds");
    let screen = &harness.state().screen;
    assert!(screen.settings == before && screen.viewing.is_live() && screen.tools.aids.panel.is_none());
}

#[test]
fn escape_ends_one_thing_at_a_time() {
    let mut harness = desk_with_tone();
    for key in [Key::S, Key::A, Key::Enter] {
        press(&mut harness, key);
    }
    let open = |harness: &Harness<'_, Desk>| {
        let tools = &harness.state().screen.tools;
        [harness.ctx.text_edit_focused(), tools.picked.is_some(), tools.aids.panel.is_some()]
    };
    assert_eq!(open(&harness), [true; 3]);
    for expected in [[false, true, true], [false, false, true], [false; 3]] {
        press(&mut harness, Key::Escape);
        assert_eq!(open(&harness), expected);
    }
}

#[test]
fn a_selection_takes_typed_numbers_and_is_moved_and_resized() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::W);
    press(&mut harness, Key::A);
    for (field, text) in [("start", "0:01"), ("length", "500ms"), ("high", "2k"), ("low", "1000 Hz")] {
        type_into(&mut harness, &format!("Selection {field}"), text);
    }
    let selection = |harness: &Harness<'_, Desk>| harness.state().screen.tools.selection.unwrap();
    let typed = selection(&harness);
    assert_eq!(
        (typed.span, typed.band),
        (Span::new(Frame(48_000), Frame(72_000)), Some([Hz(1000.0), Hz(2000.0)]))
    );
    harness.get_by_label("Strongest: 1500.0 Hz, F#6");
    harness.get_by_label("Mid band: −20.0 dBFS");
    for (field, text, refusal) in [
        ("low", "3k", "must lie below"),
        ("start", "9", "lies outside the audio"),
        ("length", "long", "is not a time"),
    ] {
        type_into(&mut harness, &format!("Selection {field}"), text);
        harness.get_by_label_contains(refusal);
        assert_eq!(selection(&harness), typed);
    }

    let sixth = vec2(plot(&harness).width() / 6.0, 0.0);
    let [start, end] =
        ["start", "end"].map(|side| harness.get_by_label(&format!("Resize at the {side}")).rect().center());
    drag(&mut harness, start.lerp(end, 0.3), start.lerp(end, 0.3) + sixth);
    drag(&mut harness, end + sixth, end + 2.0 * sixth);
    let moved = selection(&harness);
    assert!(
        (moved.span.start.0 - 72_000).abs() < 200 && (moved.span.end.0 - 120_000).abs() < 200,
        "{moved:?}"
    );
    assert_eq!(moved.band, typed.band);
}

#[test]
fn markers_that_are_named_within_one_slow_frame_get_their_own_names() {
    let mut harness = desk_with_tone();
    let key = |key| key_down(key, egui::Modifiers::NONE);
    let text = |text: &str| egui::Event::Text(text.to_owned());
    for name in ["owl", "mouse"] {
        harness.input_mut().events.extend([key(Key::M), text("m"), text(name), key(Key::Enter)]);
    }
    harness.input_mut().events.push(key(Key::E));
    harness.run_steps(8);
    for name in ["owl", "mouse"] {
        harness.get_by_label_contains(&format!("Event {name} at"));
    }
}

//! The Events tab, and annotations in great numbers.

use super::*;
use crate::units::{Frame, Frames, Hz, Span};
use crate::workspace::{Annotation, AnnotationId, Edit, Region};

/// Puts `count` boxes on the newest take, each `step` frames after the last. Every tenth is an owl.
pub(super) fn add_calls(harness: &mut Harness<'_, Desk>, count: i64, step: i64) {
    let Desk { screen, snapshots, .. } = harness.state_mut();
    let take = screen.workspace.work_on(snapshots[0].takes.last().unwrap().tape.id()).unwrap().id;
    for number in 0..count {
        let span = Span::at(Frame(step * number), Frames(1 + step * (number % 7 + 1) / 10));
        let low = Hz(200.0 * (1 + number % 5) as f64);
        let region = Region { span, band: Some([low, Hz(3.0 * low.0)]), channel: Default::default() };
        let label = format!("{} {number}", if number % 10 == 0 { "Owl" } else { "Call" });
        screen.workspace.edit(Edit::Annotation(
            take,
            AnnotationId::new(),
            Some(Annotation::new(region, label)),
        ));
    }
    harness.run_steps(2);
}

/// Checks that the picked annotation has this label, and shows both in the table and on the plot.
#[track_caller]
fn assert_picked(harness: &Harness<'_, Desk>, label: &str) {
    let field = harness.get_by_label("Annotation label");
    assert_eq!(field.value().as_deref(), Some(label));
    let row = harness.get_by_label_contains(&format!("Event {label} at")).rect();
    assert!(harness.get_by_label("The table of events").rect().expand(1.0).contains_rect(row));
    harness.get_by_label(&format!("Annotation {label}"));
}

#[test]
fn a_hundred_thousand_rows_are_stepped_through_sorted_and_filtered() {
    let mut harness = desk(Rig::new(1), &[0.1; 1_000_000]);
    add_calls(&mut harness, 100_000, 10);
    press(&mut harness, Key::W);
    press(&mut harness, Key::E);
    harness.get_by_label("100000 annotations");
    assert!(harness.query_all_by_label_contains("Event ").count() < 30);
    for (key, label) in [
        (Key::ArrowDown, "Owl 0"),
        (Key::ArrowDown, "Call 1"),
        (Key::End, "Call 99999"),
        (Key::ArrowUp, "Call 99998"),
    ] {
        press(&mut harness, key);
        assert_picked(&harness, label);
    }

    type_into(&mut harness, "Filter the events", "OWL 777");
    harness.get_by_label("19 of 100000 annotations");
    click(&mut harness, "Sort by Label");
    click(&mut harness, "Sort by Label");
    press(&mut harness, Key::Home);
    assert_picked(&harness, "Owl 97770");

    // Enter edits the label, and the next one gives the arrows back to the table.
    press(&mut harness, Key::Enter);
    harness.event(egui::Event::Text("Owl 99777".to_owned()));
    press(&mut harness, Key::Enter);
    assert_picked(&harness, "Owl 99777");
    press(&mut harness, Key::ArrowDown);
    assert_picked(&harness, "Owl 87770");
}

#[test]
fn the_transport_steps_through_annotations_in_order_of_time() {
    let mut harness = desk_with_tone();
    add_calls(&mut harness, 3, 40_000);
    press(&mut harness, Key::W);
    let label = |harness: &Harness<'_, Desk>| harness.get_by_label("Annotation label").value().unwrap();
    for (key, expected) in
        [(Key::Period, "Owl 0"), (Key::Period, "Call 1"), (Key::Comma, "Owl 0"), (Key::Comma, "Owl 0")]
    {
        press(&mut harness, key);
        assert_eq!(label(&harness), expected);
    }
    let plot = plot(&harness);
    click_at(&mut harness, plot.lerp_inside([0.45, 0.05]));
    click(&mut harness, "Next annotation");
    assert_eq!(label(&harness), "Call 2");
}

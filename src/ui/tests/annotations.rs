//! Making, labelling, moving, resizing and deleting annotations.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::*;
use crate::units::{Frame, Span};
use crate::workspace::{Annotation, Region};

pub(super) fn annotations(harness: &Harness<'_, Desk>) -> Vec<Annotation> {
    let Desk { screen, snapshots, .. } = harness.state();
    let work = screen.workspace.work_on(snapshots[0].takes.last().unwrap().tape.id()).unwrap();
    work.in_order().into_iter().map(|(_, annotation)| annotation.clone()).collect()
}

/// Draws a box over the middle of the view, and types its label.
pub(super) fn draw_box(harness: &mut Harness<'_, Desk>, label: &str) {
    click(harness, "Select");
    let plot = plot(harness);
    drag(harness, plot.lerp_inside([0.25, 0.3]), plot.lerp_inside([0.5, 0.6]));
    press(harness, Key::Enter);
    for letter in label.chars() {
        harness.event(egui::Event::Text(letter.to_string()));
        harness.step();
    }
    press(harness, Key::Enter);
}

fn drag_by(harness: &mut Harness<'_, Desk>, name: &str, offset: egui::Vec2) {
    let from = harness.get_by_label(name).rect().center();
    drag(harness, from, from + offset);
}

#[test]
fn a_box_is_labelled_moved_resized_and_deleted_and_each_step_is_undone_and_redone() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::W);
    draw_box(&mut harness, "Owl");
    let plot = plot(&harness);
    let mut states = vec![annotations(&harness)];
    let assert_spans = |harness: &Harness<'_, Desk>, tenths: [f64; 2]| {
        let span = annotations(harness)[0].region.span;
        for (frame, tenths) in [span.start, span.end].into_iter().zip(tenths) {
            assert!((frame.0 as f64 - tenths * 14_400.0).abs() < 300.0, "{span:?}");
        }
    };
    assert_eq!(states[0][0].label, "Owl");
    assert_spans(&harness, [2.5, 5.0]);

    drag_by(&mut harness, "Annotation Owl", vec2(0.1 * plot.width(), 0.0));
    assert_spans(&harness, [3.5, 6.0]);
    states.push(annotations(&harness));
    drag_by(&mut harness, "Resize at the top right", vec2(0.2 * plot.width(), -0.1 * plot.height()));
    assert_spans(&harness, [3.5, 8.0]);
    states.push(annotations(&harness));
    // A tenth of an axis from 20 Hz to 24 kHz.
    let top = |state: &[Annotation]| state[0].region.band.unwrap()[1].0;
    assert!((top(&states[2]) / top(&states[1]) / 1200_f64.powf(0.1) - 1.0).abs() < 0.02);
    type_into(&mut harness, "Annotation note", "Twice");
    states.push(annotations(&harness));
    assert_eq!(states[3][0].note, "Twice");
    press(&mut harness, Key::Delete);
    assert_eq!(annotations(&harness), []);

    let mut with_control = |key| {
        harness.key_press_modifiers(egui::Modifiers::COMMAND, key);
        harness.run_steps(2);
        annotations(&harness)
    };
    for state in states.iter().rev() {
        assert_eq!(with_control(Key::Z), *state);
    }
    assert_eq!(with_control(Key::Z)[0].label, "Box 1");
    assert_eq!(with_control(Key::Z), []);
    with_control(Key::Y);
    for state in &states {
        assert_eq!(with_control(Key::Y), *state);
    }
}

#[test]
fn a_saved_selection_carries_its_annotations_into_the_file_that_is_opened() {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    let path = PATH.lock().insert(folder.path().join("owl.wav")).clone();
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(PATH.lock().clone());
    press(&mut harness, Key::W);
    draw_box(&mut harness, "Owl");
    let drawn = annotations(&harness).remove(0);

    click(&mut harness, "Save");
    wait_for_file(&mut harness, &path);
    open(&mut harness, &path);
    wait_for(&mut harness, "Length ");
    let region = Region { span: Span::at(Frame(0), drawn.region.span.length()), ..drawn.region };
    assert_eq!(annotations(&harness), [Annotation { region, ..drawn }]);
}

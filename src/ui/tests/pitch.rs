use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

#[test]
fn the_tuner_names_the_note_in_the_chosen_tuning_and_leaves_no_line_when_off() {
    let mut harness = desk(Rig::new(1), &sine(415.0, 0.1, 48_000));
    in_menu(&mut harness, "Overlays", &["Pitch"]);
    harness.get_by_label("Tuner: G#4 −1¢, 415.0 Hz");
    let tape = harness.state_mut().rig.settle().take.unwrap().tape.id();
    assert_eq!(
        harness.state_mut().rig.settle().pitch(tape).unwrap().contours[&Channel::Loudest].strokes().count(),
        1
    );
    type_into(&mut harness, "Tuning of A4", "415");
    harness.get_by_label("Tuner: A4 +0¢, 415.0 Hz");

    harness.state_mut().rig.play(&[0.0; 12_000]);
    harness.run_steps(3);
    harness.get_by_label_contains("No pitch");
    harness.key_press(Key::N);
    harness.run_steps(3);
    assert!(harness.query_by_label_contains("Tuner").is_none());
    assert!(harness.state_mut().rig.settle().pitch(tape).is_none());
}

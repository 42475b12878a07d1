use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

#[test]
fn the_loudness_tab_gives_the_distance_from_a_target_and_starts_afresh() {
    let stereo =
        |amplitude| sine(1000.0, amplitude, 48_000).into_iter().flat_map(|x| [x, x]).collect::<Vec<_>>();
    let mut harness = desk(Rig::new(2), &stereo(0.1));
    click(&mut harness, "Loudness");
    harness.run_steps(2);
    harness.get_by_label("Integrated: −20.0 LUFS, 3.0 LU over");
    harness.get_by_label("Correlation: +1.00, mono");
    pick(&mut harness, "Target preset", "Streaming");
    harness.get_by_label("Integrated: −20.0 LUFS, 6.0 LU under");

    type_into(&mut harness, "Target loudness", "26");
    click(&mut harness, "Reset");
    harness.state_mut().rig.play(&stereo(0.05));
    harness.run_steps(2);
    harness.get_by_label("Integrated: −26.0 LUFS, on target");
    harness.get_by_label("True peak: −26.0 dBTP, under −1 dBTP");

    // Looking at a selection and back neither brings the louder tone in nor forgets the quieter one.
    press(&mut harness, Key::A);
    harness.get_by_label_contains("Selection, ");
    press(&mut harness, Key::Escape);
    harness.run_steps(2);
    harness.get_by_label("Integrated: −26.0 LUFS, on target");
}

use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

#[test]
fn the_octaves_tab_gives_a_weighted_total_and_a_bands_reading() {
    let mut harness = desk(Rig::new(1), &sine(500.0, 0.1, 96_000));
    click(&mut harness, "Octaves");
    harness.run_steps(2);
    harness.get_by_label("Total: −20.0 dBFS");
    let plot = harness.get_by_label("Octave bands").rect();
    pick(&mut harness, "Band width", "1/1 octave");
    pick(&mut harness, "Band weighting", "A-weighted");
    pick(&mut harness, "Time weighting", "Leq");
    harness.get_by_label("Total: −23.2 dBFS (A)");
    harness.hover_at(plot.lerp_inside([0.47, 0.5]));
    harness.run_steps(3);
    harness.get_by_label("Cursor: 500 Hz, −23.2 dBFS (A), maximum −23.2");
}

#[test]
fn stored_bands_are_subtracted_from_the_present_ones() {
    let mut harness = desk(Rig::new(1), &sine(500.0, 0.1, 96_000));
    click(&mut harness, "Octaves");
    pick(&mut harness, "Band width", "1/1 octave");
    click(&mut harness, "Store trace");
    harness.state_mut().rig.play(&sine(500.0, 0.05, 96_000));
    let chart = harness.get_by_label("Octave bands").rect();
    click(&mut harness, "Traces");
    harness.get_by_label_contains("Subtract Test input").click();
    harness.run_steps(2);
    press(&mut harness, Key::Escape);
    harness.hover_at(chart.lerp_inside([0.5, 0.5]));
    harness.run_steps(3);
    harness.get_by_label_contains("−6.0 dB  Bands − Test input");
}

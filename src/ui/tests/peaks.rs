use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

#[test]
fn the_table_ranks_tones_and_points_out_hum_and_then_feedback() {
    let (tone, hum) = (sine(1500.0, 0.1, 96_000), sine(60.0, 0.01, 96_000));
    let both: Vec<f32> = tone.iter().zip(hum).map(|(tone, hum)| tone + hum).collect();
    let mut harness = desk(Rig::new(1), &both);
    click(&mut harness, "Peaks");
    harness.run_steps(2);
    harness.get_by_label_contains("Peak 1: 1500.00 Hz, −20.00 dBFS, F#6 +23¢");
    harness.get_by_label("Mains hum at 60.00 Hz, −40.0 dBFS");
    pick(&mut harness, "Peak order", "Lowest first");
    let top = |harness: &Harness<'_, Desk>, name| harness.get_by_label_contains(name).rect().top();
    assert!(top(&harness, "Peak 2: 60.00 Hz") < top(&harness, "Peak 1:"));

    let growing = sine(3000.0, 0.01, 60_000).into_iter().zip(0..).map(|(x, n)| x * (n as f32 / 16e3).exp());
    harness.state_mut().rig.play(&growing.collect::<Vec<_>>());
    harness.run_steps(3);
    harness.get_by_label("Likely feedback at 3000 Hz: cut 3.15 kHz");
    harness.state_mut().rig.play(&[0.0; 72_000]);
    harness.run_steps(3);
    harness.get_by_label("Rang at 3000 Hz: cut 3.15 kHz");
    harness.get_by_label_contains("This is digital silence");
}

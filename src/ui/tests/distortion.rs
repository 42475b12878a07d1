//! The Distortion tab.

use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

#[test]
fn a_tone_is_read_within_the_chosen_harmonics_until_it_stops() {
    let tone = sine(1500.0, 0.1, 36_000).into_iter().zip(sine(4500.0, 0.001, 36_000));
    let mut harness = desk(Rig::new(1), &tone.map(|(first, third)| first + third).collect::<Vec<_>>());
    click(&mut harness, "Distortion");
    harness.run_steps(3);
    harness.get_by_label("SFDR: 40.0 dB, spur at 4500 Hz");
    harness.get_by_label_contains("THD, up to H10: −40.0 dB, 1.00");

    type_into(&mut harness, "Last harmonic", "2");
    pick(&mut harness, "Bandwidth", "Full band");
    // So short a tone is read with a window that sees no lower.
    harness.get_by_label("SNR: 40.0 dB, 38 Hz to 24 kHz");

    harness.state_mut().rig.play(&[0.0; 60_000]);
    harness.run_steps(3);
    harness.get_by_label_contains("only silence");
}

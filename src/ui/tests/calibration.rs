//! A response file, an offset and a calibrator, from the settings panel to the readings.

use std::path::Path;

use super::*;
use crate::calibration::Calibration;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn show_calibration(harness: &mut Harness<'_, Desk>) {
    harness.get_by_label_contains("Bands, ").click();
    harness.run_steps(5);
}

#[test]
fn a_calibrator_sets_the_offset_through_the_response_and_the_readings_follow() {
    let mut harness = desk(Rig::new(1), &[0.0; 4800]);
    harness.state_mut().screen.dialogs.ask = |_| vec![fixture("responses/quoted.txt")];
    show_calibration(&mut harness);
    click(&mut harness, "Load a response file");
    wait_for(&mut harness, "Sens Factor =-1.23dB");
    harness.run_steps(2);
    for (hz, outcome) in
        [(440.0, "there is no tone near"), (250.0, "250 Hz at −20.00 dBFS is now 114 dB SPL")]
    {
        harness.get_by_label("Calibrate at 114 dB").click_accesskit();
        harness.run_steps(3);
        harness.state_mut().rig.play(&sine(hz, 0.1, 96_000));
        wait_for(&mut harness, outcome);
    }
    // The response is −4 dB at 100 Hz, 0 dB at 1 kHz and 6 dB at 10 kHz.
    let saved = harness.state().screen.settings.calibrations.get("Test input", Channel::Index(0));
    assert!((saved.offset() - (134.0 - 4.0 * 4_f64.log10())).abs() < 0.001, "{saved:?}");

    type_into(&mut harness, "dB SPL at 0 dBFS", "120");
    harness.state_mut().rig.play(&sine(1500.0, 0.1, 144_000));
    let level = format!("{:.1} dB SPL", 100.0 - 6.0 * 1.5_f64.log10());
    wait_for(&mut harness, &format!("Mid band: {level}"));
    press(&mut harness, Key::Space);
    press(&mut harness, Key::W);
    let plot = harness.get_by_label("Spectrogram").rect();
    let y = plot.bottom() - plot.height() * (1500_f32 / 20.0).ln() / 1200_f32.ln();
    harness.hover_at([plot.left() + plot.width() * 0.7, y].into());
    wait_for(&mut harness, &format!("¢, {level}"));
    harness.get_by_label(&format!("Mid band: {level}"));
    click(&mut harness, "Select");
    drag(&mut harness, plot.lerp_inside([0.62, 0.1]), plot.lerp_inside([0.78, 0.6]));
    harness.get_by_label(&format!("Level: {level}"));

    for button in ["Remove the offset", "Remove the response"] {
        harness.get_by_label(button).click_accesskit();
        harness.run_steps(3);
    }
    harness.get_by_label("Level: −20.0 dBFS");
    assert_eq!(harness.state().screen.settings.calibrations, Default::default());
}

#[test]
fn a_calibration_stays_with_its_input_and_channel() {
    let stereo: Vec<_> = sine(1500.0, 0.1, 24_000).into_iter().flat_map(|x| [x, x]).collect();
    let mut harness = desk(Rig::new(2), &stereo);
    pick(&mut harness, "Channel", "Channel 2");
    show_calibration(&mut harness);
    type_into(&mut harness, "dB SPL at 0 dBFS", "loud");
    harness.get_by_label_contains("is not a level");
    type_into(&mut harness, "dB SPL at 0 dBFS", "110,5");
    harness.get_by_label("Mid band: 90.5 dB SPL");
    pick(&mut harness, "Channel", "Mix");
    harness.get_by_label("Mid band: −20.0 dBFS");

    harness.state_mut().screen.settings.given_calibration =
        Calibration { spl_offset: Some(100.0), response: None };
    wait_for(&mut harness, "Mid band: 80.0 dB SPL");
    harness.state_mut().screen.settings.analysis.channel = Channel::Index(1);
    harness.state_mut().rig.engine.apply(Command::open(fixture("recording-v1.wav")));
    wait_for(&mut harness, "Bands of the view, dBFS");
}

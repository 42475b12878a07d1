//! The ranked peaks of `analyze`.

use crate::rig::{DEVICES, Folder, assert_near, noise, tone};

fn mixed(one: Vec<f32>, other: Vec<f32>) -> Vec<f32> {
    one.into_iter().zip(other).map(|(one, other)| one + other).collect()
}

#[test]
fn peaks_are_ranked_and_named_on_every_device() {
    let folder = Folder::with(&mixed(tone(415.0, 0.05, 24_000), tone(830.0, 0.1, 24_000)));
    for device in DEVICES {
        let report = folder.analyze(&format!("in.wav --measure peaks --a4 415 --device {device}"));
        let [first, second] = &report["peaks"].as_array().unwrap()[..] else { panic!("{report}") };
        for (peak, hz, dbfs, note, order) in
            [(first, 830.0, -20.0, "A5", 2), (second, 415.0, -26.0206, "A4", 1)]
        {
            assert_near(&peak["hz"], hz, 0.01);
            assert_near(&peak["dbfs"], dbfs, 0.005);
            assert_near(&peak["cents"], 0.0, 0.05);
            assert_eq!((&peak["note"], &peak["harmonic"]), (&note.into(), &order.into()));
        }
    }
    assert!(folder.run("analyze in.wav --measure peaks --device cpu", 0).out.contains("415.0 Hz × 2"));
}

#[test]
fn a_hum_30_db_below_white_noise_is_found_with_the_default_settings() {
    // The noise has a mean square of 1/12.
    let (amplitude, frames) = ((2.0_f64 / 12.0 / 1000.0).sqrt(), 60 * 48_000);
    let folder = Folder::with(&mixed(noise(frames), tone(50.02, amplitude, frames)));
    let report = folder.analyze("in.wav --measure peaks --device cpu");
    let [hum] = &report["peaks"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_near(&hum["hz"], 50.02, 0.01);
    assert_near(&hum["dbfs"], 20.0 * amplitude.log10(), 0.7);
    assert_eq!(hum["mains_hz"], 50);
}

#[test]
fn a_microphones_response_corrects_the_levels_and_their_order() {
    let folder = Folder::with(&mixed(tone(1000.0, 0.05, 12_000), tone(8000.0, 0.1, 12_000)));
    folder.write("mic.txt", "20 0\n2000 0\n4000 10\n20000 10\n");
    let report = folder.analyze("in.wav --measure peaks --device cpu --calibration mic.txt --spl-offset 120");
    assert_near(&report["peaks"][0]["dbfs"], -26.0206, 0.005);
    assert_near(&report["peaks"][1]["dbfs"], -30.0, 0.005);
    assert_near(&report["peaks"][1]["db_spl"], 90.0, 0.005);
}

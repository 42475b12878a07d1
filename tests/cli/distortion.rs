//! `analyze --measure distortion`.

use std::f64::consts::TAU;

use hound::{SampleFormat, WavSpec};
use serde_json::{Value, json};

use crate::rig::{Folder, RATE, assert_near, noise, tone};

/// A sine of 997 Hz times `order`, at frame `n`.
fn partial(order: u32, n: u32) -> f64 {
    (TAU * 997.0 * f64::from(order) * f64::from(n) / f64::from(RATE)).sin()
}

fn distortion(folder: &Folder, flags: &str) -> Value {
    folder.analyze(&format!("in.wav --measure distortion --device cpu {flags}"))["distortion"].take()
}

#[test]
fn planted_harmonics_read_true_whatever_the_transform_flags_say() {
    let wave = |n| 0.1 * (partial(1, n) + 1e-3 * partial(2, n) + 1e-4 * partial(3, n) + 1e-6 * partial(5, n));
    let folder = Folder::with(&(0..60_000).map(|n| wave(n) as f32).collect::<Vec<_>>());
    let found = distortion(&folder, "--fft 64 --window rectangular --spl-offset 100");
    for (order, dbc) in [(2, -60.0), (3, -80.0), (5, -120.0)] {
        let harmonic = &found["harmonics"][order - 2];
        assert_eq!(harmonic["order"], order);
        for (key, expected) in
            [("hz", 997.0 * order as f64), ("dbc", dbc), ("dbfs", dbc - 20.0), ("db_spl", dbc + 80.0)]
        {
            assert_near(&harmonic[key], expected, 0.01);
        }
    }
    assert_near(&found["fundamental_dbfs"], -20.0, 0.001);
    assert_near(&found["thd_percent"], 100.0 * (1e-6 + 1e-8 + 1e-12_f64).sqrt(), 1e-6);
    assert_near(&found["sfdr_db"], 60.0, 0.01);
    assert_eq!([&found["highest_harmonic"], &found["bandwidth_hz"]], [&json!(10), &json!([20.0, 20_000.0])]);

    folder.write("mic.txt", "10 0\n1200 0\n1500 6\n24000 6\n");
    let table = folder
        .run("analyze in.wav --measure distortion --harmonics 4 --freq 100,2.5k --calibration mic.txt", 0)
        .out;
    assert!(
        ["100 Hz to 2.5 kHz", "up to harmonic 2", "-66.00 dB"].iter().all(|text| table.contains(text)),
        "{table}"
    );
    folder.assert_refuses("analyze in.wav --measure distortion --harmonics 1", 2, "from 2 to 1000");
}

#[test]
fn a_dithered_full_scale_sine_reads_the_sinad_of_its_word_length() {
    for (bits, sinad, tolerance) in [(16, 93.3, 0.3), (24, 141.5, 0.5)] {
        let (folder, mut random, top) =
            (Folder::new(), fastrand::Rng::with_seed(1), f64::from((1 << (bits - 1)) - 1));
        let sample = |n| (top * partial(1, n) + random.f64() - random.f64()).round().min(top) as i32;
        let spec = WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: bits,
            sample_format: SampleFormat::Int,
        };
        folder.wav_as("in.wav", spec, &(0..72_000).map(sample).collect::<Vec<_>>());
        let found = distortion(&folder, "--freq 0,24k");
        assert_near(&found["sinad_db"], sinad, tolerance);
        assert_near(&found["enob"], (sinad - 1.76) / 6.02, tolerance / 6.02);
        assert_eq!(found["warnings"], json!([]));
    }
}

#[test]
fn noise_has_no_figures_and_damage_is_warned_of() {
    let found = distortion(&Folder::with(&noise(20_000)), "");
    assert!(found["thd_db"].is_null() && found["reason"].as_str().unwrap().contains("no single tone"));

    let mut samples: Vec<f32> =
        tone(1000.0, 1.2, 40_000).iter().map(|sample| sample.clamp(-1.0, 1.0)).collect();
    samples.drain(24_000..24_010);
    let printed = Folder::with(&samples).run("analyze in.wav --measure distortion --json", 0);
    assert!(
        printed.err.contains("clipping") && printed.err.contains("a dropout near 0.5 s"),
        "{}",
        printed.err
    );
    let warnings = &printed.json()["distortion"]["warnings"];
    assert_eq!([&warnings[0]["kind"], &warnings[1]["kind"]], ["clipping", "dropout"]);
}

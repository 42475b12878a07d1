//! `analyze --measure stereo`.

use std::f64::consts::TAU;

use serde_json::Value;

use crate::rig::{Folder, RATE, assert_near, tone};

/// A second of 1 kHz, with the right channel at `gain` times the left and `degrees` behind it.
fn stereo(gain: f64, degrees: f64) -> Value {
    let frame = |n| {
        let phase = TAU * 1000.0 * f64::from(n) / f64::from(RATE);
        [0.5 * phase.sin(), 0.5 * gain * (phase - degrees.to_radians()).sin()].map(|sample| sample as f32)
    };
    let folder = Folder::new();
    folder.wav("in.wav", RATE, 2, &(0..RATE).flat_map(frame).collect::<Vec<_>>());
    folder.analyze("in.wav --measure stereo --device cpu")["stereo"].take()
}

#[test]
fn correlation_is_the_cosine_of_the_phase_and_balance_the_ratio_of_the_levels() {
    for (gain, degrees) in [(0.5, 0.0), (1.0, 60.0), (2.0, 90.0), (0.25, 180.0)] {
        let (found, cosine) = (stereo(gain, degrees), f64::cos(degrees.to_radians()));
        let power = |sign: f64| 1.0 + gain * gain + sign * 2.0 * gain * cosine;
        assert_near(&found["correlation"], cosine, 1e-4);
        assert_near(&found["balance_db"], -20.0 * gain.log10(), 0.001);
        assert_near(&found["side_to_mid_db"], 10.0 * (power(-1.0) / power(1.0)).log10(), 0.001);
    }
}

#[test]
fn one_channel_has_no_correlation_and_the_report_says_why() {
    let found = Folder::with(&tone(1000.0, 0.5, 4800)).analyze("in.wav --measure stereo --device cpu");
    assert_eq!(found["stereo"]["correlation"], Value::Null);
    assert_eq!(found["stereo"]["reason"], "the audio has only one channel");
}

//! Pairs of tones, whose figures have closed forms.

use std::f64::consts::{PI, TAU};

use super::*;
use crate::backend::Compute;
use crate::measure::{Gauge, Measurement};
use crate::tape::Tape;
use crate::units::Frame;

/// A second of tones, each with its frequency and the right channel's gain and phase.
fn frames(tones: &[(f64, f64, f64)]) -> Vec<f32> {
    let frame = |n: u32| {
        let phase = move |hz: f64| TAU * hz * f64::from(n) / 48e3;
        let left: f64 = tones.iter().map(|&(hz, ..)| phase(hz).sin()).sum();
        let right: f64 = tones.iter().map(|&(hz, gain, shift)| gain * (phase(hz) + shift).sin()).sum();
        [left, right].map(|sample| (0.1 * sample) as f32)
    };
    (0..48_000).flat_map(frame).collect()
}

fn measured(samples: &[f32], is_live: bool) -> Stereo {
    let tape = Tape::of(48_000, 2, samples);
    let gauge = StereoGauge::start(&StereoRecipe { is_live, has_bands: true }, tape.format(), Frame(0));
    gauge.finish(&Compute::cpu(), &tape, tape.span().end)
}

#[test]
fn a_gain_and_a_phase_give_the_balance_the_correlation_and_the_side() {
    let stereo = measured(&frames(&[(1000.0, 0.5, PI / 3.0)]), false);
    assert!((stereo.whole.correlation().unwrap() - 0.5).abs() < 1e-6);
    assert!((stereo.whole.balance().unwrap().0 - 6.0206).abs() < 1e-4);
    // |1 ∓ 0.5 e^(iπ/3)|² is 0.75 and 1.75.
    assert!((stereo.whole.side_to_mid().unwrap().0 - 10.0 * (0.75_f64 / 1.75).log10()).abs() < 1e-4);
    assert!((stereo.levels[0].0 + 20.0).abs() < 1e-4 && (stereo.peaks[1].0 + 26.02).abs() < 0.01);
    assert!((4096..=8192).contains(&stereo.points.len()));
}

#[test]
fn a_figure_that_divides_by_silence_is_missing() {
    let figures = |gain| {
        let sums = measured(&frames(&[(1000.0, gain, 0.0)]), false).whole;
        (sums.correlation(), sums.balance().map(|db| db.0), sums.side_to_mid().map(|db| db.0))
    };
    assert_eq!(figures(1.0), (Some(1.0), Some(0.0), None));
    assert_eq!(figures(-1.0), (Some(-1.0), Some(0.0), None));
    assert_eq!(figures(0.0), (None, None, Some(0.0)));
}

#[test]
fn each_band_has_its_own_figures_and_live_ones_forget() {
    let stereo = measured(&frames(&[(125.0, 1.0, PI), (4000.0, 0.1, 0.0)]), false);
    for (hz, correlation, balance) in [(125.0, -1.0, 0.0), (4000.0, 1.0, 20.0)] {
        let (_, sums) = stereo.bands.iter().find(|(band, _)| band.nominal().0 == hz).unwrap();
        assert!((sums.correlation().unwrap() - correlation).abs() < 0.01, "{hz}: {sums:?}");
        assert!((sums.balance().unwrap().0 - balance).abs() < 0.05, "{hz}: {sums:?}");
    }
    let turning = [frames(&[(1000.0, -1.0, 0.0)]), frames(&[(1000.0, 1.0, 0.0)]).repeat(2)].concat();
    assert!(measured(&turning, true).whole.correlation().unwrap() > 0.99);
}

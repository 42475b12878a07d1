use super::*;
use crate::dsp::{Scale, Window};

/// The bins that noise of −100 dBFS/Hz fills, times `shape`.
fn noise(rate: u32, size: usize, shape: impl Fn(f64) -> f64) -> Trace {
    let tracer = Tracer::new(Transform::plain(size, Window::Hann), SampleRate(rate), &Calibration::default());
    let spacing = f64::from(rate) / size as f64;
    let powers: Vec<_> =
        (0..=size / 2).map(|bin| 1e-10 * 1.5 * spacing * shape(bin as f64 * spacing)).collect();
    tracer.trace(&powers)
}

#[test]
fn the_same_noise_cancels_at_other_sizes_and_rates() {
    let slope = |hz: f64| 10_f64.powf(-hz / 20_000.0);
    let before = noise(48_000, 1024, slope);
    for (rate, size) in [(48_000, 1024), (48_000, 8192), (44_100, 1024), (96_000, 512)] {
        let after = noise(rate, size, |hz| slope(hz) / 4.0);
        let from_csv = Trace { noise_hz: None, ..after.clone() };
        let density = |trace: &Trace| {
            trace.presented(Presentation { unit: LevelUnit::DbfsPerHz, ..Default::default() }).unwrap()
        };
        for (difference, expected) in [
            (after.minus(&before), -6.02),
            (before.minus(&after), 6.02),
            (from_csv.minus(&before), -6.02),
            (density(&after).minus(&density(&before)), -6.02),
        ] {
            let top = f64::from(rate.min(48_000)) / 2.0;
            assert!((top - 50.0..=top).contains(difference.hz.last().unwrap()));
            let is_right = |&ratio: &f64| (Power(ratio).db().0 - expected).abs() < 0.05;
            assert!(difference.powers.iter().all(is_right), "{rate} Hz, {size}");
        }
    }
}

#[test]
fn a_tone_cancels_at_another_size() {
    // Hann's window gives a tone's neighbours a quarter of its power.
    let tone = |size: usize| {
        let mut powers = vec![0.0; size / 2 + 1];
        powers[size / 8 - 1..=size / 8 + 1].copy_from_slice(&[0.25, 1.0, 0.25]);
        Trace { powers: powers.into(), ..noise(48_000, size, |_| 0.0) }
    };
    assert!((tone(4096).minus(&tone(512)).power_at(6000.0).unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn no_peak_of_a_trace_or_dip_of_a_difference_falls_between_pixels() {
    let (quiet, hum) =
        (noise(8000, 8000, |_| 1.0), noise(8000, 8000, |hz| if hz == 3001.0 { 1e4 } else { 1.0 }));
    let axis = FrequencyAxis { scale: Scale::Log, low: Hz(2.0), high: Hz(8000.0) };
    let floor = 10.0 * 1.5e-10_f64.log10();
    for (trace, usual, odd) in [(&hum, floor, floor + 40.0), (&quiet.minus(&hum), 0.0, -40.0)] {
        let pixels = trace.pixels(axis, 100);
        let others: Vec<_> = pixels.iter().filter(|point| (point.db - usual).abs() > 1e-9).collect();
        assert!(matches!(others[..], [point] if point.hz == Hz(3001.0) && (point.db - odd).abs() < 1e-9));
        assert!(pixels.iter().all(|point| point.db.is_nan() == (point.hz.0 > 4000.0)));
    }
}

#[test]
fn a_unit_is_converted_only_where_the_trace_knows_enough() {
    let plain = noise(8000, 64, |hz| hz.min(1.0));
    let spl = Presentation { unit: LevelUnit::DbfsPerHz, is_spl: true, ..Default::default() };
    assert_eq!(plain.presented(spl), None);
    let calibrated = Trace { spl_offset: Some(120.0), ..plain.clone() };
    let shown = calibrated.presented(spl).unwrap();
    assert_eq!(shown.unit_label(), "dB SPL/Hz");
    assert!(
        shown.level(shown.powers[0]).is_silence() && (shown.level(shown.powers[1]).0 - 20.0).abs() < 1e-9
    );
    let louder = Trace { spl_offset: Some(130.0), ..plain.clone() };
    assert!((louder.minus(&calibrated).powers[1] - 10.0).abs() < 1e-9);
    assert_eq!(Trace { noise_hz: None, ..calibrated }.presented(spl), None);
    assert_eq!(Trace { unit: LevelUnit::Db, ..plain }.presented(Presentation::default()), None);
}

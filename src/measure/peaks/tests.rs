use std::f64::consts::TAU;
use std::time::Instant;

use super::series::Peak;
use super::*;
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::dsp::{Note, Window};
use crate::measure::measurement::{Gauge, Measurement};
use crate::settings::AnalysisSettings;
use crate::tape::{Format, GapCause, Tape};
use crate::units::{Frame, Frames, Hz};

const RATE: u32 = 8000;

/// The sum of sines, each a frequency and an amplitude.
fn tones(rate: u32, seconds: f64, parts: &[(f64, f64)]) -> Vec<f32> {
    sound(rate, seconds, |t| parts.iter().map(|(hz, amplitude)| amplitude * (TAU * hz * t + hz).sin()).sum())
}

fn sound(rate: u32, seconds: f64, at: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..(seconds * f64::from(rate)) as u32).map(|n| at(f64::from(n) / f64::from(rate)) as f32).collect()
}

/// Adds white noise with the power of a sine of `amplitude`.
fn with_noise(mut samples: Vec<f32>, amplitude: f32, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    samples.iter_mut().for_each(|sample| *sample += amplitude * 6_f32.sqrt() * (random.f32() - 0.5));
    samples
}

fn gauge(rate: u32, analysis: AnalysisSettings, scope: Scope) -> PeaksGauge {
    let settings = PeaksRecipe { analysis, scope, calibration: Calibration::default() };
    PeaksGauge::start(&settings, Format::float(rate, 1), Frame(0))
}

fn measure(rate: u32, analysis: AnalysisSettings, samples: &[f32]) -> Peaks {
    let tape = Tape::of(rate, 1, samples);
    gauge(rate, analysis, Scope::Whole).finish(&Compute::cpu(), &tape, tape.span().end)
}

fn rows(samples: &[f32]) -> Vec<PeakRow> {
    measure(RATE, AnalysisSettings::default(), samples).rows(Note::A4, None)
}

/// A live reading after each `block` frames. NaN stands for a lost block.
fn follow(rate: u32, scope: Scope, samples: &[f32], block: usize) -> Vec<Peaks> {
    let (tape, compute) = (Tape::new(Format::float(rate, 1)), Compute::cpu());
    let mut gauge = gauge(rate, AnalysisSettings::default(), scope);
    let read = |block: &[f32]| {
        match block[0].is_nan() {
            true => tape.append_gap(Frames::of(block.len()), GapCause::Overrun),
            false => tape.append(block, Instant::now()),
        }
        gauge.add(&compute, &tape, tape.span().end);
        tape.forget_before(gauge.needed_from());
        gauge.read(&compute, &tape, tape.span().end)
    };
    samples.chunks(block).map(read).collect()
}

#[track_caller]
fn assert_lone(peaks: &Peaks, [hz, hz_tolerance]: [f64; 2], [dbfs, db_tolerance]: [f64; 2], case: &str) {
    let [peak] = peaks.list[..] else { panic!("{case}: {:?}", peaks.list) };
    let is_right = (peak.hz.0 - hz).abs() < hz_tolerance && (peak.level.0 - dbfs).abs() < db_tolerance;
    assert!(is_right, "{case}: {peak:?} is not {hz} Hz at {dbfs} dB");
}

#[test]
fn a_lone_tone_is_exact_anywhere_between_bins_and_has_no_sidelobes() {
    let spacing = f64::from(RATE) / 512.0;
    for window in Window::ALL.into_iter().chain([Window::Kaiser(2.0), Window::Kaiser(40.0)]) {
        for (pad, bin) in [(1, 64.0), (1, 64.03), (1, 31.25), (1, 100.5), (1, 200.8), (3, 64.4), (8, 17.9)] {
            let analysis = AnalysisSettings { window, pad, ..Default::default() };
            let peaks = measure(RATE, analysis, &tones(RATE, 0.4, &[(bin * spacing, 0.1)]));
            let [bins, db] = if window == Window::Rectangular { [0.05, 0.1] } else { [0.01, 0.05] };
            let case = format!("{window} × {pad}");
            assert_lone(&peaks, [bin * spacing, bins * spacing / pad as f64], [-20.0, db], &case);
        }
    }
}

#[test]
fn a_tone_four_bins_from_dc_reads_true_in_short_audio_and_long() {
    let spacing = f64::from(RATE) / 512.0;
    for window in Window::ALL.into_iter().filter(|&window| window != Window::Rectangular) {
        for seconds in [1.0, 3.0] {
            let analysis = AnalysisSettings { window, ..Default::default() };
            let peaks = measure(RATE, analysis, &tones(RATE, seconds, &[(4.27 * spacing, 0.1)]));
            assert_lone(
                &peaks,
                [4.27 * spacing, 0.01 * spacing],
                [-20.0, 0.05],
                &format!("{window}, {seconds} s"),
            );
        }
    }
}

#[test]
fn audio_shorter_than_a_window_still_has_its_peak() {
    let peaks = measure(RATE, AnalysisSettings::default(), &tones(RATE, 0.03, &[(997.0, 0.1)]));
    assert_lone(&peaks, [997.0, 0.1], [-20.0, 0.05], "30 ms");
    for count in [0, 1, 15] {
        assert!(rows(&vec![0.5; count]).is_empty());
    }
}

#[test]
fn a_steady_tone_holds_still_and_half_of_it_reads_6_db_less() {
    let samples = [0.5, 0.25].map(|amplitude| tones(48_000, 2.0, &[(997.0, amplitude)])).concat();
    let readings = follow(48_000, Scope::Quick, &samples, 4800);
    readings[2..20].iter().for_each(|peaks| assert_lone(peaks, [997.0, 0.01], [-6.0206, 0.005], "whole"));
    assert_lone(&readings[39], [997.0, 0.01], [-12.0412, 0.005], "half");
}

#[test]
fn a_hum_30_db_below_white_noise_is_found_within_a_hundredth_of_a_hertz() {
    // At this rate the noise is six times as dense as at 48 kHz, where the command line's test looks.
    let hum = tones(RATE, 60.0, &[(50.02, 0.1 / 1000_f64.sqrt())]);
    for seed in 0..4 {
        let peaks = measure(RATE, AnalysisSettings::default(), &with_noise(hum.clone(), 0.1, seed));
        assert_lone(&peaks, [50.02, 0.01], [-50.0, 1.5], &format!("seed {seed}"));
        assert_eq!(peaks.list[0].mains(), Some(50));
    }
}

#[test]
fn noise_silence_and_dc_have_no_peaks() {
    let white = |seconds, seed| with_noise(tones(RATE, seconds, &[]), 0.1, seed);
    let mut brown = white(8.0, 1);
    (1..brown.len()).for_each(|n| brown[n] += 0.999 * brown[n - 1]);
    let burst = [vec![0.0; 20_000], white(0.1, 2), vec![0.0; 20_000]].concat();
    let sounds =
        [white(0.05, 3), white(0.2, 4), white(8.0, 5), brown, burst, vec![0.0; 16_000], vec![0.3; 16_000]];
    for (index, samples) in sounds.iter().enumerate() {
        for (window, pad) in [(Window::Hann, 1), (Window::Rectangular, 4), (Window::FlatTop, 1)] {
            let peaks = measure(RATE, AnalysisSettings { window, pad, ..Default::default() }, samples);
            assert!(peaks.list.is_empty(), "sound {index}, {window}: {:?}", peaks.list);
        }
    }
}

#[test]
fn a_faint_tone_beside_a_loud_one_is_listed_with_its_height() {
    let found = rows(&with_noise(tones(RATE, 4.0, &[(1000.0, 0.5), (1403.0, 0.001)]), 0.001, 1));
    let [_, faint] = &found[..] else { panic!("{found:?}") };
    // The noise spreads over 256 bins, and a bin is 1.5 wide.
    let height = 10.0 * (256.0_f64 / 1.5).log10();
    assert!((faint.dbfs.0 + 60.0).abs() < 0.3 && (faint.above_floor_db - height).abs() < 1.0, "{faint:?}");
}

#[test]
fn series_are_grouped_and_hum_is_told_from_bass_notes() {
    let remarks = |frequencies: &[f64]| -> Vec<String> {
        let parts: Vec<_> =
            frequencies.iter().zip(1..).map(|(&hz, rank)| (hz, 0.2 / f64::from(rank))).collect();
        rows(&with_noise(tones(RATE, 3.5, &parts), 0.001, 1)).iter().map(|row| row.remark(false)).collect()
    };
    assert_eq!(remarks(&[49.97, 149.91, 1000.0]), ["50 Hz mains", "50 Hz mains × 3", ""]);
    assert_eq!(remarks(&[120.0, 240.0]), ["60 Hz mains × 2", "60 Hz mains × 4"]);
    assert_eq!(remarks(&[49.0, 98.0, 147.0]), ["Fundamental", "49.0 Hz × 2", "49.0 Hz × 3"]);
    assert_eq!(remarks(&[61.735, 123.47]), ["Fundamental", "61.7 Hz × 2"]);
    assert_eq!(remarks(&[55.0, 50.0]), ["", "50 Hz mains"]);
    assert_eq!(
        remarks(&[50.0, 100.0, 450.0, 24.95]),
        ["50 Hz mains", "50 Hz mains × 2", "50 Hz mains × 9", ""]
    );
    assert_eq!(remarks(&[40.0, 80.0, 120.0]), ["Fundamental", "40.0 Hz × 2", "40.0 Hz × 3"]);
    assert_eq!(remarks(&[880.0, 440.0, 1234.0]), ["440.0 Hz × 2", "Fundamental", ""]);
}

#[test]
fn a_faint_hum_stays_in_the_quick_list_and_a_loud_one_leaves_it_when_it_stops() {
    let hum = tones(RATE, 14.0, &[(50.0, 0.3), (100.0, 0.016)]);
    let samples = with_noise([hum, vec![0.0; 12_000]].concat(), 0.1, 1);
    let readings = follow(RATE, Scope::Quick, &samples, 4000);
    for peaks in &readings[10..28] {
        assert_eq!(peaks.list.iter().map(Peak::mains).collect::<Vec<_>>(), [Some(50); 2]);
    }
    assert!(readings[30].list.iter().all(|peak| peak.level.0 < -30.0), "{:?}", readings[30].list);
}

#[test]
fn a_gap_leaves_no_mark_and_blocks_make_no_difference() {
    let mut samples = tones(RATE, 6.0, &[(50.02, 0.1)]);
    samples[16_000..20_000].fill(f32::NAN);
    for block in [400, 4000] {
        let last = follow(RATE, Scope::Long, &samples, block).pop().unwrap();
        assert_lone(&last, [50.02, 0.001], [-20.0, 0.01], &format!("blocks of {block}"));
    }
}

#[test]
fn a_growing_tone_is_feedback_and_is_remembered_for_a_while() {
    for growth in [5.0, 20.0, 80.0] {
        let seconds = 40.0 / growth;
        let ring =
            sound(RATE, seconds, |t| 0.005 * 10_f64.powf(growth * t / 20.0) * (TAU * 2417.0 * t).sin());
        let samples = with_noise([ring, vec![0.0; 11 * RATE as usize]].concat(), 0.003, 1);
        let readings = follow(RATE, Scope::Quick, &samples, 800);
        let end = (seconds * 10.0) as usize - 1;
        let [ring] = readings[end].rings[..] else { panic!("{growth} dB/s: {:?}", readings[end].rings) };
        assert!(
            ring.is_ringing && (ring.hz.0 - 2417.0).abs() < 1.0 && (ring.growth / growth - 1.0).abs() < 0.1,
            "{ring:?}"
        );
        assert_eq!(ring.slider(), Hz(2500.0));
        assert!(matches!(readings[end + 80].rings[..], [Ring { is_ringing: false, .. }]));
        assert!(readings[end + 108].rings.is_empty());
    }
}

#[test]
fn steady_tones_notes_and_sweeps_are_not_feedback() {
    let (sine, swell) = (|hz: f64, t: f64| (TAU * hz * t).sin(), |t: f64| 0.003 * 10_f64.powf(t * 0.6));
    let sounds = [
        sound(RATE, 3.0, |t| if t > 1.0 { 0.3 * sine(700.0, t) } else { 0.0 }),
        sound(RATE, 3.0, |t| 0.3 * (-3.0 * t.fract()).exp() * sine(700.0, t)),
        sound(RATE, 3.0, |t| swell(t) * (sine(440.0, t) + 0.5 * sine(880.0, t) + 0.3 * sine(1320.0, t))),
        sound(RATE, 3.0, |t| swell(t) * sine(700.0 + 50.0 * t, t)),
    ];
    for (index, samples) in sounds.into_iter().enumerate() {
        let rings = measure(RATE, AnalysisSettings::default(), &with_noise(samples, 0.001, 1)).rings;
        assert!(rings.is_empty(), "sound {index}: {rings:?}");
    }
}

#[test]
fn sliders_have_their_nominal_names() {
    let sliders = [5.0, 33.0, 111.0, 113.0, 3300.0, 12_000.0, 40_000.0].map(|hz| feedback::slider(Hz(hz)).0);
    assert_eq!(sliders, [20.0, 31.5, 100.0, 125.0, 3150.0, 12_500.0, 20_000.0]);
}

#[test]
fn a_howl_counts_under_a_voice_and_once_it_clips() {
    // The voice has ten harmonics, a wandering pitch, and three syllables a second.
    let voice = |t: f64| {
        let turns = 170.0 * t + 4.0 * (TAU * 1.3 * t).sin();
        (TAU * 1.5 * t).sin().powi(2)
            * (1..=10).map(|k| 0.01 * (TAU * f64::from(k) * turns).sin()).sum::<f64>()
    };
    for growth in [12.0, 30.0, 90.0] {
        let howl = |t: f64| 0.001 * 10_f64.powf(growth * (t - 1.0) / 20.0).min(1e4) * (TAU * 785.0 * t).sin();
        let samples = sound(RATE, 8.0, |t| (howl(t) + voice(t)).clamp(-0.45, 0.45));
        assert_eq!(
            rows(&with_noise(samples, 0.001, 1))[0].feedback_slider_hz,
            Some(Hz(800.0)),
            "{growth} dB/s"
        );
    }
}

#[test]
fn echoes_give_noise_no_tones_and_hide_no_true_one() {
    for (seconds, delay, gain) in
        [(3.0, 40, 0.5), (30.0, 40, 0.5), (30.0, 80, 0.9), (10.0, 130, -0.9), (30.0, 9, 0.9)]
    {
        let dry = with_noise(tones(RATE, seconds, &[]), 0.1, delay as u64);
        let wet: Vec<f32> = dry.iter().zip(&dry[delay..]).map(|(late, now)| now + gain * late).collect();
        assert!(rows(&wet).is_empty(), "{seconds} s, {delay} frames: {:?}", rows(&wet));
        // The noise has −42 dBFS in a bin before the echo, and the tone −28.
        for hz in [1000.0, 1100.0] {
            let with_tone: Vec<f32> =
                wet.iter().zip(tones(RATE, seconds, &[(hz, 0.04)])).map(|(a, b)| a + b).collect();
            let found: Vec<_> = rows(&with_tone).iter().map(|row| row.hz.0).collect();
            assert!(
                matches!(found[..], [lone] if (lone - hz).abs() < 2.0),
                "{seconds} s, {delay} frames: {found:?}"
            );
        }
    }
}

#[test]
fn a_reverberant_room_gives_noise_no_tones() {
    for seed in 0..6 {
        let room = with_noise(vec![0.0; 1600], 1.0, 100 + seed).into_iter().zip(0_u16..);
        let room: Vec<f32> =
            room.map(|(noise, n)| 0.1 * noise * 10_f32.powf(-f32::from(n) / 800.0)).collect();
        let dry = with_noise(tones(RATE, 10.0, &[]), 0.1, seed);
        let wet: Vec<f32> = dry
            .windows(room.len())
            .map(|past| past.iter().rev().zip(&room).map(|(x, h)| x * h).sum())
            .collect();
        assert!(rows(&wet).is_empty(), "seed {seed}: {:?}", rows(&wet));
    }
}

#[test]
fn drums_and_test_tones_are_no_hum_and_a_slow_grid_is() {
    let grids = |samples: Vec<f32>| {
        rows(&with_noise(samples, 1e-4, 1)).iter().filter_map(|row| row.mains_hz).collect::<Vec<_>>()
    };
    for (seconds, beat) in [(1.0, 1.0), (2.0, 2.0), (8.0, 0.5), (8.0, 0.4)] {
        let kick =
            sound(RATE, seconds, |t| 0.04 * (-6.0 * (t % beat)).exp() * (TAU * 50.0 * (t % beat)).sin());
        assert_eq!(grids(kick), [0; 0], "a beat of {beat} s");
    }
    for hz in [50.0, 60.0, 100.0, 120.0] {
        assert_eq!(grids(tones(RATE, 3.0, &[(hz, 0.5), (3.0 * hz, 0.005)])), [0; 0], "{hz} Hz");
    }
    assert_eq!(grids(tones(RATE, 3.0, &[(49.8, 0.1)])), [50]);
    assert_eq!(grids(tones(RATE, 3.0, &[(49.6, 0.3), (148.8, 0.03)])), [50, 50]);
}

//! The numbered cases are those of EBU Tech 3341 and 3342. The long ones run at 8 kHz, where they hold too.

use std::f64::consts::{PI, TAU};
use std::time::Instant;

use ebur128::{EbuR128, Mode};

use super::*;
use crate::backend::Compute;
use crate::measure::measurement::{Gauge, Measurement};
use crate::tape::{Format, GapCause, Tape};
use crate::units::{Db, Frame, Frames};

const RATE: u32 = 8000;
const SILENCE: f64 = f64::NEG_INFINITY;

/// A meter that is fed like a stream.
struct Bench {
    tape: Tape,
    gauge: LoudnessGauge,
    compute: Compute,
}

impl Bench {
    fn new(format: Format) -> Self {
        Self {
            tape: Tape::new(format),
            gauge: LoudnessGauge::start(&(), format, Frame(0)),
            compute: Compute::cpu(),
        }
    }

    fn stereo(rate: u32) -> Self {
        Self::new(Format::float(rate, 2))
    }

    fn play(&mut self, samples: &[f32]) -> Loudness {
        self.tape.append(samples, Instant::now());
        let end = self.tape.span().end;
        self.gauge.add(&self.compute, &self.tape, end);
        self.tape.forget_before(self.gauge.needed_from());
        self.gauge.read(&self.compute, &self.tape, end).unwrap()
    }

    /// Plays whole milliseconds of 1 kHz, with each channel at its own peak level.
    fn chord(&mut self, seconds: f64, levels: &[f64]) -> Loudness {
        let period = self.tape.format().rate.0 / 1000;
        let frame = |n| {
            levels
                .iter()
                .map(move |db| 10_f64.powf(db / 20.0) * (TAU * f64::from(n) / f64::from(period)).sin())
        };
        let cycle: Vec<_> = (0..period).flat_map(frame).map(|x| x as f32).collect();
        self.play(&cycle.repeat((seconds * 1000.0).round() as usize))
    }

    /// Plays each part's seconds at its level, on two channels.
    fn tones(&mut self, parts: &[(f64, f64)]) -> Loudness {
        parts
            .iter()
            .map(|&(seconds, level)| self.chord(seconds, &[level; 2]))
            .collect::<Vec<_>>()
            .pop()
            .unwrap()
    }
}

#[track_caller]
fn assert_near(found: Option<Db>, expected: f64, tolerance: f64) {
    assert!(
        found.is_some_and(|found| (found.0 - expected).abs() <= tolerance),
        "{found:?} is not {expected}"
    );
}

#[test]
fn cases_1_and_2_read_a_steady_tone() {
    for level in [-23.0, -33.0] {
        let loudness = Bench::stereo(48_000).tones(&[(20.0, level)]);
        for found in [loudness.present.momentary, loudness.present.short_term, loudness.integrated] {
            assert_near(found, level, 0.01);
        }
    }
}

#[test]
fn cases_3_to_5_gate_the_quiet_parts() {
    let cases: [&[_]; 3] = [
        &[(10.0, -36.0), (60.0, -23.0), (10.0, -36.0)],
        &[(10.0, -72.0), (10.0, -36.0), (60.0, -23.0), (10.0, -36.0), (10.0, -72.0)],
        &[(20.0, -26.0), (20.1, -20.0), (20.0, -26.0)],
    ];
    cases.into_iter().for_each(|parts| assert_near(Bench::stereo(RATE).tones(parts).integrated, -23.0, 0.1));
}

#[test]
fn case_6_weighs_the_surrounds_and_leaves_out_the_lfe() {
    let layouts: [&[f64]; 2] =
        [&[-28.0, -28.0, -24.0, -30.0, -30.0], &[-28.0, -28.0, -24.0, -6.0, -30.0, -30.0]];
    for levels in layouts {
        assert_near(Bench::new(Format::float(RATE, levels.len())).chord(20.0, levels).integrated, -23.0, 0.1);
    }
}

#[test]
fn each_channel_has_the_weight_of_its_loudspeaker() {
    let layouts: [(u32, &[f64]); 7] = [
        (0, &[1.0]),
        (0xb, &[1.0, 1.0, 0.0]),
        (0, &[1.0, 1.0, 1.41, 1.41]),
        (0x1f, &[1.0, 1.0, 1.0, 1.41, 1.41]),
        (0x60f, &[1.0, 1.0, 1.0, 0.0, 1.41, 1.41]),
        (0, &[1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.41, 1.41]),
        (0, &[1.0; 9]),
    ];
    let front = Bench::new(Format::float(RATE, 1)).chord(0.4, &[-20.0]).integrated.unwrap().0;
    for (speakers, weights) in layouts {
        for (channel, &weight) in weights.iter().enumerate() {
            let mut levels = vec![SILENCE; weights.len()];
            levels[channel] = -20.0;
            let loudness = Bench::new(
                Format::float(RATE, weights.len()).with_layout(crate::tape::Layout::from_mask(speakers)),
            )
            .chord(0.4, &levels);
            let found = loudness.integrated.map_or(0.0, |level| 10_f64.powf((level.0 - front) / 10.0));
            assert!((found - weight).abs() < 1e-6, "channel {channel} of {weights:?}: {found}");
            assert_near(loudness.true_peak, -20.0, 0.1);
        }
    }
}

#[test]
fn cases_9_and_12_hold_steady_once_the_window_has_filled() {
    let cases = [(5, [1.34, 1.66], 3.0), (25, [0.18, 0.22], 1.0)];
    for (repeats, [loud, quiet], settled) in cases {
        let loudness = Bench::stereo(RATE).tones(&[(loud, -20.0), (quiet, -30.0)].repeat(repeats));
        let level = |point: &Point| if settled > 1.0 { point.short_term } else { point.momentary };
        let points = &loudness.history.points[(settled * 10.0) as usize - 1..];
        assert!(points.len() > 90);
        points.iter().chain([&loudness.greatest]).for_each(|point| assert_near(level(point), -23.0, 0.1));
    }
}

#[test]
fn cases_10_and_13_find_the_maximum_wherever_it_starts() {
    for i in (0..20).map(f64::from) {
        let loudness = Bench::stereo(RATE).tones(&[(0.15 * i, SILENCE), (3.0, -23.0), (1.0, SILENCE)]);
        assert_near(loudness.greatest.short_term, -23.0, 0.1);
        // The second delay puts the tone between the meter's steps.
        for delay in [0.02 * i, 0.001 * i] {
            let loudness = Bench::stereo(RATE).tones(&[(delay, SILENCE), (0.4, -23.0), (1.0, SILENCE)]);
            assert_near(loudness.greatest.momentary, -23.0, 0.1);
        }
    }
}

#[test]
fn cases_11_and_14_follow_rising_maxima() {
    let (mut long, mut short) = (Bench::stereo(RATE), Bench::stereo(RATE));
    for i in (0..20).map(f64::from) {
        let parts = |length: f64| {
            [(length * i / 20.0, SILENCE), (length, i - 38.0), (length * (1.0 - i / 20.0), SILENCE)]
        };
        assert_near(long.tones(&parts(3.0)).greatest.short_term, i - 38.0, 0.1);
        assert_near(short.tones(&parts(0.4)).greatest.momentary, i - 38.0, 0.1);
    }
}

/// Checks the true peak of 100 ms of `signal` at 48 kHz with fades of 10 ms, to +0.2 and −0.4 dB.
#[track_caller]
fn assert_true_peak(signal: impl Fn(f64) -> f64, expected: f64) {
    let faded = |n: f64| (signal(n) * (n.min(4800.0 - n) / 480.0).min(1.0)) as f32;
    let samples: Vec<_> = (0..4800).flat_map(|n| [faded(f64::from(n)); 2]).collect();
    assert_near(Bench::stereo(48_000).play(&samples).true_peak, expected - 0.1, 0.3);
}

#[test]
fn cases_15_to_19_find_the_peak_between_samples() {
    let cases = [
        (4.0, 0.5, 0.0, -6.0),
        (4.0, 0.5, 45.0, -6.0),
        (6.0, 0.5, 60.0, -6.0),
        (8.0, 0.5, 67.5, -6.0),
        (4.0, 1.41, 45.0, 3.0),
    ];
    for (period, amplitude, degrees, expected) in cases {
        assert_true_peak(|n| amplitude * (TAU * (n / period + degrees / 360.0)).sin(), expected);
    }
}

#[test]
fn cases_20_to_23_find_a_single_loud_cycle() {
    // At four times the rate, where the quiet tone's period is 24 samples and the loud cycle has 16.
    let fine = |n: f64| match n - 9600.0 {
        at @ ..0.0 => 0.5 * (TAU * at / 24.0).sin(),
        at @ ..16.0 => (TAU * at / 16.0).sin(),
        at => 0.5 * (TAU * (at - 16.0) / 24.0).sin(),
    };
    let tap = |k: f64| {
        if k == 0.0 { 0.25 } else { (PI * k / 4.0).sin() / (PI * k) * (PI * k / 128.0).cos().powi(2) }
    };
    let taps: Vec<_> = (-63..64).map(|k| (f64::from(k), tap(f64::from(k)))).collect();
    for offset in [0.0, 1.0, 2.0, 3.0] {
        assert_true_peak(|n| taps.iter().map(|(k, tap)| tap * fine(4.0 * n + offset + k)).sum(), 0.0);
    }
}

#[test]
fn the_range_cases_hold() {
    let cases: [(&[f64], f64); 4] = [
        (&[-20.0, -30.0], 10.0),
        (&[-20.0, -15.0], 5.0),
        (&[-40.0, -20.0], 20.0),
        (&[-50.0, -35.0, -20.0, -35.0, -50.0], 15.0),
    ];
    for (levels, expected) in cases {
        let parts: Vec<_> = levels.iter().map(|&level| (20.0, level)).collect();
        assert_near(Bench::stereo(RATE).tones(&parts).range.map(Db), expected, 0.2);
    }
}

#[test]
fn a_halved_tone_reads_6_02_lower_and_music_as_the_librarys_exact_mode() {
    let [full, half] = [0.0, 20.0 * 0.5_f64.log10()].map(|level| Bench::stereo(RATE).tones(&[(1.0, level)]));
    assert_near(half.integrated, full.integrated.unwrap().0 - 6.02, 0.001);
    assert_near(half.true_peak, full.true_peak.unwrap().0 - 6.02, 0.001);

    let mut random = fastrand::Rng::with_seed(5);
    let samples: Vec<_> =
        (0..320_000).map(|n| (random.f32() - 0.5) * (n as f32 / 9e3).sin().powi(4)).collect();
    let mut exact = EbuR128::new(2, 4410, Mode::I).unwrap();
    exact.add_frames_f32(&samples).unwrap();
    // At this rate, as at 44.1 kHz, 5 ms is no whole number of frames.
    let mut bench = Bench::stereo(4410);
    let readings: Vec<_> = samples.chunks(7002).map(|block| bench.play(block)).collect();
    assert_near(readings.last().unwrap().integrated, exact.loudness_global().unwrap(), 0.005);
}

#[test]
fn silence_and_short_audio_have_no_loudness() {
    let silent = Bench::stereo(RATE).tones(&[(4.0, SILENCE)]);
    assert_eq!((silent.integrated, silent.range, silent.correlation), (None, None, None));
    assert_eq!([silent.greatest.momentary, silent.true_peak], [Some(Db::SILENCE); 2]);
    let short = Bench::stereo(RATE).tones(&[(0.399, -20.0)]);
    assert_eq!((short.integrated, short.range, short.greatest), (None, None, Point::default()));
    assert_near(short.true_peak, -20.0, 0.1);
}

#[test]
fn a_gap_is_a_hole_in_the_history_and_neither_silence_nor_a_peak() {
    let mut bench = Bench::stereo(RATE);
    let before = bench.tones(&[(3.0, -20.0)]);
    bench.tape.append_gap(Frames(16_000), GapCause::Overrun);
    assert_eq!(bench.play(&[]).present, Point::default());
    let after = bench.tones(&[(1.0, -20.0)]);
    assert_near(after.present.short_term, before.present.short_term.unwrap().0, 0.01);
    assert_eq!(after.history.points[30..50], [Point::default(); 20]);

    let mut bench = Bench::stereo(RATE);
    let ramp: Vec<_> = (0..1600).map(|n| (n as f32 / 1600.0).min(0.5)).collect();
    bench.play(&ramp);
    bench.tape.append_gap(Frames(10), GapCause::Overrun);
    assert_near(bench.play(&[-0.5; 200]).true_peak, -6.02, 0.05);
}

#[test]
fn correlation_is_the_cosine_of_the_phase_between_the_channels() {
    let mut bench = Bench::stereo(RATE);
    let readings = [0.0, 60.0, 180.0_f64].map(|degrees| {
        let frame =
            |n| [0.0, degrees.to_radians()].map(|phase| (TAU * f64::from(n) / 8.0 + phase).sin() as f32);
        let loudness = bench.play(&(0..4000).flat_map(frame).collect::<Vec<_>>());
        assert_near(loudness.present_correlation.map(Db), degrees.to_radians().cos(), 1e-6);
        loudness.correlation
    });
    assert_near(readings[2].map(Db), 0.5 / 3.0, 1e-6);
}

#[test]
fn a_long_history_is_bounded_and_keeps_its_loudest_moment_in_place() {
    let mut history = History::new(Frame(0), Frames(10));
    for block in 1..=100_000 {
        let level = Db(if block == 25_000 { -5.0 } else { -30.0 });
        history.add(Frame(10 * block), Point { momentary: Some(level), short_term: None });
    }
    assert!(history.points.len() <= history::MOST_POINTS);
    let loudest = history.points.iter().position(|point| point.momentary == Some(Db(-5.0))).unwrap();
    assert_eq!(loudest, history.points.len() / 4);
}

#[test]
fn swelling_noise_reads_as_libebur128s_port_reads_it_wherever_it_is_cut() {
    let mut random = fastrand::Rng::with_seed(6);
    for rate in [44_100, 96_000] {
        let swell = |n: u32| 0.05 + (n as f32 / rate as f32 / 7.0).sin().powi(2);
        let samples: Vec<_> = (0..2 * 14 * rate).map(|n| (random.f32() - 0.5) * swell(n)).collect();
        let mut peer = EbuR128::new(2, rate, Mode::I | Mode::LRA | Mode::TRUE_PEAK).unwrap();
        peer.add_frames_f32(&samples).unwrap();
        let whole = Bench::stereo(rate).play(&samples);
        assert_near(whole.integrated, peer.loudness_global().unwrap(), 0.005);
        let peak = peer.true_peak(0).unwrap().max(peer.true_peak(1).unwrap());
        assert_near(whole.true_peak, 20.0 * peak.log10(), 0.001);
        // The peer takes a block every second, and this meter ten.
        assert_near(whole.range.map(Db), peer.loudness_range().unwrap(), 1.0);

        let mut bench = Bench::stereo(rate);
        let cut =
            samples.chunks(2 * 123_457).map(|block| bench.play(block)).collect::<Vec<_>>().pop().unwrap();
        assert_eq!(cut.true_peak, whole.true_peak);
        assert_near(cut.integrated, whole.integrated.unwrap().0, 1e-9);
        assert_near(cut.greatest.momentary, whole.greatest.momentary.unwrap().0, 1e-9);
    }
}

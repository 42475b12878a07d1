use std::f64::consts::TAU;
use std::time::Instant;

use super::settings::Averaging;
use super::*;
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::dsp::Window;
use crate::dsp::test_signals::{noise, sine};
use crate::measure::Measurement;
use crate::measure::measurement::Gauge;
use crate::measure::trace::{LevelUnit, Presentation, Trace};
use crate::settings::{Channel, Transform};
use crate::tape::{Format, GapCause, Tape};
use crate::units::{Frame, Frames, Power};

const ALL: [Averaging; 3] = [Averaging::Exponential, Averaging::Linear, Averaging::Endless];

fn recipe(size: usize, averaging: Averaging, seconds: f64) -> SpectrumRecipe {
    SpectrumRecipe {
        transform: Transform::plain(size, Window::Hann),
        hop: Frames::of(size / 2),
        channel: Channel::Mix,
        averaging,
        seconds,
        has_percentiles: true,
        calibration: Calibration::default(),
    }
}

/// A reading after each block, and the last at the end. A block of NaN is lost.
fn readings(recipe: &SpectrumRecipe, samples: &[f32], block: usize) -> Vec<Spectra> {
    let (tape, compute) = (Tape::new(Format::float(48_000, 1)), Compute::cpu());
    let (mut gauge, mut readings) = (SpectrumGauge::start(recipe, tape.format(), Frame(0)), Vec::new());
    for block in samples.chunks(block) {
        match block[0].is_nan() {
            true => tape.append_gap(Frames::of(block.len()), GapCause::Overrun),
            false => tape.append(block, Instant::now()),
        }
        gauge.add(&compute, &tape, tape.span().end);
        tape.forget_before(gauge.needed_from());
        readings.extend(gauge.read(&compute, &tape, tape.span().end));
    }
    readings.extend(gauge.finish(&compute, &tape, tape.span().end));
    readings
}

fn measure(recipe: &SpectrumRecipe, samples: &[f32]) -> Spectra {
    readings(recipe, samples, samples.len()).pop().unwrap()
}

fn traces(spectra: &Spectra) -> Vec<&Trace> {
    [&spectra.mean, &spectra.held]
        .into_iter()
        .chain(spectra.percentiles.iter().flatten())
        .map(|t| &**t)
        .collect()
}

fn db(power: f64) -> f64 {
    Power(power).db().0
}

/// The level of the mean bin, away from both ends.
fn floor(trace: &Trace) -> f64 {
    let inner = &trace.powers[trace.powers.len() / 8..trace.powers.len() * 7 / 8];
    db(inner.iter().sum::<f64>() / inner.len() as f64)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn half_the_amplitude_reads_6_02_db_less_in_every_trace() {
    let loud = noise(6000);
    let quiet: Vec<_> = loud.iter().map(|sample| sample / 2.0).collect();
    for averaging in ALL {
        let [loud, quiet] = [&loud, &quiet].map(|samples| measure(&recipe(128, averaging, 0.05), samples));
        assert_eq!(traces(&loud).len(), 5);
        for (loud, quiet) in traces(&loud).into_iter().zip(traces(&quiet)) {
            quiet.minus(loud).powers.iter().for_each(|&ratio| assert_near(db(ratio), -6.0206, 1e-3));
        }
    }
}

#[test]
fn a_steady_997_hz_reads_the_same_from_the_first_window_on() {
    // Hann's response to a tone this far from bin 85.
    let off = 997.0 * 4096.0 / 48_000.0 - 85.0;
    let expected = 20.0 * (0.1 * (TAU * off / 2.0).sin() / (TAU * off / 2.0) / (1.0 - off * off)).log10();
    for averaging in ALL {
        let readings = readings(&recipe(4096, averaging, 0.1), &sine(997.0, 0.1, 48_000), 1700);
        assert!(readings.len() > 25);
        for trace in readings.iter().flat_map(traces) {
            assert_near(db(trace.powers[85]), expected, 0.001);
        }
    }
}

#[test]
fn white_noise_has_one_density_at_every_size_and_window() {
    let samples = noise(1 << 17);
    let density = Presentation { unit: LevelUnit::DbfsPerHz, ..Default::default() };
    for (window, (size, pad)) in Window::ALL
        .into_iter()
        .flat_map(|window| [(256, 1), (1000, 2), (4096, 1)].map(|shape| (window, shape)))
    {
        let recipe = SpectrumRecipe {
            transform: Transform { length: size * pad, ..Transform::plain(size, window) },
            hop: Frames::of(size / 4),
            has_percentiles: false,
            ..recipe(size, Averaging::Endless, 0.0)
        };
        let mean = measure(&recipe, &samples).mean;
        assert_near(floor(&mean.presented(density).unwrap()), db(2.0 / 12.0 / 24_000.0), 0.1);
    }
}

#[test]
fn averages_forget_at_their_own_rate_at_100_hz_and_10_khz_while_the_hold_stays() {
    let tones = sine(100.0, 0.1, 48_000).into_iter().zip(sine(10_000.0, 0.1, 48_000)).map(|(a, b)| a + b);
    let samples: Vec<_> = tones.chain([0.0; 48_000]).collect();
    // Readings are 0.1 s apart, so the tones have been off for 0.2 s at the 12th.
    let [exponential, linear, endless] = ALL.map(|averaging| {
        readings(&SpectrumRecipe { has_percentiles: false, ..recipe(960, averaging, 0.5) }, &samples, 4800)
    });
    for bin in [2, 200] {
        let level = |readings: &[Spectra], index: usize| db(readings[index].mean.powers[bin]);
        // A young average is divided by the weight that it has gathered.
        let fall = (-1.0_f64).exp() * (-1.19_f64 / 0.5).exp_m1() / (-1.69_f64 / 0.5).exp_m1();
        assert_near(level(&exponential, 16) - level(&exponential, 11), db(fall), 0.001);
        assert_near(level(&linear, 11), -20.0 + db(0.6), 0.1);
        assert_eq!(level(&linear, 15), -300.0);
        assert_near(level(&endless, 19), -20.0 + db(0.5), 0.05);
        assert_near(db(linear[19].held.powers[bin]), -20.0, 0.01);
    }
}

#[test]
fn the_percentiles_of_noise_follow_the_exponential_distribution() {
    let spectra = measure(&recipe(256, Averaging::Endless, 0.0), &noise(1 << 17));
    let mean = db(2.0 / 12.0 * 1.5 / 128.0);
    for (trace, share) in spectra.percentiles.unwrap().iter().zip([0.1_f64, 0.5, 0.9]) {
        assert_near(floor(trace), mean + db(-(1.0 - share).ln()), if share < 0.5 { 0.25 } else { 0.1 });
    }
}

#[test]
fn the_floor_shows_through_passing_sounds() {
    // A twentieth of the time is 40 dB louder.
    let gain = |frame: usize| if frame % 40_000 < 2000 { 1.0 } else { 0.01 };
    let samples: Vec<_> = noise(120_000).iter().enumerate().map(|(frame, x)| x * gain(frame)).collect();
    let (spectra, quiet) =
        (measure(&recipe(256, Averaging::Linear, 3.0), &samples), db(2e-4 / 12.0 * 1.5 / 128.0));
    assert_near(floor(&spectra.mean), quiet + db(0.05 * 1e4), 0.5);
    assert_near(floor(&spectra.percentiles.unwrap()[1]), quiet + db(-(1.0 - 0.5 / 0.95_f64).ln()), 0.2);
}

#[test]
fn the_result_is_the_same_however_the_audio_is_cut() {
    let samples = noise(20_000);
    for averaging in ALL {
        let recipe = recipe(32, averaging, 0.05);
        for block in [31, 4097] {
            assert!(readings(&recipe, &samples, block).pop() == Some(measure(&recipe, &samples)));
        }
    }
}

#[test]
fn gaps_are_left_out_and_short_audio_gets_a_short_window() {
    let mut samples = sine(3000.0, 0.1, 9000);
    samples[3000..8000].fill(f32::NAN);
    for averaging in ALL {
        // No window of 4096 fits, so one of 3000 stands in.
        for size in [256, 4096] {
            let spectra = readings(&recipe(size, averaging, 0.1), &samples, 1000).pop().unwrap();
            traces(&spectra).iter().for_each(|trace| assert_near(db(trace.powers[size / 16]), -20.0, 0.001));
            assert_near(spectra.mean.noise_hz.unwrap(), 1.5 * 48_000.0 / size.min(3000) as f64, 1e-6);
        }
        assert!(readings(&recipe(256, averaging, 0.1), &[f32::NAN; 3000], 1000).is_empty());
    }
}

use std::f64::consts::{PI, TAU};
use std::time::Instant;

use num_complex::Complex64;

use super::settings::{Fraction, OctavesRecipe, Timing};
use super::*;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Weighting, Windows};
use crate::measure::Measurement;
use crate::measure::measurement::Gauge;
use crate::tape::{Format, GapCause, Signal, Tape};
use crate::units::{Frame, Frames, Hz, Power, SampleRate};

/// A and C weighting in dB, for each third from 20 Hz to 20 kHz (IEC 61672-1).
const A_TABLE: [f64; 31] = [
    -50.5, -44.7, -39.4, -34.6, -30.2, -26.2, -22.5, -19.1, -16.1, -13.4, -10.9, -8.6, -6.6, -4.8, -3.2,
    -1.9, -0.8, 0.0, 0.6, 1.0, 1.2, 1.3, 1.2, 1.0, 0.5, -0.1, -1.1, -2.5, -4.3, -6.6, -9.3,
];
const C_TABLE: [f64; 31] = [
    -6.2, -4.4, -3.0, -2.0, -1.3, -0.8, -0.5, -0.3, -0.2, -0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0,
    -0.1, -0.2, -0.3, -0.5, -0.8, -1.3, -2.0, -3.0, -4.4, -6.2, -8.5, -11.2,
];
/// Class 1 (IEC 61260-1): the distance from the centre as an octave's and as a third's ratio, and the least
/// and the most attenuation. The edge is there twice, for its two sides.
const MASK: [([f64; 2], f64, f64); 10] = [
    ([1.0, 1.0], -0.4, 0.4),
    ([1.0902, 1.02667], -0.4, 0.5),
    ([1.1885, 1.05575], -0.4, 0.7),
    ([1.2957, 1.08746], -0.4, 1.4),
    ([1.4125, 1.12201], -0.4, 5.3),
    ([1.4126, 1.12202], 1.2, f64::MAX),
    ([1.9953, 1.29437], 16.6, f64::MAX),
    ([3.9811, 1.88173], 40.5, f64::MAX),
    ([7.9433, 3.05365], 60.0, f64::MAX),
    ([15.849, 5.39195], 70.0, f64::MAX),
];

fn recipe(fraction: u32) -> OctavesRecipe {
    OctavesRecipe { fraction: fraction.try_into().unwrap(), ..OctavesRecipe::default() }
}

fn live(fraction: u32) -> OctavesRecipe {
    OctavesRecipe { is_live: true, ..recipe(fraction) }
}

fn measure(recipe: &OctavesRecipe, tape: &Tape) -> Octaves {
    OctavesGauge::start(recipe, tape.format(), Frame(0)).finish(&Compute::cpu(), tape, tape.span().end)
}

fn leq(octaves: &Octaves) -> Vec<f64> {
    octaves.levels(Timing::Leq).filter_map(|(_, level)| Some(level?.0)).collect()
}

fn total(octaves: &Octaves, timing: Timing) -> f64 {
    octaves.total.unwrap().level(timing).0
}

/// Full-scale tones, added up.
fn tones(hz: &[f64], rate: u32, frames: usize) -> Vec<f32> {
    let mut samples = vec![0.0; frames];
    for hz in hz {
        let twice_cosine = 2.0 * (TAU * hz / f64::from(rate)).cos();
        let (mut now, mut before) = (1.0, twice_cosine / 2.0);
        for sample in &mut samples {
            *sample += now as f32;
            (now, before) = (twice_cosine * now - before, now);
        }
    }
    samples
}

/// Noise whose power at each frequency from 10 Hz up is exactly 1/f, and those frequencies and powers.
fn pink(rate: u32, frames: usize) -> (Vec<f32>, Vec<(Hz, f64)>) {
    let hz = |bin: usize| bin as f64 * f64::from(rate) / frames as f64;
    let power = |bin: usize| if hz(bin) < 10.0 || 2 * bin == frames { 0.0 } else { 1e-3 / hz(bin) };
    let mut random = fastrand::Rng::with_seed(3);
    let mut spectrum: Vec<_> = (0..=frames / 2)
        .map(|bin| Complex64::from_polar(power(bin).sqrt() / 2.0, TAU * random.f64()))
        .collect();
    let mut samples = vec![0.0; frames];
    realfft::RealFftPlanner::new().plan_fft_inverse(frames).process(&mut spectrum, &mut samples).unwrap();
    (
        samples.iter().map(|&x| x as f32).collect(),
        (0..=frames / 2).map(|bin| (Hz(hz(bin)), power(bin))).collect(),
    )
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn bands_have_base_10_centres_from_20_hz_to_20_khz() {
    assert_eq!(Fraction::ALL.map(|fraction| Band::all(fraction).len()), [10, 31, 60, 120, 240, 480]);
    let names = |fraction| Band::all(recipe(fraction).fraction).into_iter().map(|band| band.nominal().0);
    assert!(names(1).eq([31.5, 63.0, 125.0, 250.0, 500.0, 1e3, 2e3, 4e3, 8e3, 16e3]));
    assert!(names(3).step_by(10).eq([20.0, 200.0, 2e3, 20e3]));
    let sixths = Band::all(recipe(6).fraction);
    assert_near(sixths[34].from.0, 1000.0, 1e-9);
    assert_near(sixths[34].hz.0, 1059.254, 1e-3);
    assert_eq!(sixths[34].nominal(), Hz(1060.0));
}

#[test]
fn pink_noise_is_flat_across_the_thirds() {
    let (samples, _) = pink(48_000, 1 << 19);
    let levels = leq(&measure(&recipe(3), &Tape::of(48_000, 1, &samples)));
    // The lines are 48000 / 2^19 Hz apart, and a third spans a ratio of 10^0.1.
    let expected = Power(1e-3 * 0.1 * 10_f64.ln() * 524_288.0 / 48_000.0).db().0;
    assert_eq!(levels.len(), 31);
    levels.into_iter().for_each(|level| assert_near(level, expected, 0.25));
}

#[test]
fn at_every_fraction_the_bands_add_up_to_the_power_between_their_outer_edges() {
    let (samples, lines) = pink(4000, 1 << 16);
    let tape = Tape::of(4000, 1, &samples);
    for fraction in Fraction::ALL {
        let octaves = measure(&recipe(fraction.get()), &tape);
        let between = lines.iter().filter(|(hz, _)| *hz >= octaves.bands[0].0.from).map(|line| line.1);
        assert_near(total(&octaves, Timing::Leq), Power(between.sum()).db().0, 0.1);
    }
}

#[test]
fn a_tone_keeps_its_power_where_one_window_length_hands_over_to_the_next() {
    for hz in (70..130).step_by(3) {
        let tape = Tape::of(1000, 1, &tones(&[hz.into()], 1000, 1100));
        assert_near(total(&measure(&live(3), &tape), Timing::Leq), 0.0, 0.04);
    }
}

#[test]
fn octaves_and_thirds_meet_the_class_1_mask() {
    let compute = Compute::cpu();
    for (column, fraction) in [1, 3].into_iter().enumerate() {
        let (recipe, bands) = (live(fraction), Band::all(recipe(fraction).fraction));
        let plans = plan::plans(&recipe, &bands, SampleRate(48_000));
        // A tone at each point of the mask, for the bands where windows are shortest for their width.
        let lowest = plans.iter().flat_map(|plan| [0, 1, 2].map(|above| plan.band_of_row[0] + above));
        let centres = lowest.chain([bands.len() - 1]).map(|index| bands[index].hz.0);
        let points =
            centres.flat_map(|hz| MASK.map(|(ratios, ..)| [hz * ratios[column], hz / ratios[column]]));
        for hz in points.flatten().filter(|&hz| hz < 24_000.0) {
            let (samples, mut powers) = (tones(&[hz], 48_000, 65_536), vec![0.0; bands.len()]);
            for plan in &plans {
                add_one_window(plan, &samples, &compute, &mut powers);
            }
            for (band, power) in bands.iter().zip(powers) {
                let (ratio, loss) = ((hz / band.hz.0).max(band.hz.0 / hz), -Power(power).db().0);
                let least = MASK.iter().rfind(|row| row.0[column] <= ratio * 1.000_001).unwrap().1;
                let most =
                    MASK.iter().find(|row| row.0[column] >= ratio / 1.000_001).map_or(f64::MAX, |row| row.2);
                assert!((least..=most).contains(&loss), "{hz} Hz loses {loss} dB in {band:?}");
            }
        }
    }
}

fn add_one_window(plan: &plan::TierLayout, samples: &[f32], compute: &Compute, powers: &mut [f64]) {
    let (window, mut values) = (Windows { start: Frame(0), hop: Frames(1), count: 1 }, Values::default());
    let job = Job::new(plan.transform, Signal::from_slice(samples), window);
    compute.run(&job.reduced_to(&plan.rows), &mut values);
    values.column(0).zip(&plan.band_of_row).for_each(|(power, &band)| powers[band] += power);
}

#[test]
fn a_and_c_weighting_follow_the_table() {
    for (rate, parity) in [(44_100, 0), (44_100, 1), (48_000, 0), (48_000, 1)] {
        let centres: Vec<_> =
            (13..44).skip(parity).step_by(2).map(|n| 10_f64.powf(f64::from(n) / 10.0)).collect();
        let tape = Tape::of(rate, 1, &tones(&centres, rate, 65_536));
        for (weighting, table) in [(Weighting::A, A_TABLE), (Weighting::C, C_TABLE)] {
            let levels = leq(&measure(&OctavesRecipe { weighting, ..live(3) }, &tape));
            (parity..31).step_by(2).for_each(|band| assert_near(levels[band], table[band], 0.1));
        }
    }
}

#[test]
fn weighting_is_per_bin_and_not_per_band() {
    // The third at 100 Hz lies in the octave at 125 Hz, whose centre would read 3 dB more.
    let tape = Tape::of(2000, 1, &tones(&[100.0], 2000, 8000));
    assert_near(leq(&measure(&OctavesRecipe { weighting: Weighting::A, ..live(1) }, &tape))[2], -19.1, 0.1);
}

#[test]
fn fast_and_slow_decay_at_their_rates_in_every_band_while_the_maximum_holds() {
    let (tape, compute) = (Tape::new(Format::float(4096, 1)), Compute::cpu());
    let mut gauge = OctavesGauge::start(&live(3), tape.format(), Frame(0));
    let [steady, early, late] = [tones(&[25.12, 1000.0], 4096, 20_480), vec![0.0; 16_384], vec![0.0; 4096]]
        .map(|samples| {
            tape.append(&samples, Instant::now());
            gauge.add(&compute, &tape, tape.span().end);
            gauge.read(&compute, &tape, tape.span().end)
        });
    for (band, hz) in [(1, 25.12), (17, 1000.0)] {
        // As on any meter, Fast ripples at twice a tone's frequency.
        let ripple = Power(1.0 + 1.0 / (2.0 * TAU * hz * 0.125)).db().0;
        let level = |octaves: &Octaves, timing| octaves.bands[band].1.unwrap().level(timing).0;
        for (timing, rate) in [(Timing::Fast, 34.7), (Timing::Slow, 4.34), (Timing::Maximum, 0.0)] {
            assert_near(level(&steady, timing), 0.0, 0.01 + ripple);
            assert_near(level(&early, timing) - level(&late, timing), rate, 0.002 * rate);
        }
    }
}

#[test]
fn the_totals_maximum_is_that_of_one_moment() {
    let swell = |hz| {
        let tone = tones(&[hz], 4000, 80_000).into_iter().zip(0..);
        tone.map(|(x, n)| x * (PI * f64::from(n) / 80_000.0).sin() as f32)
    };
    let samples: Vec<_> = swell(31.6).chain(swell(1000.0)).collect();
    let octaves = measure(&recipe(3), &Tape::of(4000, 1, &samples));
    assert_near(total(&octaves, Timing::Maximum), 0.0, 0.05);
    assert_near(total(&octaves, Timing::Leq), -3.01, 0.01);
}

#[test]
fn halving_the_amplitude_reads_6_02_db_less() {
    let (samples, _) = pink(4000, 1 << 13);
    let halved: Vec<_> = samples.iter().map(|x| x / 2.0).collect();
    let [full, half] = [samples, halved].map(|samples| measure(&live(3), &Tape::of(4000, 1, &samples)));
    for timing in [Timing::Fast, Timing::Slow, Timing::Leq, Timing::Maximum] {
        assert_near(total(&half, timing) - total(&full, timing), -6.02, 0.001);
    }
    leq(&half).into_iter().zip(leq(&full)).for_each(|(half, full)| assert_near(half - full, -6.02, 0.001));
}

#[test]
fn an_impulse_at_either_end_of_short_audio_is_shared_by_width_up_to_nyquist() {
    for position in [0, 99] {
        let mut samples = [0.0; 100];
        samples[position] = 1.0;
        for (band, level) in measure(&recipe(3), &Tape::of(8000, 1, &samples)).levels(Timing::Leq) {
            let width = band.to.0.min(4000.0) - band.from.0;
            assert_eq!(level.is_some(), width > 0.0);
            level
                .into_iter()
                .for_each(|level| assert_near(level.0, Power(0.02 * width / 4000.0).db().0, 0.03));
        }
    }
}

#[test]
fn a_gap_is_not_silence_and_a_stream_reads_as_a_whole() {
    let samples = tones(&[250.0], 2000, 12_000);
    for recipe in [recipe(3), live(3)] {
        let [whole, stream] = [(); 2].map(|()| Tape::new(Format::float(2000, 1)));
        let (mut gauge, compute) = (OctavesGauge::start(&recipe, stream.format(), Frame(0)), Compute::cpu());
        for (index, block) in samples.chunks(601).enumerate() {
            for tape in [&whole, &stream] {
                tape.append(block, Instant::now());
                (index == 9).then(|| tape.append_gap(Frames(20_000), GapCause::Stalled));
            }
            gauge.add(&compute, &stream, stream.span().end);
            stream.forget_before(gauge.needed_from());
        }
        let octaves = gauge.finish(&compute, &stream, stream.span().end);
        assert_eq!(octaves, measure(&recipe, &whole));
        assert_near(total(&octaves, Timing::Leq), 0.0, 0.01);
    }
    let lost = Tape::new(Format::float(2000, 1));
    lost.append_gap(Frames(9000), GapCause::Stalled);
    assert_eq!(measure(&recipe(3), &lost).total, None);
}

#[test]
fn every_rate_is_planned_within_the_longest_transform() {
    let recipe = recipe(48);
    let sizes = |rate| {
        let plans = plan::plans(&recipe, &Band::all(recipe.fraction), SampleRate(rate));
        plans.iter().map(|plan| plan.transform.size).collect::<Vec<_>>()
    };
    assert_eq!((sizes(1), sizes(1_536_000)), (vec![], vec![1 << 16, 1 << 18, 1 << 20]));
}

#[test]
fn a_tone_bursts_maximum_is_that_of_a_sound_level_meter() {
    // IEC 61672-1, table 4: the Fast maximum of bursts of 200, 50, 10 and 2 ms, against the steady tone.
    for (frames, response) in [(9600, -1.0), (2400, -4.8), (480, -11.1), (96, -18.0)] {
        let burst = (0..frames).map(|n| (TAU * f64::from(n) / 12.0).sin() as f32);
        let samples: Vec<_> = [0.0; 4800].into_iter().chain(burst).chain([0.0; 48_000]).collect();
        for (weighting, gain) in [(Weighting::Z, 0.0), (Weighting::A, 1.0)] {
            let octaves = measure(&OctavesRecipe { weighting, ..recipe(1) }, &Tape::of(48_000, 1, &samples));
            assert_near(total(&octaves, Timing::Maximum), response + gain, 0.15);
        }
    }
}

#[test]
fn a_thump_in_the_bass_is_as_fast_as_any_sound() {
    let thump =
        (0..4000).map(|n| f64::from(n) / 4000.0).map(|t| ((-20.0 * t).exp() * (TAU * 63.0 * t).sin()) as f32);
    let samples: Vec<_> = [0.0; 4000].into_iter().chain(thump).collect();
    let follow = |fast: &mut f64, &x: &f32| {
        *fast += (2.0 * f64::from(x * x) - *fast) / 500.0;
        Some(*fast)
    };
    let by_definition = Power(samples.iter().scan(0.0, follow).fold(0.0, f64::max)).db().0;
    let octaves = measure(&recipe(1), &Tape::of(4000, 1, &samples));
    assert_near(total(&octaves, Timing::Maximum), by_definition, 0.2);
    // The band lacks what the thump has outside it.
    assert_near(octaves.bands[1].1.unwrap().level(Timing::Maximum).0, by_definition - 0.4, 0.4);
}

use std::f64::consts::TAU;
use std::time::Instant;

use super::tracker::Tracker;
use super::*;
use crate::backend::Compute;
use crate::settings::{Channel, DeviceChoice};
use crate::tape::{GapCause, Signal, Tape};
use crate::units::{Frames, SampleRate};

/// The amplitude of each harmonic, by its number from 1.
type Timbre = fn(f64) -> f64;

const TIMBRES: [(&str, Timbre); 4] = [
    ("sine", |order| f64::from(order == 1.0)),
    ("saw", |order| 1.0 / order),
    ("weak fundamental", |order| if order == 1.0 { 0.03 } else { 1.0 / order }),
    ("missing fundamental", |order| if order == 1.0 { 0.0 } else { 1.0 / order }),
];

fn backends() -> [Compute; 2] {
    [Compute::cpu(), Compute::open(&DeviceChoice::OpenCl).unwrap()]
}

/// Up to 20 harmonics of a pitch that is `hz_at` each time in seconds.
fn voice(rate: u32, seconds: f64, timbre: Timbre, hz_at: impl Fn(f64) -> f64) -> Vec<f32> {
    let (rate, mut phase) = (f64::from(rate), 0.0);
    let orders = (1..=20).map(f64::from).filter(|order| order * hz_at(0.0) < 0.48 * rate);
    let harmonics: Vec<_> = orders.map(|order| (order, timbre(order))).filter(|pair| pair.1 > 0.0).collect();
    let sample = |frame| {
        phase += TAU * hz_at((f64::from(frame) - 0.5) / rate) / rate;
        harmonics.iter().map(|(order, level)| 0.2 * level * (order * phase).sin()).sum::<f64>() as f32
    };
    (0..(seconds * rate) as u32).map(sample).collect()
}

/// Noise with a power of 1.
fn white(frames: usize) -> impl Iterator<Item = f32> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..frames).map(move |_| (random.f32() - 0.5) * 12_f32.sqrt())
}

/// The time and pitch of each point that lies wholly inside the tape.
fn track(compute: &Compute, tape: &Tape) -> Vec<(f64, Option<Pitch>)> {
    let mut tracker = Tracker::new(tape.format().rate);
    let (grid, signal) = (tracker.grid(), Signal::from_tape(tape, Channel::Mix));
    let indices = grid.inside(tape.span());
    let pitches = tracker.track(compute, tape, signal, grid.windows(indices.clone()));
    indices.map(|index| grid.centre(index).0 as f64 / tape.format().rate.hz()).zip(pitches).collect()
}

/// In cents. A point without a pitch is infinitely wrong.
fn worst_error(compute: &Compute, tape: &Tape, hz_at: impl Fn(f64) -> f64) -> f64 {
    let error = |(seconds, pitch): (f64, Option<Pitch>)| {
        pitch.map_or(f64::INFINITY, |pitch| 1200.0 * (pitch.hz.0 / hz_at(seconds)).log2().abs())
    };
    track(compute, tape).into_iter().map(error).reduce(f64::max).unwrap()
}

#[test]
fn steady_tones_read_within_2_cents() {
    let (mut backends, mut worst) = (backends(), 0.0_f64);
    for rate in [48_000, 44_100, 16_000] {
        for (name, timbre) in TIMBRES {
            for hz in (0..=11).map(|step| 55.0 * 32_f64.powf(f64::from(step) / 11.0)) {
                let tape = Tape::of(rate, 1, &voice(rate, 0.2, timbre, |_| hz));
                for compute in &mut backends {
                    let error = worst_error(compute, &tape, |_| hz);
                    assert!(error < 2.0, "{name} of {hz} Hz at {rate}: {error} cents");
                    worst = worst.max(error);
                }
            }
        }
    }
    println!("steady: {worst:.2} cents at worst");
}

#[test]
fn the_ends_of_a_pianos_range_read_within_2_cents() {
    for (name, timbre) in TIMBRES {
        // Above 3 kHz, a fundamental is the only harmonic that is looked at.
        let highest = if timbre(1.0) == 1.0 { &[2637.0, 3520.0, 4186.0][..] } else { &[] };
        for &hz in [27.5, 30.87, 41.2, 46.25, 49.0, 51.9].iter().chain(highest) {
            let tape = Tape::of(48_000, 1, &voice(48_000, 0.3, timbre, |_| hz));
            let error = worst_error(&Compute::cpu(), &tape, |_| hz);
            assert!(error < 2.0, "{name} of {hz} Hz: {error} cents");
        }
    }
}

#[test]
fn vibrato_in_noise_reads_within_20_cents_at_every_point() {
    let (mut backends, mut worst) = (backends(), 0.0_f64);
    for (name, timbre) in TIMBRES {
        for centre in [55.0, 82.4, 147.0, 262.0, 440.0, 988.0, 1760.0] {
            let hz_at = |seconds: f64| centre * (50.0 / 1200.0 * (TAU * 6.0 * seconds).sin()).exp2();
            let mut samples = voice(48_000, 0.5, timbre, hz_at);
            let rms = (samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32).sqrt();
            samples.iter_mut().zip(white(48_000)).for_each(|(sample, noise)| *sample += 0.1 * rms * noise);
            for compute in &mut backends {
                let error = worst_error(compute, &Tape::of(48_000, 1, &samples), hz_at);
                assert!(error < 20.0, "{name} around {centre} Hz: {error} cents");
                worst = worst.max(error);
            }
        }
    }
    println!("vibrato: {worst:.2} cents at worst");
}

/// Noise through the sum of low-pass filters with these corners, in hertz, each with the same power.
fn coloured(corners: &[f32], frames: usize) -> Vec<f32> {
    let mut states = vec![0.0; corners.len()];
    let mut filter = |noise: f32| {
        let step = |(state, corner): (&mut f32, &f32)| {
            let share = 1.0 - (-std::f32::consts::TAU * corner / 48_000.0).exp();
            *state += share * (noise - *state);
            0.02 * *state / share.sqrt()
        };
        states.iter_mut().zip(corners).map(step).sum()
    };
    white(frames).map(&mut filter).collect()
}

#[test]
fn noise_silence_and_tones_out_of_range_have_no_pitch() {
    let sine = |hz: f64| voice(48_000, 0.3, TIMBRES[0].1, |_| hz);
    let sounds = [
        ("white", white(192_000).collect()),
        ("pink", coloured(&[5.0, 20.0, 80.0, 320.0, 1280.0, 5120.0, 20_480.0], 192_000)),
        ("brown", coloured(&[5.0], 192_000)),
        ("DC", vec![0.5; 12_000]),
        ("silence", vec![0.0; 12_000]),
        ("18 Hz", sine(18.0)),
        ("5 kHz", sine(5000.0)),
        ("12 kHz", sine(12_000.0)),
    ];
    for compute in &mut backends() {
        for (name, samples) in &sounds {
            let mut found = track(compute, &Tape::of(48_000, 1, samples));
            found.retain(|(_, pitch)| pitch.is_some());
            assert_eq!(found, [], "{name}");
        }
    }
}

#[test]
fn a_tone_on_dc_keeps_its_pitch_up_to_a_gap_and_has_none_in_it() {
    let samples: Vec<_> = voice(48_000, 0.3, TIMBRES[1].1, |_| 220.0).iter().map(|x| x + 0.5).collect();
    let tape = Tape::of(48_000, 1, &samples);
    tape.append_gap(Frames(480), GapCause::Overrun);
    tape.append(&samples, Instant::now());
    for compute in &mut backends() {
        for (seconds, pitch) in track(compute, &tape) {
            let expected = ((seconds - 0.305).abs() > 0.037).then_some(220.0);
            assert_eq!(pitch.map(|pitch| pitch.hz.0.round()), expected, "at {seconds} s");
        }
    }
}

#[test]
fn a_quiet_voice_on_a_large_offset_keeps_its_pitch() {
    let quiet = voice(48_000, 0.3, TIMBRES[1].1, |_| 110.0).into_iter().map(|x| 0.03 * x + 0.3);
    let tape = Tape::of(48_000, 1, &quiet.collect::<Vec<_>>());
    assert!(worst_error(&Compute::cpu(), &tape, |_| 110.0) < 20.0);
}

#[test]
fn a_point_is_the_same_alone_and_at_every_zoom() {
    let tape = Tape::of(48_000, 1, &voice(48_000, 1.0, TIMBRES[1].1, |seconds| 200.0 + 300.0 * seconds));
    let (mut tracker, signal) = (Tracker::new(SampleRate(48_000)), Signal::from_tape(&tape, Channel::Mix));
    let mut at_frame_30720 = |frames_per_pixel, before: i64| {
        let grid = tracker.grid_for(frames_per_pixel);
        let index = 30_720 / grid.hop.0;
        tracker.track(&Compute::cpu(), &tape, signal, grid.windows(index - before..index + 1)).pop()
    };
    let alone = at_frame_30720(1.0, 0).flatten();
    assert!((alone.unwrap().hz.0 - 392.0).abs() < 0.5);
    for frames_per_pixel in [1.0, 1000.0, 2000.0, 4000.0, 8000.0] {
        assert_eq!(at_frame_30720(frames_per_pixel, 3).flatten(), alone);
    }
}

#[test]
fn the_lowest_and_highest_sample_rates_are_tracked() {
    let low = track(&Compute::cpu(), &Tape::of(1, 1, &white(99).collect::<Vec<_>>()));
    assert!(!low.is_empty() && low.iter().all(|(_, pitch)| pitch.is_none()));
    let high = Tape::of(1_536_000, 1, &voice(1_536_000, 0.19, TIMBRES[0].1, |_| 440.0));
    assert!(worst_error(&Compute::cpu(), &high, |_| 440.0) < 2.0);
}

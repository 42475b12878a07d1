//! The demo's instruments. Each peaks near 1, and none aliases.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

/// Mono samples, until the sound ends.
pub(super) type Sound = Box<dyn Iterator<Item = f64> + Send>;

/// Seconds per frame.
const DT: f64 = 1.0 / super::RATE as f64;
/// Overtones stop below this, in Hz.
const HIGHEST: f64 = 20_000.0;

/// The first four formants, in Hz.
pub(super) type Vowel = [f64; 4];
pub(super) const AH: Vowel = [800.0, 1150.0, 2900.0, 3900.0];
pub(super) const EE: Vowel = [350.0, 2200.0, 2950.0, 4200.0];
pub(super) const OH: Vowel = [500.0, 830.0, 2830.0, 3800.0];
pub(super) const OO: Vowel = [350.0, 700.0, 2700.0, 3800.0];

/// A sound given as a function of time, faded in and out so that it doesn't click.
fn shaped(seconds: f64, attack: f64, release: f64, mut at: impl FnMut(f64) -> f64 + Send + 'static) -> Sound {
    let times = (0..(seconds / DT) as usize).map(|frame| frame as f64 * DT);
    Box::new(times.map(move |t| at(t) * ramp(t / attack) * ramp((seconds - t) / release)))
}

/// Rises smoothly from 0 at 0 to 1 at 1.
fn ramp(x: f64) -> f64 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

/// A sine whose frequency, in Hz, may change from sample to sample.
fn oscillator() -> impl FnMut(f64) -> f64 {
    let mut phase = 0.0;
    move |hz| {
        phase += TAU * hz * DT;
        phase.sin()
    }
}

fn white(seed: u64) -> impl FnMut() -> f64 {
    let mut random = fastrand::Rng::with_seed(seed);
    move || 2.0 * random.f64() - 1.0
}

/// A first-order low-pass filter.
fn low_pass(hz: f64) -> impl FnMut(f64) -> f64 {
    let (mut state, share) = (0.0, 1.0 - (-TAU * hz * DT).exp());
    move |sample| {
        state += share * (sample - state);
        state
    }
}

/// A sum of decaying sines, each given as Hz, amplitude and time constant in seconds.
fn partials(partials: impl Iterator<Item = (f64, f64, f64)>) -> impl FnMut() -> f64 {
    let phasor = |(hz, amplitude, decay): (f64, f64, f64)| {
        (Complex64::from(amplitude), Complex64::new(-DT / decay, TAU * hz * DT).exp())
    };
    let mut phasors: Vec<_> = partials.filter(|partial| partial.0 < HIGHEST).map(phasor).collect();
    move || {
        phasors.iter_mut().fold(0.0, |sum, (value, turn)| {
            *value *= *turn;
            sum + value.im
        })
    }
}

fn harmonics(count: u32) -> impl Iterator<Item = f64> {
    (1..=count).map(f64::from)
}

pub(super) fn kick() -> Sound {
    let mut sine = oscillator();
    shaped(0.4, 0.002, 0.15, move |t| sine(46.0 + 130.0 * (-t / 0.025).exp()) * (-t / 0.11).exp())
}

pub(super) fn snare(seed: u64) -> Sound {
    let mut head = partials([(185.0, 0.6, 0.04), (330.0, 0.3, 0.03)].into_iter());
    let (mut noise, mut dull) = (white(seed), low_pass(5000.0));
    shaped(0.4, 0.001, 0.1, move |t| head() + dull(noise()) * (-t / 0.04).exp())
}

pub(super) fn hat(decay: f64, seed: u64) -> Sound {
    let (mut noise, mut filters) = (white(seed), [(); 3].map(|()| low_pass(4000.0)));
    shaped(8.0 * decay, 0.001, decay, move |t| {
        let high = filters.iter_mut().fold(noise(), |sample, low| sample - low(sample));
        2.0 * high * (-t / decay).exp()
    })
}

pub(super) fn bass(hz: f64, seconds: f64) -> Sound {
    let mut string = partials(harmonics(10).map(move |n| (n * hz, 0.8 * n.powf(-1.7), 1.0 / n)));
    shaped(seconds, 0.008, 0.08, move |_| string())
}

/// A slightly stiff string, plucked near one end.
pub(super) fn pluck(hz: f64) -> Sound {
    let mut string = partials(harmonics(24).map(move |n| {
        (n * hz * (1.0 + 4e-5 * n * n), (n * PI * 0.14).sin() * n.powf(-1.35), 0.55 * n.powf(-0.6))
    }));
    shaped(1.5, 0.004, 0.6, move |_| string())
}

/// Sings syllables, each given as Hz, seconds and vowel, gliding from one to the next.
pub(super) fn voice(syllables: Vec<(f64, f64, Vowel)>) -> Sound {
    /// The frames between updates of the harmonics' levels.
    const UPDATE_FRAMES: usize = 48;
    let seconds = syllables.iter().map(|syllable| syllable.1).sum();
    let (mut hz, _, mut formants) = syllables[0];
    let (mut index, mut onset, mut phase, mut frame) = (0, 0.0, 0.0_f64, 0_usize);
    let (mut levels, mut targets) = ([0.0; 28], [0.0; 28]);
    let mut depth = low_pass(3.0);
    shaped(seconds, 0.08, 0.3, move |t| {
        if t > onset + syllables[index].1 && index + 1 < syllables.len() {
            (onset, index) = (onset + syllables[index].1, index + 1);
        }
        let (note, _, vowel) = syllables[index];
        hz += (note - hz) * (DT / 0.04);
        formants.iter_mut().zip(vowel).for_each(|(now, next)| *now += (next - *now) * (DT / 0.06));
        let pitch = hz * (1.0 + depth(0.028 * ramp((t - onset) / 0.6)) * (TAU * 5.0 * t).sin());
        if frame.is_multiple_of(UPDATE_FRAMES) {
            targets = std::array::from_fn(|n| voice_level((n + 1) as f64 * pitch, formants) / (n + 1) as f64);
        }
        levels.iter_mut().zip(&targets).for_each(|(now, next)| *now += (next - *now) * (DT / 0.004));
        (frame, phase) = (frame + 1, phase + TAU * pitch * DT);
        // Clenshaw's recurrence sums the harmonics from one sine and cosine.
        let (sin, cos) = phase.sin_cos();
        levels.iter().rev().fold((0.0, 0.0), |(b1, b2), level| (level - b2 + 2.0 * cos * b1, b1)).0 * sin
    })
}

/// The gain of the throat and mouth at a frequency.
fn voice_level(hz: f64, formants: Vowel) -> f64 {
    let peaks = formants.iter().zip([1.0, 0.9, 0.8, 0.5]);
    let resonance: f64 = peaks.map(|(centre, gain)| gain / (1.0 + ((hz - centre) / 170.0).powi(2))).sum();
    (resonance + 0.3 / (1.0 + (hz / 900.0).powi(2))) * ramp((14_000.0 - hz) / 6000.0)
}

/// `count` calls, one every `interval` seconds, that each glide between two frequencies.
pub(super) fn chirps(count: usize, interval: f64, from: f64, to: f64) -> Sound {
    let rest = (0.3 * interval / DT) as usize;
    Box::new(
        (0..count).flat_map(move |_| sweep(from, to, 0.7 * interval).chain(std::iter::repeat_n(0.0, rest))),
    )
}

/// A sine that is a straight line on a logarithmic axis.
pub(super) fn sweep(from: f64, to: f64, seconds: f64) -> Sound {
    let (mut sine, mut hz, growth) = (oscillator(), from, (to / from).powf(DT / seconds));
    shaped(seconds, 0.03, 0.03, move |_| {
        hz *= growth;
        sine(hz)
    })
}

/// 50 Hz mains, with its odd harmonics the stronger.
pub(super) fn hum() -> Sound {
    let level = |n: f64| if n % 2.0 == 1.0 { 1.0 / n } else { 0.3 / n };
    Box::new(std::iter::repeat_with(partials(harmonics(9).map(move |n| (50.0 * n, level(n), f64::INFINITY)))))
}

/// Noise that falls by about 3 dB an octave: low-pass filters two octaves apart, each 6 dB below the last.
pub(super) fn pink(seed: u64) -> Sound {
    let mut noise = white(seed);
    let mut filters = [0, 1, 2, 3, 4, 5].map(|n| (low_pass(15.0 * 4_f64.powi(n)), 8.0 * 0.5_f64.powi(n)));
    Box::new(std::iter::repeat_with(move || {
        let sample = noise();
        filters.iter_mut().map(|(filter, gain)| *gain * filter(sample)).sum()
    }))
}

pub(super) const RATE: u32 = 48_000;

/// 5 ms. Notes start on multiples of it.
pub(super) const BLOCK_FRAMES: usize = 240;

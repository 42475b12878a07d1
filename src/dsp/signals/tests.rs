//! Each signal's level and spectrum, against closed forms.

use realfft::RealFftPlanner;

use super::*;

/// Samples as a file holds them, from `frame` on.
fn samples_from(frame: u64, wave: Wave, rate: u32, count: usize) -> Vec<f64> {
    let mut oscillator = Oscillator { frame, ..Oscillator::new(wave, SampleRate(rate), 1).unwrap() };
    (0..count).map(|_| f64::from(oscillator.sample() as f32)).collect()
}

fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

/// The power in each bin, where a full-scale sine has 1.
fn powers(mut samples: Vec<f64>) -> Vec<f64> {
    let forward = RealFftPlanner::new().plan_fft_forward(samples.len());
    let mut bins = forward.make_output_vec();
    forward.process(&mut samples, &mut bins).unwrap();
    bins.iter().map(|bin| bin.norm_sqr() * 4.0 / (samples.len() as f64).powi(2)).collect()
}

/// The sine's and the cosine's amplitudes by least squares, and the rest's power against theirs, in dB.
fn fit(samples: &[f64], turn: impl Fn(usize) -> f64) -> ([f64; 2], f64) {
    let (sines, cosines): (Vec<_>, Vec<_>) = (0..samples.len()).map(|n| (TAU * turn(n)).sin_cos()).unzip();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (ss, sc, cc) = (dot(&sines, &sines), dot(&sines, &cosines), dot(&cosines, &cosines));
    let (xs, xc, determinant) = (dot(samples, &sines), dot(samples, &cosines), ss * cc - sc * sc);
    let [a, b] = [(xs * cc - xc * sc) / determinant, (xc * ss - xs * sc) / determinant];
    let rest: f64 = (0..samples.len()).map(|n| (samples[n] - a * sines[n] - b * cosines[n]).powi(2)).sum();
    ([a, b], decibels(rest / dot(samples, samples)))
}

#[test]
fn the_sine_is_clean_to_140_db_and_in_phase_after_24_hours() {
    for (millihertz, rate) in [(997_000, 48_000), (19_999_123, 44_100), (20_001, 1_536_000)] {
        for start in [0, 24 * 3600 * u64::from(rate)] {
            let samples = samples_from(start, Wave::Sine(Hz(millihertz as f64 / 1000.0)), rate, 30_000);
            // The true phase is a ratio of integers.
            let cycle = 1000 * u128::from(rate);
            let turn =
                |n: usize| ((u128::from(start) + n as u128) * millihertz % cycle) as f64 / cycle as f64;
            let ([sine, cosine], thd_n) = fit(&samples, turn);
            println!("{millihertz} mHz from frame {start}: THD+N {thd_n:.1} dB, {cosine:.1e} rad off");
            assert!(thd_n < -140.0 && (sine - 1.0).abs() < 1e-7 && cosine.abs() < 1e-5);
        }
    }
}

#[test]
fn two_tones_share_the_power_and_have_nothing_between_them() {
    let powers = powers(samples_from(0, Wave::TwoTone([Hz(1900.0), Hz(700.0)]), 8000, 8000));
    assert!((powers[700] - 0.5).abs() < 1e-6 && (powers[1900] - 0.5).abs() < 1e-6);
    let rest: f64 = (0..=4000).filter(|hz| ![700, 1900].contains(hz)).map(|hz| powers[hz]).sum();
    assert!(decibels(rest) < -140.0);
}

#[test]
fn a_square_has_every_odd_harmonic_below_nyquist_and_no_alias() {
    for hz in [7, 97, 800, 997, 3001] {
        let samples = samples_from(0, Wave::Square(Hz(hz as f64)), 8000, 8000);
        assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
        let mut powers = powers(samples);
        assert!(decibels(powers.iter().sum()).abs() < 1e-4);
        let fundamental = powers[hz];
        for order in (1..).step_by(2).take_while(|order| order * hz < 4000) {
            let power = std::mem::take(&mut powers[order * hz]);
            assert!(decibels(power * (order * order) as f64 / fundamental).abs() < 0.001, "{order} × {hz}");
        }
        assert!(decibels(powers.iter().sum()) < -120.0, "{hz} Hz");
    }
}

#[test]
fn white_noise_has_equal_power_in_each_hertz_and_pink_in_each_octave() {
    const SECONDS: usize = 256;
    // Each share is that of the octave below `top`, in a band that ends at 512 Hz.
    let white: fn(f64) -> f64 = |top| top / 2.0 / 512.0;
    for (wave, share) in [(Wave::White, white), (Wave::Pink, |_| 1.0 / 51.2_f64.log2())] {
        let samples = samples_from(0, wave, 1024, SECONDS * 1024);
        let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        assert!((Db::from_amplitude(peak).0 + wave.loudest().0).abs() < 1e-5);
        let powers = powers(samples);
        assert!(decibels(powers.iter().sum()).abs() < 0.05);
        for top in [32, 64, 128, 256, 512] {
            let octave: f64 = powers[top * SECONDS / 2..top * SECONDS].iter().sum();
            // The lowest octave's random error is 0.04 dB, and pink noise starts half a bin early.
            assert!(decibels(octave / share(top as f64)).abs() < 0.15, "{wave:?} below {top} Hz");
        }
        // Noise that repeated would leave most bins empty.
        let near = &powers[400 * SECONDS..410 * SECONDS];
        let mean = near.iter().sum::<f64>() / near.len() as f64;
        assert!(near.iter().filter(|&&power| power > mean / 10.0).count() > near.len() * 8 / 10);
    }
}

#[test]
fn a_sweep_doubles_its_frequency_in_equal_times_and_repeats() {
    for ends in [[100.0, 1600.0], [1600.0, 100.0]] {
        let samples = samples_from(0, Wave::Sweep { ends: Some(ends.map(Hz)), seconds: 4.0 }, 8000, 64_000);
        assert_eq!(samples[..32_000], samples[32_000..]);
        assert_eq!([samples[0], samples[31_999]], [0.0; 2]);
        assert!(decibels(samples.iter().map(|x| x * x).sum::<f64>() / 32_000.0).abs() < 0.02);
        for (second, part) in samples[..32_000].chunks(8000).enumerate() {
            let low = if ends[0] < ends[1] { 100 << second } else { 800 >> second };
            let cycles = part.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!((cycles as f64 - f64::from(low) / 2_f64.ln()).abs() < 2.0, "{cycles} above {low} Hz");
        }
    }
}

#[test]
fn an_impulse_is_one_sample_in_each_period() {
    let samples = samples_from(0, Wave::Impulse { seconds: 2.0 }, 1000, 5000);
    let sounding: Vec<_> = samples.into_iter().enumerate().filter(|(_, x)| *x != 0.0).collect();
    assert_eq!(sounding, [(100, 1.0), (2100, 1.0), (4100, 1.0)]);
}

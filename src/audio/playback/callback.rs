//! What runs on an output's own thread. It never allocates, locks, logs or panics.

use std::sync::Arc;
use std::time::Duration;

use cpal::{FromSample, SizedSample};

use super::playhead::Playhead;
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// Gives an output its frames, under the callback's rules.
pub(in crate::audio) trait Supply: Send + 'static {
    /// Writes the next frame over silence. Returns whether there was one.
    fn next_frame(&mut self, frame: &mut [f64]) -> bool;
}

pub(super) struct Callback<S> {
    supply: S,
    frame: Vec<f64>,
    rate: SampleRate,
    /// The distance between the values of an integer output.
    step: Option<f64>,
    playhead: Arc<Playhead>,
    random: fastrand::Rng,
}

impl<S: Supply> Callback<S> {
    pub(super) fn new(supply: S, format: Format, playhead: Arc<Playhead>) -> Self {
        let step = match format.encoding {
            Encoding::Integer(bits) => Some(0.5_f64.powi(bits as i32 - 1)),
            _ => None,
        };
        let (frame, rate) = (vec![0.0; format.channels], format.rate);
        Self { supply, frame, rate, step, playhead, random: fastrand::Rng::new() }
    }

    /// Fills `out`, whose first frame will sound after `latency`.
    pub(super) fn run<T: SizedSample + FromSample<f64>>(&mut self, out: &mut [T], latency: Duration) {
        out.fill(T::EQUILIBRIUM);
        let mut count = 0;
        for slots in out.chunks_exact_mut(self.frame.len()) {
            self.frame.fill(0.0);
            if !self.supply.next_frame(&mut self.frame) {
                break;
            }
            // Silence needs no dither.
            for (slot, &sample) in slots.iter_mut().zip(&self.frame).filter(|(_, sample)| **sample != 0.0) {
                *slot =
                    T::from_sample(self.step.map_or(sample, |step| dithered(sample, step, &mut self.random)));
            }
            count += 1;
        }
        if count > 0 {
            self.playhead.advance(count, latency, self.rate);
        }
    }
}

/// Rounds to a multiple of `step` with triangular dither, which turns distortion into steady noise.
fn dithered(sample: f64, step: f64, random: &mut fastrand::Rng) -> f64 {
    ((sample / step + random.f64() - random.f64()).round() * step).clamp(-1.0, 1.0 - step)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This value in the first channel.
    struct Steady(f64);

    impl Supply for Steady {
        fn next_frame(&mut self, frame: &mut [f64]) -> bool {
            frame[0] = self.0;
            true
        }
    }

    fn played<T: SizedSample + FromSample<f64>>(value: f64) -> Vec<T> {
        let encoding = if T::FORMAT.is_float() {
            Encoding::Float
        } else {
            Encoding::Integer(T::FORMAT.bits_per_sample())
        };
        let mut callback =
            Callback::new(Steady(value), Format { encoding, ..Format::float(8000, 2) }, Arc::default());
        let mut out = vec![T::from_sample(0.5); 80_000];
        assert_eq!(allocation_counter::measure(|| callback.run(&mut out, Duration::ZERO)).count_total, 0);
        assert!(out.iter().skip(1).step_by(2).all(|&unused| unused == T::EQUILIBRIUM));
        out.into_iter().step_by(2).collect()
    }

    #[test]
    fn integers_get_triangular_dither_and_floats_none() {
        // Whatever the value, the error has no mean, and a variance of a quarter of a step squared.
        for steps in [-3.0, 0.25, 1000.5] {
            let wide = played::<cpal::I24>(steps / 8_388_608.0).into_iter().map(|x| x.inner()).collect();
            for samples in
                [played::<i16>(steps / 32_768.0).into_iter().map(i32::from).collect::<Vec<_>>(), wide]
            {
                let moment =
                    |n| samples.iter().map(|&x| (f64::from(x) - steps).powi(n)).sum::<f64>() / 40_000.0;
                assert!(moment(1).abs() < 0.02 && (moment(2) - 0.25).abs() < 0.02, "{steps}");
            }
        }
        assert!(played::<cpal::I24>(1.0).iter().all(|x| x.inner() == 8_388_607));
        assert!(played::<f32>(0.1).iter().all(|&x| x == 0.1));
    }
}

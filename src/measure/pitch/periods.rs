//! The periods that one window might have, from its autocorrelation (Boersma, 1993).

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner};

use crate::dsp::hann_autocorrelation;
use crate::settings::Transform;
use crate::units::{Hz, SampleRate};

/// The fewest lags in a period of the highest harmonic, so that a parabola fits a peak's top.
const LAGS_PER_PERIOD: f64 = 8.0;
/// Brown noise is made white below this frequency, in hertz.
const WHITENED_BELOW: f64 = 600.0;
/// A window is silent below this power, which is about −80 dBFS.
const SILENCE: f32 = 2e-8;
/// Below this share of a window's power, what is left in the band may be leakage from outside it.
const LEAKAGE: f32 = 0.003;
/// The share of an offset's power that may be left when its spread has been taken away.
const DC_RESIDUE: f32 = 0.003;
/// What a candidate loses for each octave down, since every multiple of a period is a period too.
const OCTAVE_COST: f64 = 0.05;
/// The most candidates for one window.
const CANDIDATES: usize = 8;

/// A peak of the autocorrelation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) hz: Hz,
    /// The share of the power that repeats at this period, up to 1.
    pub(super) strength: f64,
    /// The same with the bass turned down. Rumble can seem periodic by chance, but not once it is white.
    pub(super) whitened_strength: f64,
}

impl Candidate {
    pub(super) fn merit(self) -> f64 {
        self.strength + OCTAVE_COST * (self.hz.0 / MAIN[0].0).log2()
    }
}

pub(super) struct PeriodFinder {
    lowest: Hz,
    /// Hertz per bin.
    spacing: f64,
    /// Lags per second.
    lag_rate: f64,
    /// The weight of each bin in the band.
    fade: Vec<f32>,
    /// The power that an offset puts in each bin of the band, for a power of 1 at DC.
    dc_spread: Vec<f32>,
    /// The window function's own autocorrelation, up to the longest period.
    taper: Vec<f64>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    spectrum: Vec<Complex32>,
    lags: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl PeriodFinder {
    /// `transform` has a Hann window, and is padded by at least the longest period. Harmonics fade out over the
    /// last quarter below `bandwidth`.
    pub(super) fn new(transform: Transform, rate: SampleRate, [lowest, bandwidth]: [Hz; 2]) -> Self {
        let (spacing, top) = (transform.bins(rate).spacing().0, bandwidth.0.min(rate.nyquist().0));
        let length = ((LAGS_PER_PERIOD * top / spacing) as usize).next_power_of_two();
        let (lag_rate, seconds) = (length as f64 * spacing, transform.size as f64 / rate.hz());
        let fade = |bin| (TAU * (1.0 - bin as f64 * spacing / top).min(0.25)).sin().powi(2) as f32;
        let taper = |lag| hann_autocorrelation(lag as f64 / lag_rate / seconds);
        let dc_spread =
            |bin| if bin == 0 { 1.0 } else { 4.0 * hann_response(bin as f64 * spacing * seconds) };
        let inverse = RealFftPlanner::new().plan_fft_inverse(length);
        Self {
            lowest,
            spacing,
            lag_rate,
            fade: (0..(top / spacing) as usize).map(fade).collect(),
            dc_spread: (0..(top / spacing) as usize).map(dc_spread).collect(),
            taper: (0..(lag_rate / lowest.0) as usize + 3).map(taper).collect(),
            spectrum: inverse.make_input_vec(),
            lags: inverse.make_output_vec(),
            scratch: inverse.make_scratch_vec(),
            inverse,
        }
    }

    /// The power of a window whose bins have `powers`, without its offset.
    pub(super) fn sound(&self, powers: &[f32]) -> f32 {
        let (dc, total) = (powers[0], powers.iter().sum::<f32>());
        (total - dc * self.dc_spread.iter().sum::<f32>()).max(dc * DC_RESIDUE)
    }

    /// The best candidates for a window whose bins have `powers`.
    pub(super) fn candidates(&mut self, powers: &[f32]) -> Vec<Candidate> {
        let band = self.band(powers);
        if band.iter().sum::<f32>() < SILENCE.max(LEAKAGE * self.sound(powers)) {
            return Vec::new();
        }
        let step = (self.spacing / WHITENED_BELOW) as f32;
        let whiten = |(bin, power): (usize, &f32)| power * (bin as f32 * step).min(1.0).powi(2);
        let plain = self.autocorrelation(band.iter().copied());
        let whitened = self.autocorrelation(band.iter().enumerate().map(whiten));

        let first_dip = plain.iter().take_while(|&&value| value >= 0.0).count();
        let peak = |(before, around): (usize, &[f64])| {
            let (offset, height) = summit(around).filter(|&(_, height)| height > 0.0)?;
            let hz = Hz(self.lag_rate / (before as f64 + 1.0 + offset));
            // Only a changing level gives more than 1, and that is no better a match.
            Some(Candidate {
                hz,
                strength: height.min(1.0 / height),
                whitened_strength: whitened[before + 1],
            })
        };
        let mut found: Vec<_> = plain.windows(3).enumerate().skip(first_dip).filter_map(peak).collect();
        found.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        found.truncate(CANDIDATES);
        found
    }

    /// The powers without the treble, DC and rumble.
    ///
    /// The bass is cut at the quietest bin below the range. A fixed edge would shift the lowest notes.
    fn band(&self, powers: &[f32]) -> Vec<f32> {
        let mut band: Vec<_> = powers
            .iter()
            .zip(&self.dc_spread)
            .zip(&self.fade)
            .map(|((power, spread), fade)| (power - powers[0] * spread).max(0.0) * fade)
            .collect();
        let below = band.iter().take((self.lowest.0 / self.spacing) as usize + 1).enumerate();
        let valley = below.min_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(bin, _)| bin);
        band[..valley].fill(0.0);
        band
    }

    /// The sound's autocorrelation, from 1 at lag 0, with the window function's divided out.
    fn autocorrelation(&mut self, powers: impl Iterator<Item = f32>) -> Vec<f64> {
        self.spectrum.fill(Complex32::ZERO);
        self.spectrum.iter_mut().zip(powers).for_each(|(bin, power)| bin.re = power);
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.lags, &mut self.scratch)
            .expect("the plan made the buffers, and the spectrum is real");
        self.lags.iter().zip(&self.taper).map(|(lag, taper)| f64::from(lag / self.lags[0]) / taper).collect()
    }
}

/// The power that a tone has so many of the window's own bins away.
fn hann_response(bins: f64) -> f32 {
    let has_limit = (bins - 1.0).abs() < 1e-6;
    let amplitude = if has_limit { 0.5 } else { (PI * bins).sin() / (PI * bins * (1.0 - bins * bins)) };
    amplitude.powi(2) as f32
}

/// If the middle of three values is a peak, the offset and height of a parabola's top.
fn summit(values: &[f64]) -> Option<(f64, f64)> {
    let &[before, middle, after] = values else { return None };
    (before < middle && middle >= after).then(|| {
        let offset = 0.5 * (after - before) / (2.0 * middle - before - after);
        (offset, middle + 0.25 * (after - before) * offset)
    })
}

/// The lowest pitch and the highest harmonic of each register. They start at G1 and A0, with room to be out of tune.
pub(super) const MAIN: [Hz; 2] = [Hz(47.5), Hz(8000.0)];

pub(super) const DEEP: [Hz; 2] = [Hz(26.5), Hz(2000.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pitch {
    pub(crate) hz: Hz,
    /// The share of the sound's power that repeats at this pitch, up to 1.
    pub(crate) confidence: f64,
}

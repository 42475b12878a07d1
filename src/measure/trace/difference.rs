//! One trace minus another, whatever their FFT sizes and sample rates.

use super::{LevelUnit, Trace};
use crate::dsp::smoothing::band_means;
use crate::dsp::{FrequencyAxis, Scale};
use crate::units::{Db, Hz, Power};

/// A trace that is this many times finer than the other is averaged down to it, and not interpolated.
const MUCH_FINER: f64 = 1.5;

impl Trace {
    /// The difference in dB from a trace in the same unit, wherever both reach.
    ///
    /// A wider bin holds more noise, so the finer trace is first brought to the coarser one's bandwidth.
    pub(crate) fn minus(&self, other: &Self) -> Self {
        let widths = self.noise_hz.zip(other.noise_hz).or_else(|| self.spacing().zip(other.spacing()));
        let (own, others) = widths.unwrap_or((1.0, 1.0));
        let (coarse, fine, sign) = if own >= others { (self, other, 1) } else { (other, self, -1) };
        let (width, ratio) = (own.max(others), (own / others).max(others / own));

        let reach = fine.hz.first().zip(fine.hz.last()).map_or(1.0..=0.0, |(&low, &high)| low..=high);
        let points = coarse.hz.iter().copied().zip(coarse.powers.iter().copied());
        let (hz, powers): (Vec<f64>, Vec<f64>) = points.filter(|(hz, _)| reach.contains(hz)).unzip();
        let matched = if ratio >= MUCH_FINER {
            band_means(&fine.hz, &fine.powers, hz.iter().map(|hz| [hz - width / 2.0, hz + width / 2.0]))
        } else {
            hz.iter().map(|&hz| fine.power_at(hz).unwrap_or(0.0)).collect()
        };

        let widening = if self.unit == LevelUnit::Dbfs { ratio } else { 1.0 };
        let offsets = self.spl_offset.unwrap_or(0.0) - other.spl_offset.unwrap_or(0.0);
        let (gain, floor) = (Db(offsets).power().0, Power::SILENCE.0);
        let quotient =
            |(coarse, fine): (f64, f64)| gain * (coarse.max(floor) / (fine * widening).max(floor)).powi(sign);
        let powers = powers.into_iter().zip(matched).map(quotient).collect();
        Self { unit: LevelUnit::Db, hz: hz.into(), powers, ..Self::default() }
    }

    /// The dB to add to this trace to bring it level with `other`: their median difference from 20 Hz to 20 kHz, so
    /// that a boost or a cut in one place doesn't shift the rest.
    pub(crate) fn offset_to(&self, other: &Self) -> Option<f64> {
        /// What lies this many dB below a trace's top is noise, which says nothing of the sound's level.
        const DEPTH: f64 = 60.0;
        let axis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: Hz(20_000.0) };
        let [own, others] = [self, other].map(|trace| {
            let points = trace.pixels(axis, 120);
            let floor = points.iter().map(|point| point.db).fold(Db::SILENCE.0 + DEPTH, f64::max) - DEPTH;
            points.into_iter().map(move |point| Some(point.db).filter(|&db| db > floor))
        });
        let mut differences: Vec<f64> =
            own.zip(others).filter_map(|(own, other)| Some(other? - own?)).collect();
        differences.sort_by(f64::total_cmp);
        differences.get(differences.len() / 2).copied()
    }

    /// The distance between points, if they are a transform's bins.
    fn spacing(&self) -> Option<f64> {
        let [first, second, .., last] = self.hz[..] else { return None };
        let spacing = (last - first) / (self.hz.len() - 1) as f64;
        ((second - first) / spacing - 1.0).abs().lt(&0.01).then_some(spacing)
    }
}

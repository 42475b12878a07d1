//! One trace minus another, whatever their FFT sizes and sample rates.

use super::{LevelUnit, Trace};
use crate::dsp::smoothing::band_means;
use crate::units::{Db, Power};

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

    /// The distance between points, if they are a transform's bins.
    fn spacing(&self) -> Option<f64> {
        let [first, second, .., last] = self.hz[..] else { return None };
        let spacing = (last - first) / (self.hz.len() - 1) as f64;
        ((second - first) / spacing - 1.0).abs().lt(&0.01).then_some(spacing)
    }
}

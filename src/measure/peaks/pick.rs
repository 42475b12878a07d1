//! Tells the tones in a spectrum from its noise, its sidelobes and its rounding errors.

use super::lobe::Lobe;
use super::statistics::BinStatistics;

/// The most tones that one spectrum gives.
const MOST: usize = 64;
/// A peak stands this many standard deviations above the noise.
const CERTAINTY: f64 = 7.0;
/// And this many above the bins right beside it, where those are looked at.
const NARROW_CERTAINTY: f64 = 5.0;
/// The least ratio of a peak to the floor, and to the dip between it and a higher one: 3 dB.
const LEAST_HEIGHT: f64 = 2.0;
/// The least ratio of a peak to what stronger ones can leak into it: 6 dB.
const LEAKAGE_MARGIN: f64 = 4.0;
/// The bins on each side of a peak that give its floor.
const FLOOR_BINS: usize = 32;

/// No ripple that echoes give to noise stands this far above its troughs: 20 dB.
pub(super) const ABOVE_RIPPLE: f64 = 100.0;
/// Noise has ripples if its crests stand this far above its floor: 1 dB.
const RIPPLED: f64 = 1.26;

/// Which of the bins beside a peak stands for the floor.
#[derive(Clone, Copy)]
pub(super) enum Floor {
    /// It lies between harmonics even when they are close.
    LowerQuartile,
    /// A dense comb, such as a drum loop makes, counts as floor.
    Median,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tone {
    /// In bins.
    pub(super) position: f64,
    /// Without the noise under it.
    pub(super) power: f64,
    /// The mean power of the noise in a bin.
    pub(super) floor: f64,
}

pub(super) struct Picker<'a> {
    pub(super) mean: &'a BinStatistics,
    pub(super) lobe: &'a Lobe,
    pub(super) floor: Floor,
    /// Weaker peaks may be errors of rounding.
    pub(super) least: f64,
}

/// The power of noise that lies `deviations` from its median, as a multiple of its mean, once `count` values
/// are averaged. This is Wilson and Hilferty's approximation.
fn noise_quantile(deviations: f64, count: f64) -> f64 {
    (1.0 - 1.0 / (9.0 * count) + deviations / (3.0 * count.sqrt())).powi(3)
}

/// A peak that is `height` times its floor varies more like noise than like a tone above this share of noise's variation.
pub(super) fn noise_like_variation(height: f64) -> f64 {
    (2.0 * height - 1.0).sqrt() / height
}

/// The bins above both their neighbours.
fn maxima(powers: &[f64], least: f64) -> impl Iterator<Item = usize> {
    let is_top = move |three: &[f64]| three[1] > least && three[1] > three[0] && three[1] >= three[2];
    (1..).zip(powers.windows(3)).filter(move |(_, three)| is_top(three)).map(|(bin, _)| bin)
}

impl Picker<'_> {
    pub(super) fn tones(&self) -> Vec<Tone> {
        let powers = &self.mean.powers;
        let tops = maxima(powers, self.least).filter(|&bin| self.stands_alone(bin));
        let mut found: Vec<_> = tops.filter_map(|bin| Some((bin, self.tone_at(bin)?))).collect();
        found.sort_by(|a, b| b.1.power.total_cmp(&a.1.power));

        // DC and Nyquist are not listed, but they have sidelobes like any tone.
        let end = |bin: usize| Tone { position: bin as f64, power: 2.0 * powers[bin], floor: 0.0 };
        let mut tones = vec![end(0), end(powers.len() - 1)];
        for (bin, tone) in found {
            let leaks = tones.iter().map(|other| other.power * self.lobe.leakage(bin, other.position));
            if tones.len() < MOST + 2 && powers[bin] > LEAKAGE_MARGIN * leaks.sum::<f64>() {
                tones.push(tone);
            }
        }
        tones.split_off(2)
    }

    /// Whether the spectrum dips on each side of `bin` before it rises above it.
    fn stands_alone(&self, bin: usize) -> bool {
        let (powers, top) = (&self.mean.powers, self.mean.powers[bin]);
        let decides = |power: &&f64| **power > top || **power * LEAST_HEIGHT < top;
        let limit = FLOOR_BINS * self.lobe.stride;
        let below = powers[1..bin].iter().rev().take(limit).find(decides);
        let above = powers[bin + 1..].iter().take(limit).find(decides);
        [below, above].iter().all(|power| power.is_some_and(|&power| power < top))
    }

    fn tone_at(&self, bin: usize) -> Option<Tone> {
        let powers = &self.mean.powers;
        let reach = self.lobe.reach;
        let below = || (0..(bin + 1).saturating_sub(reach)).rev();
        let above = || bin + reach..powers.len();
        // With one side cut off by an end of the spectrum, only a steep fall tells a tone from rumble.
        let foot = |bins: &mut dyn Iterator<Item = usize>| {
            3.0 * bins.take(3 * self.lobe.stride).map(|bin| powers[bin]).fold(f64::INFINITY, f64::min)
        };
        let (floors, bar) = match [self.floor_of(below()), self.floor_of(above())] {
            [Some(low), Some(high)] => ([low, high], low.max(high)),
            [None, Some(high)] => ([high; 2], high.max(foot(&mut above()))),
            [Some(low), None] => ([low; 2], low.max(foot(&mut below()))),
            [None, None] => ([0.0; 2], foot(&mut below()).min(foot(&mut above()))),
        };
        if powers[bin] <= bar * noise_quantile(CERTAINTY, self.mean.counts[bin]).max(LEAST_HEIGHT) {
            return None;
        }
        let is_ripple = || match self.floor {
            Floor::LowerQuartile => self.is_ripple(bin, bar, floors[0].min(floors[1])),
            Floor::Median => self.is_broad(bin),
        };
        if powers[bin] < ABOVE_RIPPLE * bar && is_ripple() {
            return None;
        }
        let (position, power) = self.lobe.fit(powers, bin, floors[0].min(floors[1]))?;
        let floor = floors[0].midpoint(floors[1]).max(self.least / 1000.0);
        power.is_finite().then_some(Tone { position, power, floor })
    }

    /// Whether the bins right beside the lobe come near `bin`. In bins of under a hertz, a room's ripples are that wide.
    fn is_broad(&self, bin: usize) -> bool {
        let distances = self.lobe.reach..self.lobe.reach + 4;
        let beside = distances.flat_map(|distance| [bin.wrapping_sub(distance), bin + distance]);
        let mut beside: Vec<f64> = beside.filter_map(|other| self.mean.powers.get(other).copied()).collect();
        beside.sort_by(f64::total_cmp);
        let bar = noise_quantile(NARROW_CERTAINTY, self.mean.counts[bin]);
        beside.get(beside.len() / 2).is_some_and(|median| self.mean.powers[bin] < bar * median)
    }

    /// Whether `bin` is only a crest of noise that has echoes: no higher than the crests around it, and it varies as they do.
    /// `trough` is the lower of the floors on its two sides.
    fn is_ripple(&self, bin: usize, floor: f64, trough: f64) -> bool {
        let BinStatistics { powers, counts, variations, columns, .. } = self.mean;
        let distances = (self.lobe.reach..).step_by(self.lobe.stride).take(FLOOR_BINS);
        let around = distances.flat_map(|distance| [bin.wrapping_sub(distance), bin + distance]);
        let around: Vec<_> = around.filter(|&other| other < powers.len()).collect();
        let quantile = |share: f64, value: &dyn Fn(usize) -> f64| {
            let mut values: Vec<f64> = around.iter().map(|&other| value(other)).collect();
            values.sort_by(f64::total_cmp);
            values.get((share * values.len() as f64) as usize).copied().unwrap_or(0.0)
        };
        // The higher the crests, the further chance can take one of them beyond the rest.
        let crest = quantile(0.9, &|other| powers[other] / noise_quantile(1.28, counts[other]));
        let is_higher = powers[bin] > crest * (crest / floor).powf(1.5).max(LEAST_HEIGHT);
        // A variation that is taken over n columns of noise strays by a ratio of about e^√(3.4 / n).
        let (spread, usual) = ((3.4 / columns).sqrt(), quantile(0.7, &|other| variations[other]));
        let chance = (-4.2 * spread).exp().min(0.55);
        let is_steadier = variations[bin] < chance * usual.min(1.0);
        // A room's ripples have no greatest height. Among them, a high peak must vary more as a tone would than as noise.

        let is_like_noise = crest > RIPPLED * trough
            && variations[bin]
                > quantile(0.5, &|other| variations[other]) * noise_like_variation(powers[bin] / floor);
        // A note comes and goes by itself.
        let is_livelier = variations[bin] * chance.powf(1.5) > quantile(0.3, &|other| variations[other]);
        !(is_higher && !is_like_noise || is_steadier || is_livelier)
    }

    /// The mean power of the noise in the first of `bins`. `None` if there are too few.
    fn floor_of(&self, bins: impl Iterator<Item = usize>) -> Option<f64> {
        let (share, deviations) = match self.floor {
            Floor::LowerQuartile => (4, -0.674),
            Floor::Median => (2, 0.0),
        };
        let mean_from =
            |bin: usize| self.mean.powers[bin] / noise_quantile(deviations, self.mean.counts[bin]);
        let mut means: Vec<f64> = bins.step_by(self.lobe.stride).take(FLOOR_BINS).map(mean_from).collect();
        let rank = means.len() / share;
        (means.len() >= 4).then(|| *means.select_nth_unstable_by(rank, f64::total_cmp).1)
    }
}

//! The shelf that a lossy encoder leaves in a spectrum: a steep, lasting drop to a floor.

use crate::measure::average::MeanSpectrum;
use crate::units::{Hz, Power, SampleRate};

/// How far below the strongest bin a level still counts, in dB. Deeper down lies rounding noise.
const DEPTH: f64 = 130.0;
/// The width of the bands whose levels are compared, and the room that a shelf has to fall in, in hertz.
const BAND: f64 = 500.0;
/// The step of the search, in hertz.
const STEP: f64 = 50.0;
/// Where the search starts, in hertz. Further down, instruments and voices have edges of their own.
const LOWEST: f64 = 3000.0;
/// The least drop that is a shelf, in dB.
const LEAST_DROP: f64 = 15.0;
/// A drop of this many dB is preferred to a smaller one below it, such as MP3's step at 16 kHz.
const CLEAR_DROP: f64 = 25.0;
/// The cutoff is where the level is this many dB below the plateau.
const CUTOFF_DROP: f64 = 10.0;
/// How far a floor may rise again, in dB.
const RIPPLE: f64 = 8.0;
/// A floor may fall away above this many hertz, as it does in audio upsampled from 44.1 kHz.
const FLAT_UP_TO: f64 = 20_500.0;

/// The least drop in the usual levels, in dB and as a share of the mean's. A glide or a call leaves none there.
const LASTING_DROP: [f64; 2] = [4.0, 0.2];
/// The least share of the bands below a shelf that stand above its floor, and by how many dB.
const FILLED: [f64; 2] = [0.6, 6.0];
/// An edge above this share of Nyquist is a resampler's. Encoders stop at 91% of it or less.
const NEAR_NYQUIST: f64 = 0.93;

/// Where a spectrum ends.
#[derive(Clone, Copy)]
pub(super) enum End {
    Shelf(Hz),
    NearNyquist(Hz),
}

/// A spectrum's levels, in dBFS per hertz.
pub(super) struct Profile {
    levels: Vec<f64>,
    /// In hertz, as are the other frequencies here.
    spacing: f64,
    nyquist: f64,
}

/// A plateau that ends near `edge`, and has fallen by `drop` dB one band later.
#[derive(Clone, Copy)]
struct Shelf {
    edge: f64,
    plateau: f64,
    drop: f64,
}

impl Profile {
    pub(super) fn of(MeanSpectrum { transform, powers }: &MeanSpectrum, rate: SampleRate) -> Self {
        let spacing = transform.bins(rate).spacing().0;
        let noise_width = transform.noise_bins() * spacing;
        let least = powers.iter().copied().fold(0.0, f64::max) * 10_f64.powf(-DEPTH / 10.0);
        let levels = powers.iter().map(|power| Power(power.max(least) / noise_width).db().0).collect();
        Self { levels, spacing, nyquist: rate.nyquist().0 }
    }

    /// The median level of `width` hertz from `from` up, which takes no notice of tones.
    fn level(&self, from: f64, width: f64) -> f64 {
        let [first, last] =
            [from, from + width].map(|hz| ((hz / self.spacing) as usize).min(self.levels.len() - 1));
        let mut levels = self.levels[first..=last].to_vec();
        *levels.select_nth_unstable_by((last - first) / 2, f64::total_cmp).1
    }

    /// `usual` has each bin's mean in dB, in which a passing sound counts for little.
    pub(super) fn end(&self, usual: Vec<f64>) -> Option<End> {
        match self.cutoff(&Self { levels: usual, ..*self }) {
            Some(hz) if hz.0 < NEAR_NYQUIST * self.nyquist => Some(End::Shelf(hz)),
            cutoff => cutoff.or_else(|| self.plunge()).map(End::NearNyquist),
        }
    }

    /// Where a level spectrum plunges so near Nyquist that there is no room for a floor.
    fn plunge(&self) -> Option<Hz> {
        let level = |share: f64| self.level(share * self.nyquist, 0.01 * self.nyquist);
        let plateau = level(0.88);
        let is_plunge = plateau - level(0.99) >= LEAST_DROP && (level(0.75) - plateau).abs() < RIPPLE;
        let edge =
            steps(0.88, 0.99, 0.002).filter(|&share| level(share - 0.005) > plateau - CUTOFF_DROP).last()?;
        (is_plunge && edge >= NEAR_NYQUIST).then_some(Hz(edge * self.nyquist))
    }

    /// Whether a shelf is the end of broad and lasting sound, and not of a few notes, calls or glides.
    fn is_lasting(&self, Shelf { edge, plateau, drop }: Shelf, usual: &Self) -> bool {
        let band = |number: f64| usual.level(edge + number * BAND, BAND);
        let is_filled = |&hz: &f64| self.level(hz, BAND) > plateau - drop + FILLED[1];
        band(-1.0).max(band(-2.0)) - band(1.0) >= LASTING_DROP[0].max(LASTING_DROP[1] * drop)
            && steps(0.0, edge - BAND, BAND).filter(is_filled).count() as f64
                >= FILLED[0] * (edge / BAND).floor()
    }

    /// The lowest shelf wins, since upsampling can add another above the encoder's.
    fn cutoff(&self, usual: &Self) -> Option<Hz> {
        let shelves = steps(LOWEST, self.nyquist - 2.0 * BAND, STEP).filter_map(|edge| self.shelf_at(edge));
        let shelves: Vec<Shelf> = shelves.filter(|&shelf| self.is_lasting(shelf, usual)).collect();
        let first = shelves.iter().find(|shelf| shelf.drop >= CLEAR_DROP).or(shelves.first())?;
        let same_slope = shelves.iter().filter(|shelf| (shelf.edge - first.edge).abs() <= BAND);
        let shelf = same_slope.max_by(|a, b| a.drop.total_cmp(&b.drop))?;
        let is_high = |hz: &f64| self.level(hz - STEP, 2.0 * STEP) > shelf.plateau - CUTOFF_DROP;
        steps(shelf.edge - BAND, shelf.edge + 1.5 * BAND, self.spacing).filter(is_high).last().map(Hz)
    }

    fn shelf_at(&self, edge: f64) -> Option<Shelf> {
        // Band 0 is the slope, with the plateau below it and the floor above.
        let band = |number: f64| self.level(edge + number * BAND, BAND);
        let (plateau, floor) = (band(-1.0), band(1.0));
        let drop = plateau - floor;
        if drop < LEAST_DROP {
            return None;
        }
        // Even a gentle digital filter plunges just below Nyquist, so a shelf there must be sharper.
        let sharpness = if edge > self.nyquist - 3.0 * BAND { 4.0 } else { 2.0 };
        let is_level_before = (band(-3.0) - plateau).abs() < drop / sharpness;
        (is_level_before && self.is_floor(edge + BAND, drop)).then_some(Shelf { edge, plateau, drop })
    }

    /// Whether the spectrum from `from` up neither goes on falling nor recovers, after a fall of `drop` dB.
    fn is_floor(&self, from: f64, drop: f64) -> bool {
        let floor = self.level(from, BAND);
        let [near, far] = [from, from + BAND / 2.0].map(|hz| self.level(hz, BAND / 2.0));
        let beyond = from + 2.0 * BAND;
        let later = self.level(beyond, (FLAT_UP_TO - beyond).clamp(BAND, 12.0 * BAND));
        let ceiling = |hz| (floor + RIPPLE).max(dither_ceiling(hz));
        near - far < drop / 4.0
            && floor - later < drop / 2.0
            && steps(from, self.nyquist - BAND, BAND).all(|hz| self.level(hz, BAND) < ceiling(hz))
    }
}

/// The level that 16-bit dither stays under, in dBFS per hertz. Noise shaping piles it up at the top.
fn dither_ceiling(hz: f64) -> f64 {
    if hz < 12_000.0 { -125.0 } else { -102.0 }
}

fn steps(from: f64, to: f64, step: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |index| from + f64::from(index) * step).take_while(move |&hz| hz <= to)
}

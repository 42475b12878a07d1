//! Cross power at four window lengths, for one alignment of the channels.
//!
//! Sound that comes later than a window is long counts as noise. So each range of frequencies takes a longer window
//! than its resolution needs, for as long as that explains more of the measured channel.

use std::f64::consts::TAU;
use std::ops::Range;

use num_complex::Complex64;

use super::cross::CrossSpectrum;
use super::settings::TransferRecipe;
use crate::backend::Compute;
use crate::measure::cursor::{Ends, Extent};
use crate::settings::FftSize;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, SampleRate};

/// Each window's length as a multiple of the shortest, from the longest down. The first is for long decays only.
const LENGTHS: [usize; 4] = [64, 16, 4, 1];
/// A longer window is taken if it explains this much more power, which is 0.05 dB, and more than chance could.
const WORTHWHILE: f64 = 1.012;
const CERTAINTY: f64 = 4.0;
/// It has missed a frequency if it has less than this share of the reference that the shorter one has there.
const MISSED: f64 = 0.05;
/// The ranges of frequencies. Each of the last so many windows has the resolution for one, from the bass up.
const RANGES: usize = 3;
/// A shorter window takes over from this bin of its own on.
const FIRST_BIN: usize = 128;
/// With fewer windows, coherence is near 1 whatever the channels hold.
const FEWEST_WINDOWS: usize = 5;
/// An average remembers at least this many of its window's lengths, for the same reason.
const LEAST_MEMORY: f64 = 3.0;

pub(super) struct Tiers {
    pub(super) lag: Frames,
    rate: SampleRate,
    /// The longest first.
    spectra: Vec<CrossSpectrum>,
    /// The index of the spectrum that each range of frequencies is taken from. Empty while none is usable.
    chosen: Vec<usize>,
    is_direct: bool,
}

impl Tiers {
    /// The shortest window, which is 85 ms at 48 kHz.
    pub(super) fn shortest(rate: SampleRate) -> usize {
        rate.frames_from_seconds(0.083).count().next_power_of_two().clamp(512, 1 << 15)
    }

    /// `memory` is in frames, and may be infinite.
    pub(super) fn new(
        recipe: &TransferRecipe,
        rate: SampleRate,
        lag: Frames,
        memory: f64,
        start: Frame,
    ) -> Self {
        let spectrum = |size: usize| {
            CrossSpectrum::new(
                recipe.pair,
                size,
                lag,
                memory.max(LEAST_MEMORY * size as f64),
                Ends::Inside,
                start,
            )
        };
        let sizes = LENGTHS
            .into_iter()
            .skip(usize::from(recipe.is_direct))
            .map(|multiple| multiple * Self::shortest(rate));
        let spectra = sizes.filter(|&size| size <= FftSize::MAX).map(spectrum).collect();
        Self { lag, rate, spectra, chosen: Vec::new(), is_direct: recipe.is_direct }
    }

    /// Takes in the audio up to `end`, and says whether [`Self::finest`] has changed.
    pub(super) fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> bool {
        let changes: Vec<_> =
            self.spectra.iter_mut().map(|one| one.add(compute, tape, Extent::SoFar(end))).collect();
        let (before, first) = (self.chosen.iter().min().copied(), self.spectra.len() - self.usable().len());
        // The choice is made again whenever the longest usable window, or the next, has more to say.
        if changes.iter().skip(first).take(2).any(|&has_changed| has_changed) {
            self.chosen = (0..RANGES).map(|range| self.choose(range, first)).collect();
        }
        let finest = self.chosen.iter().min().copied();
        finest != before || finest.is_some_and(|index| changes[index])
    }

    /// The bins of the spectrum with this index that lie in a range of frequencies.
    fn bins(&self, range: usize, index: usize) -> Range<usize> {
        let size = self.spectra[index].transform.size;
        let border = |range: usize| match range {
            0 => 1,
            RANGES => size / 2,
            _ => FIRST_BIN * size / self.spectra[self.spectra.len() - RANGES + range].transform.size,
        };
        border(range)..border(range + 1)
    }

    /// The spectrum for a range of frequencies, among the usable ones from `first` on.
    fn choose(&self, range: usize, first: usize) -> usize {
        let own = (self.spectra.len() - RANGES + range).max(first);
        let explained = |index: usize| self.spectra[index].explained(self.bins(range, index));
        let longer = (first..own).rev().filter(|_| !self.is_direct);
        let better = |(index, (share, doubt)): (usize, (f64, f64)), longer: usize| {
            let found = explained(longer);
            let is_better = found.0 > WORTHWHILE * share.max(0.0) + CERTAINTY * found.1.hypot(doubt);
            if is_better { (longer, found) } else { (index, (share, doubt)) }
        };
        longer.fold((own, explained(own)), better).0
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.spectra.iter().map(CrossSpectrum::needed_from).fold(Frame(i64::MAX), Frame::min)
    }

    /// Those that have had enough windows, the longest first.
    fn usable(&self) -> &[CrossSpectrum] {
        let lacking = self.spectra.iter().take_while(|spectrum| spectrum.window_count < FEWEST_WINDOWS);
        &self.spectra[lacking.count()..]
    }

    pub(super) fn finest(&self) -> Option<&CrossSpectrum> {
        self.chosen.iter().min().map(|&index| &self.spectra[index])
    }

    pub(super) fn quickest(&self) -> Option<&CrossSpectrum> {
        self.usable().last()
    }

    /// Whether the channels agree more than by chance at any frequencies.
    pub(super) fn agree(&self) -> bool {
        self.usable().iter().rev().flat_map(CrossSpectrum::stretches).any(|(_, is_coherent)| is_coherent)
    }

    /// Every frequency between DC and Nyquist, with a further delay of `rest` taken out.
    pub(super) fn points(&self, rest: Frames) -> Vec<Point> {
        let mut points = Vec::new();
        for (range, &index) in self.chosen.iter().enumerate() {
            let (spectrum, own) =
                (&self.spectra[index], &self.spectra[index.max(self.spectra.len() - RANGES + range)]);
            let size = spectrum.transform.size;
            points.extend(self.bins(range, index).map(|bin| {
                let turns = bin as f64 / size as f64;
                // A long window misses the audio's ends, and so the frequencies that a sweep has only there.
                let nearest = (turns * own.transform.size as f64).round() as usize;
                let has_missed = spectrum.reference_density(bin) < MISSED * own.reference_density(nearest);
                let powers = if has_missed { own.bins[nearest] } else { spectrum.bins[bin] };
                let gain = powers.gain() * Complex64::cis(TAU * turns * rest.0 as f64);
                Point { hz: Hz(turns * self.rate.hz()), gain, coherence: powers.coherence() }
            }));
        }
        points
    }
}

/// The response at one frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub(crate) hz: Hz,
    pub(crate) gain: Complex64,
    pub(crate) coherence: f64,
}

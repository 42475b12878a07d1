//! Cross power at three window lengths, for one alignment of the channels.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::cross::CrossSpectrum;
use super::{Pair, Point};
use crate::analysis::sweep::{Ends, Extent};
use crate::backend::Compute;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, SampleRate};

/// Each window's length as a multiple of the shortest, from the bass up.
const LENGTHS: [usize; 3] = [16, 4, 1];
/// A shorter window takes over from this bin of its own on.
const FIRST_BIN: usize = 128;
/// With fewer windows, coherence is near 1 whatever the channels hold.
const FEWEST_WINDOWS: usize = 5;
/// An average remembers at least this many of its window's lengths, for the same reason.
const LEAST_MEMORY: f64 = 3.0;

pub(super) struct Tiers {
    pub(super) lag: Frames,
    rate: SampleRate,
    spectra: [CrossSpectrum; 3],
}

impl Tiers {
    /// The shortest window, which is 85 ms at 48 kHz.
    pub(super) fn shortest(rate: SampleRate) -> usize {
        rate.frames_from_seconds(0.083).count().next_power_of_two().clamp(512, 1 << 15)
    }

    /// `memory` is in frames, and may be infinite.
    pub(super) fn new(pair: Pair, rate: SampleRate, lag: Frames, memory: f64, start: Frame) -> Self {
        let spectrum = |size: usize| {
            CrossSpectrum::new(pair, size, lag, memory.max(LEAST_MEMORY * size as f64), Ends::Inside, start)
        };
        Self { lag, rate, spectra: LENGTHS.map(|multiple| spectrum(multiple * Self::shortest(rate))) }
    }

    /// Takes in the audio up to `end`, and says whether [`Self::finest`] has changed.
    pub(super) fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> bool {
        let changes = self.spectra.each_mut().map(|spectrum| spectrum.add(compute, tape, Extent::SoFar(end)));
        changes[LENGTHS.len() - self.usable().len().max(1)]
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
        self.usable().first()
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
        let (usable, mut points) = (self.usable(), Vec::new());
        for (index, spectrum) in usable.iter().enumerate() {
            let size = spectrum.transform.size;
            let first = if index == 0 { 1 } else { FIRST_BIN };
            let end = usable.get(index + 1).map_or(size / 2, |next| FIRST_BIN * size / next.transform.size);
            points.extend((first..end).map(|bin| {
                let (turns, powers) = (bin as f64 / size as f64, spectrum.bins[bin]);
                let gain = powers.gain() * Complex64::cis(TAU * turns * rest.0 as f64);
                Point { hz: Hz(turns * self.rate.hz()), gain, coherence: powers.coherence() }
            }));
        }
        points
    }
}

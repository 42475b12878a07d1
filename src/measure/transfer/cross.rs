//! The running means of two channels' auto and cross power, at one window length.

use std::ops::Range;

use num_complex::Complex64;

use super::settings::Pair;
use crate::backend::{Compute, Job, Partner, Values};
use crate::dsp::{Grid, Window, Windows};
use crate::measure::cursor::{Ends, Extent, WindowCursor};
use crate::settings::Transform;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Span};

/// Hann windows a quarter of their length apart are worth half as many independent ones.
const WINDOWS_PER_INDEPENDENT: f64 = 1.93;
/// The neighbouring bins whose coherence is judged together.
const STRETCH: usize = 32;
/// They are coherent if their mean is this many times what chance gives, or above the other figure.
const ABOVE_CHANCE: f64 = 2.5;
const SURELY_COHERENT: f64 = 0.9;
/// The reference is a tone or two if all but its strongest bins hold less than this share of its power.
const TONE_BINS: usize = 16;
const BESIDE_TONES: f64 = 1e-3;

/// The reference has next to nothing in a bin with less than this share of its mean power: −60 dB.
const NEXT_TO_NOTHING: f64 = 1e-6;

/// One bin's powers, summed over windows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Powers {
    pub(super) reference: f64,
    pub(super) measured: f64,
    pub(super) cross: Complex64,
}

impl Powers {
    /// H1, which noise in the measured channel doesn't bias. It is 0 where the reference has no power.
    pub(super) fn gain(self) -> Complex64 {
        if self.reference > 0.0 { self.cross / self.reference } else { Complex64::ZERO }
    }

    /// The share of the measured power that the reference explains.
    pub(super) fn coherence(self) -> f64 {
        if self.measured > 0.0 {
            (self.gain().norm_sqr() * self.reference / self.measured).min(1.0)
        } else {
            0.0
        }
    }
}

pub(super) struct CrossSpectrum {
    pair: Pair,
    pub(super) transform: Transform,
    /// How much later the measured channel's windows lie.
    lag: Frames,
    /// The frames in which a window's weight falls to 1/e. It may be infinite.
    memory: f64,
    ends: Ends,
    cursor: WindowCursor,
    pub(super) bins: Vec<Powers>,
    /// The sums of the windows' weights, and of their squares.
    weights: [f64; 2],
    pub(super) window_count: usize,
    values: Values,
}

impl CrossSpectrum {
    pub(super) fn new(pair: Pair, size: usize, lag: Frames, memory: f64, ends: Ends, start: Frame) -> Self {
        let transform = Transform { precision: pair.precision, ..Transform::plain(size, Window::Hann) };
        let grid = Grid { size: Frames::of(size), hop: Frames::of(size / 4) };
        Self {
            pair,
            transform,
            lag,
            memory,
            ends,
            cursor: WindowCursor::new(grid, ends, start - lag.min(Frames(0)), size / 8),
            bins: vec![Powers::default(); transform.bin_count()],
            weights: [0.0; 2],
            window_count: 0,
            values: Values::default(),
        }
    }

    /// Takes in the audio up to `extent`, and says whether that completed any window.
    pub(super) fn add(&mut self, compute: &Compute, tape: &Tape, extent: Extent) -> bool {
        let (before, ahead) = (self.window_count, self.lag.max(Frames(0)));
        let extent = match extent {
            Extent::SoFar(end) => Extent::SoFar(end - ahead),
            Extent::Final(end) => Extent::Final(end - ahead),
        };
        let audio = self.cursor.audio(extent);
        let signal = Signal::from_tape(tape, self.pair.reference).within(audio);
        let later = Span::at(audio.start + self.lag, audio.length());
        let partner =
            Partner { signal: Signal::from_tape(tape, self.pair.measured).within(later), lag: self.lag };
        while let Some(run) = self.cursor.next_run(extent) {
            for windows in self.unbroken(tape, run) {
                let job = Job::new(self.transform, signal, windows).crossed_with(partner, windows.count);
                compute.run(&job, &mut self.values);
                self.sum(windows);
            }
        }
        self.window_count > before
    }

    /// The parts of `run` that touch no gap in either channel. Windows that may overhang the ends all count.
    fn unbroken(&self, tape: &Tape, run: Windows) -> Vec<Windows> {
        let is_whole = |index: &usize| {
            let span = run.part(*index..index + 1).span(self.transform.size);
            !matches!(self.ends, Ends::Inside)
                || !tape.has_gap_in(span) && !tape.has_gap_in(Span::at(span.start + self.lag, span.length()))
        };
        let whole: Vec<usize> = (0..run.count).filter(is_whole).collect();
        whole.chunk_by(|a, b| a + 1 == *b).map(|part| run.part(part[0]..part[0] + part.len())).collect()
    }

    fn sum(&mut self, windows: Windows) {
        let (count, mut means) = (windows.count as f64, self.values.column(0));
        let fade = (-count * windows.hop.0 as f64 / self.memory).exp();
        for bin in &mut self.bins {
            let [reference, measured, re, im] = [(); 4].map(|()| count * means.next().unwrap_or(0.0));
            bin.reference = bin.reference * fade + reference;
            bin.measured = bin.measured * fade + measured;
            bin.cross = bin.cross * fade + Complex64::new(re, im);
        }
        self.weights = [self.weights[0] * fade + count, self.weights[1] * fade * fade + count];
        self.window_count += windows.count;
    }

    /// How many windows that don't overlap would steady the sums as much.
    fn independent_windows(&self) -> f64 {
        self.weights[0].powi(2) / self.weights[1] / WINDOWS_PER_INDEPENDENT
    }

    /// All bins, a stretch at a time, and whether the channels agree there more than by chance.
    pub(super) fn stretches(&self) -> impl Iterator<Item = (&[Powers], bool)> {
        let least = (ABOVE_CHANCE / self.independent_windows()).min(SURELY_COHERENT);
        self.bins.chunks(STRETCH).map(move |bins| {
            (bins, bins.iter().map(|bin| bin.coherence()).sum::<f64>() > least * STRETCH as f64)
        })
    }

    /// The reference's mean power in a bin, on a scale that is the same for every window length.
    pub(super) fn reference_density(&self, bin: usize) -> f64 {
        self.bins[bin].reference / self.weights[0] * self.transform.size as f64
    }

    pub(super) fn least_reference(&self) -> f64 {
        NEXT_TO_NOTHING * self.bins.iter().map(|bin| bin.reference).sum::<f64>() / self.bins.len() as f64
    }

    /// The share of the measured power in these bins that the reference explains beyond chance, and how far chance
    /// may have moved that.
    pub(super) fn explained(&self, bins: Range<usize>) -> (f64, f64) {
        let (bins, chance) = (&self.bins[bins], 1.0 / self.independent_windows());
        let sum = |power: fn(&Powers) -> f64| bins.iter().map(power).sum::<f64>();
        let (explained, measured) = (sum(|bin| bin.coherence() * bin.measured), sum(|bin| bin.measured));
        let share = (explained / measured - chance) / (1.0 - chance);
        let count = measured.powi(2) / sum(|bin| bin.measured.powi(2)) / 2.0;
        (share, (1.0 - share) * (chance * (2.0 * share.max(0.0) + chance) / count).sqrt())
    }

    /// Whether the reference is a steady tone or two, which agree with themselves at many delays.
    pub(super) fn is_tonal(&self) -> bool {
        // An offset fills the first two bins.
        let mut powers: Vec<f64> = self.bins[2..].iter().map(|bin| bin.reference).collect();
        let (strongest, _, others) = powers.select_nth_unstable_by(TONE_BINS, |a, b| b.total_cmp(a));
        others.iter().sum::<f64>() < BESIDE_TONES * strongest.iter().sum::<f64>()
    }

    /// The mean power of the reference and of the measured channel, over all bins.
    pub(super) fn total_powers(&self) -> [f64; 2] {
        let sum = |power: fn(&Powers) -> f64| self.bins.iter().map(power).sum::<f64>() / self.weights[0];
        [sum(|bin| bin.reference), sum(|bin| bin.measured)]
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.cursor.needed_from() + self.lag.min(Frames(0))
    }
}

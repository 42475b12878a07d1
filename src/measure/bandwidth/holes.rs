//! The holes that an encoder leaves: broad treble that stops dead at one frequency at some moments, and not at others.

use crate::backend::{Compute, Values};
use crate::dsp::{RowMap, Window};
use crate::measure::average::WholeWindows;
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, SampleRate};

/// About as long as an encoder's own frames, in seconds.
const WINDOW_SECONDS: f64 = 0.023;
/// The frequencies that are searched, and the width of their bands, in hertz.
const RANGE: [f64; 2] = [8000.0, 22_000.0];
const BAND: f64 = 500.0;
/// The bands on each side of an edge that are compared.
const SIDE: usize = 3;
/// In a hole, every band above the edge lies this many dB under every band below it.
const DEPTH: f64 = 10.0;
/// The bands below an edge are broad sound, and no partials, if they lie within this many dB.
const FLAT: f64 = 8.0;
/// The least number and share of the windows that must have the hole, and that must lack it.
const FEWEST: usize = 4;
const LEAST_SHARE: f64 = 0.02;

pub(super) struct HoleSearch {
    windows: WholeWindows,
    /// `None` at a rate too low to have any treble.
    rows: Option<RowMap>,
    /// One for each band that has enough on both sides.
    edges: Vec<Edge>,
    count: usize,
    values: Values,
}

/// The windows in which the treble stops at one band, and those in which it goes on.
#[derive(Clone, Copy, Default)]
struct Edge {
    stops: Moments,
    goes_on: Moments,
}

#[derive(Clone, Copy, Default)]
struct Moments {
    count: usize,
    /// The sum of their levels above the edge.
    levels: f64,
}

impl Moments {
    fn add(&mut self, level: f64) {
        *self = Self { count: self.count + 1, levels: self.levels + level };
    }

    fn level(self) -> f64 {
        self.levels / self.count as f64
    }
}

impl HoleSearch {
    pub(super) fn new(channel: Channel, rate: SampleRate, start: Frame) -> Self {
        let size = FftSize::near(WINDOW_SECONDS, rate, 256, FftSize::MAX).get();
        let transform = Transform::plain(size, Window::BlackmanHarris);
        let bands = ((RANGE[1].min(rate.nyquist().0) - RANGE[0]) / BAND) as usize;
        let borders: Vec<_> = (0..=bands).map(|index| Hz(RANGE[0] + index as f64 * BAND)).collect();
        Self {
            windows: WholeWindows::new(transform, Frames::of(2 * size), channel, start),
            rows: (bands > 2 * SIDE)
                .then(|| RowMap::bands(transform.bins(rate), &borders, transform.noise_bins())),
            edges: vec![Edge::default(); bands.saturating_sub(2 * SIDE)],
            count: 0,
            values: Values::default(),
        }
    }

    pub(super) fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.windows.advance(tape, end, |job| {
            let Some(rows) = &self.rows else { return };
            compute.run(&job.reduced_to(rows).in_decibels(), &mut self.values);
            let mut levels = Vec::new();
            for index in 0..self.values.column_count() {
                self.values.copy_column(index, &mut levels);
                self.edges
                    .iter_mut()
                    .zip(levels.windows(2 * SIDE + 1))
                    .for_each(|(edge, around)| edge.add(around));
                self.count += 1;
            }
        });
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.windows.needed_from()
    }

    /// The commonest edge, and the share of the time for which the treble stops there.
    pub(super) fn holes(&self) -> Option<(Hz, f64)> {
        let fewest = FEWEST.max((LEAST_SHARE * self.count as f64) as usize);
        // A shelf seems to go away too, whenever the sound sinks to the floor beyond it.
        let has_holes = |(_, Edge { stops, goes_on }): &(usize, &Edge)| {
            stops.count.min(goes_on.count) >= fewest && goes_on.level() - stops.level() >= DEPTH
        };
        let (index, edge) =
            self.edges.iter().enumerate().filter(has_holes).max_by_key(|(_, edge)| edge.stops.count)?;
        Some((
            Hz(RANGE[0] + ((index + SIDE) as f64 + 0.5) * BAND),
            edge.stops.count as f64 / self.count as f64,
        ))
    }
}

impl Edge {
    /// Takes in one window's levels around the edge's own band.
    fn add(&mut self, levels: &[f64]) {
        let extremes = |bands: &[f64]| {
            bands.iter().fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)])
        };
        let ([below, below_top], [above_foot, above]) =
            (extremes(&levels[..SIDE]), extremes(&levels[SIDE + 1..]));
        if below_top - below > FLAT {
            return;
        }
        if above <= below - DEPTH {
            self.stops.add(above);
        } else if above_foot >= below - DEPTH / 2.0 {
            self.goes_on.add(above);
        }
    }
}

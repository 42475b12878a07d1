//! The mean of one tone's steady windows.

use super::tone::Tone;
use crate::measure::mean::Mean;
use crate::units::{Frame, Frames, Span};

/// One tone keeps within this share of its first frequency, and within this factor of its first power.
const DRIFT: f64 = 0.002;
const SWELL: f64 = 1.12;
/// Noise that leaps by this factor, and falls back, is a dropout.
const LEAP: f64 = 10.0;

/// One window in which a tone was found.
#[derive(Clone)]
pub(super) struct Sighting {
    pub(super) centre: Frame,
    pub(super) tone: Tone,
    pub(super) powers: Vec<f64>,
}

pub(super) struct Run {
    pub(super) first: Tone,
    /// From the first window's centre to the last's.
    pub(super) span: Span,
    pub(super) count: usize,
    /// The sum of its windows' powers.
    pub(super) energy: f64,
    /// The lowest and the highest fundamental.
    pub(super) hz: [f64; 2],
    pub(super) dropouts: usize,
    pub(super) first_dropout: Option<Frame>,
    latest_floor: f64,
    numbers: Mean,
    pub(super) powers: Mean,
}

/// Whether neither is more than `factor` times the other.
pub(super) fn is_within(factor: f64, a: f64, b: f64) -> bool {
    a <= factor * b && b <= factor * a
}

impl Run {
    /// An empty run, which averages its last `memory` windows or else all of them.
    pub(super) fn new(Sighting { centre, tone, powers }: &Sighting, memory: Option<usize>) -> Self {
        let mean =
            |length| memory.map_or_else(|| Mean::decaying(length, 1.0), |count| Mean::moving(length, count));
        Self {
            first: tone.clone(),
            span: Span::at(*centre, Frames(0)),
            count: 0,
            energy: 0.0,
            hz: [tone.hz; 2],
            dropouts: 0,
            first_dropout: None,
            latest_floor: f64::INFINITY,
            numbers: mean(tone.numbers().len()),
            powers: mean(powers.len()),
        }
    }

    pub(super) fn is_of(&self, tone: &Tone) -> bool {
        is_within(1.0 + DRIFT, self.first.hz, tone.hz) && is_within(SWELL, self.first.power, tone.power)
    }

    /// Adds a window. `worst_floor` is the most noise in those that were passed over since the last.
    pub(super) fn add(&mut self, Sighting { centre, tone, powers }: &Sighting, worst_floor: f64) {
        if worst_floor > LEAP * self.latest_floor.max(tone.floor()) {
            self.dropouts += 1;
            self.first_dropout.get_or_insert(Frame(self.span.end.0.midpoint(centre.0)));
        }
        (self.span.end, self.latest_floor) = (*centre, tone.floor());
        self.count += 1;
        self.energy += tone.power + tone.distortion() + tone.noise;
        self.hz = [self.hz[0].min(tone.hz), self.hz[1].max(tone.hz)];
        // A harmonic may drift across the bandwidth's edge.
        let mut numbers = tone.numbers();
        numbers.resize(self.first.numbers().len(), 0.0);
        self.numbers.add(&numbers);
        self.powers.add(powers);
    }

    pub(super) fn mean(&self) -> Tone {
        Tone::from_numbers(&self.numbers.powers()).unwrap_or_else(|| self.first.clone())
    }
}

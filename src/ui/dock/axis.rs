//! One axis of a chart.

use crate::dsp::{FrequencyAxis, Scale};
use crate::plot::Move;
use crate::plot::ticks::{self, Tick, minutes_and_seconds};
use crate::settings::LevelRange;
use crate::units::{Hz, SampleRate};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    /// Zooming stays below the rate's Nyquist frequency.
    Frequency(FrequencyAxis, SampleRate),
    Level(LevelRange),
    /// In seconds, labelled with minutes.
    Time([f64; 2]),
    Number([f64; 2]),
}

impl Axis {
    pub(super) fn level(range: [f64; 2]) -> Self {
        Self::Level(LevelRange::of_axis(range))
    }

    /// The values at its two ends.
    pub(super) fn range(self) -> [f64; 2] {
        match self {
            Self::Frequency(axis, _) => [axis.low.0, axis.high.0],
            Self::Level(range) => range.get(),
            Self::Time(range) | Self::Number(range) => range,
        }
    }

    /// How its values are spaced, as spectra are reduced to pixels by.
    pub(super) fn spacing(self) -> FrequencyAxis {
        let [low, high] = self.range().map(Hz);
        if let Self::Frequency(axis, _) = self {
            axis
        } else {
            FrequencyAxis { scale: Scale::Linear, low, high }
        }
    }

    /// From 0 at the low end to 1 at the high end.
    pub(super) fn position(self, value: f64) -> f64 {
        self.spacing().position_from_hz(Hz(value))
    }

    pub(super) fn value_at(self, position: f64) -> f64 {
        self.spacing().hz_from_position(position).0
    }

    /// Ticks that are at least `gap` apart, as a fraction of the axis.
    pub(super) fn ticks(self, gap: f64) -> Vec<Tick> {
        match self {
            Self::Frequency(axis, _) => ticks::frequencies(axis, gap),
            Self::Level(range) => ticks::levels(range, gap),
            Self::Time([from, to]) => ticks::times(from, to, gap, minutes_and_seconds),
            Self::Number([from, to]) => ticks::numbers(from, to, gap),
        }
    }

    /// This axis after a zoom or a pan, unless that would take it beyond all reason.
    pub(super) fn moved(self, change: Move) -> Self {
        let [low, high] = self.range();
        let start = low + (high - low) * (change.anchor * (1.0 - 1.0 / change.factor) + change.shift);
        let range = [start, start + (high - low) / change.factor];
        let is_sensible = (0.1..1e7).contains(&(range[1] - range[0])) && start.abs() < 1e7;
        match self {
            _ if change.is_none() => self,
            Self::Frequency(axis, rate) => {
                let [low, high] = change.in_frequency(axis, rate);
                Self::Frequency(FrequencyAxis { low, high, ..axis }, rate)
            }
            Self::Level(_) => range.try_into().map_or(self, Self::Level),
            Self::Time(_) if is_sensible => Self::Time(range),
            Self::Number(_) if is_sensible => Self::Number(range),
            Self::Time(_) | Self::Number(_) => self,
        }
    }
}

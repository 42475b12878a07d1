//! Multi-resolution pictures: a layer for each window length, faded into one another along frequency.

use std::f64::consts::SQRT_2;
use std::ops::Range;
use std::sync::LazyLock;

use super::{LayerKey, Level, Rows};
use crate::dsp::FrequencyAxis;
use crate::plot::TimeAxis;
use crate::settings::{FftSize, Mode, Transform};
use crate::units::{Frames, Hz};

/// Window lengths, from 8 times the chosen one down to an eighth.
const PARTS: usize = 7;
/// The longest window has the picture to itself up to here. Each octave above belongs to the next length, so
/// every part spans as many bins, and the shortest has everything from 4480 Hz up.
const LOWEST_HZ: f64 = 70.0;
/// A reassigned picture does without the longest window. It finds frequencies finely enough with the next, which
/// for the same work has four times as many cells in a second.
const FIRST_SHARP_PART: usize = 1;
const WHOLE_SHARE: u32 = 256;

/// One layer of a picture, and the picture's rows that it has.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) key: LayerKey,
    pub(crate) rows: Range<usize>,
}

impl LayerKey {
    /// The layers that a picture of this key along `time` is made of, from the lowest frequency up.
    pub(crate) fn parts(self, time: TimeAxis) -> Vec<Part> {
        let fitted = |part: Part| match self.mode.is_multi() {
            true => Part { key: part.key.fitted_to(time), ..part },
            false => part,
        };
        self.unfitted_parts().into_iter().map(fitted).collect()
    }

    /// The parts, with hops in proportion to this key's.
    pub(crate) fn unfitted_parts(self) -> Vec<Part> {
        let Some((axis, height)) = self.blended_rows() else {
            return vec![Part { key: self, rows: 0..self.rows.count() }];
        };
        // This close, two parts' lines may lie in different rows, and each would show part of a tone's level.
        if self.mode.is_sharp() && axis.high.0 < axis.low.0 * SQRT_2 {
            return vec![Part { key: self.part_at(axis.hz_from_position(0.5)), rows: 0..height }];
        }
        // The first row whose centre lies above the home of part `index`.
        let row_above = |index: usize| {
            let position = axis.position_from_hz(Hz(LOWEST_HZ * f64::from(1 << index)));
            ((position * height as f64).round() as usize).min(height)
        };
        let part = |index: usize| {
            let end = if index + 1 < PARTS { row_above(index + 1) } else { height };
            let rows = if index == self.first_part() { 0 } else { row_above(index - 1) }..end;
            let [low, high] = [rows.start, rows.end].map(|row| match row {
                0 => axis.low,
                _ if row == height => axis.high,
                _ => axis.hz_from_position(row as f64 / height as f64),
            });
            let pixels = Rows::Pixels { axis: FrequencyAxis { low, high, ..axis }, height: rows.len() };
            Part { key: Self { rows: pixels, ..self.resized_for(index) }, rows }
        };
        (self.first_part()..PARTS).map(part).filter(|part| !part.rows.is_empty()).collect()
    }

    /// This key with the window that weighs most in its picture at `hz`.
    pub(crate) fn part_at(self, hz: Hz) -> Self {
        if self.mode.is_multi() { self.resized_for(self.place(hz).round() as usize) } else { self }
    }

    /// Into how many cells a window may be cut in a reassigned layer.
    pub(super) fn finest_cells(&self) -> usize {
        if self.part.is_some() { 128 } else { 512 }
    }

    fn blended_rows(&self) -> Option<(FrequencyAxis, usize)> {
        match self.rows {
            Rows::Pixels { axis, height } if self.mode.is_multi() => Some((axis, height)),
            _ => None,
        }
    }

    /// This key with the window of part `index`, at the same overlap and padding.
    fn resized_for(self, index: usize) -> Self {
        let (own, pad) = (self.transform.size, self.transform.length / self.transform.size);
        let longest = (0..=3).rev().map(|octaves| own << octaves).find(|size| size * pad <= FftSize::MAX);
        let wanted = ((own * 8) >> index).min(longest.unwrap_or(own));
        let size = (wanted..=own.max(wanted)).find(|&size| FftSize::is_supported(size)).unwrap_or(own);
        Self {
            transform: Transform { size, length: size * pad, ..self.transform },
            hop: Frames((self.hop.0 * size as i64 / own as i64).max(1)),
            part: Some(index),
            ..self
        }
        .in_mode(if self.mode.is_sharp() { Mode::Sharp } else { Mode::Standard })
    }

    fn first_part(&self) -> usize {
        if self.mode.is_sharp() { FIRST_SHARP_PART } else { 0 }
    }

    /// Which part has `hz`, with a fraction where two share it.
    fn place(&self, hz: Hz) -> f64 {
        (hz.0 / LOWEST_HZ).log2().clamp(self.first_part() as f64, PARTS as f64 - 1.0)
    }
}

/// Mixes each part's levels into those of the part below.
pub(super) struct Blend {
    /// For each of the picture's rows, how much of it belongs to the upper of its two parts.
    shares: Vec<Share>,
    is_sharp: bool,
}

struct Share {
    /// Of [`WHOLE_SHARE`].
    upper: u32,
    /// The shares of the lower and the upper part's power, as losses of level.
    losses: [u16; 2],
}

impl Blend {
    pub(super) fn new(key: LayerKey) -> Self {
        let shares = key.blended_rows().into_iter().flat_map(|(axis, height)| {
            (0..height).map(move |row| {
                let upper = key.place(axis.hz_from_position((row as f64 + 0.5) / height as f64)).fract();
                let losses = [1.0 - upper, upper].map(|share| Level::steps_from_db(-10.0 * share.log10()));
                Share { upper: (upper * f64::from(WHOLE_SHARE)) as u32, losses }
            })
        });
        Self { shares: shares.collect(), is_sharp: key.mode.is_sharp() }
    }

    /// Adds a part whose `levels` start at `first_row` to `picture`, which has the parts below it.
    ///
    /// Plain levels fade in dB, which looks like a window of a length in between. Reassigned ones are mostly
    /// empty, and two parts' lines may lie a row apart, so there the powers are shared.
    pub(super) fn add(&self, picture: &mut Vec<Level>, first_row: usize, levels: &[Level]) {
        picture.resize(picture.len().max(first_row), Level::default());
        let shared = picture.len() - first_row;
        let rows = picture[first_row..].iter_mut().zip(levels).zip(self.shares.iter().skip(first_row));
        if self.is_sharp {
            let gains = &**SUM_GAINS;
            for ((lower, upper), Share { losses, .. }) in rows {
                let (lower_part, upper_part) =
                    (lower.0.saturating_sub(losses[0]), upper.0.saturating_sub(losses[1]));
                let gain = gains.get(usize::from(lower_part.abs_diff(upper_part))).copied().unwrap_or(0);
                lower.0 = lower_part.max(upper_part).saturating_add(gain);
            }
        } else {
            for ((lower, upper), share) in rows {
                let sum = u32::from(lower.0) * (WHOLE_SHARE - share.upper) + u32::from(upper.0) * share.upper;
                lower.0 = (sum / WHOLE_SHARE) as u16;
            }
        }
        picture.extend(levels.iter().skip(shared));
    }
}

/// How far the sum of two powers lies above the greater, for each difference of their levels.
static SUM_GAINS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let ratio = |difference: u16| 10_f64.powf((Level(0).db().0 - Level(difference).db().0) / 10.0);
    let gains = (0..).map(|difference| Level::steps_from_db(10.0 * (1.0 + ratio(difference)).log10()));
    gains.take_while(|&gain| gain > 0).collect()
});

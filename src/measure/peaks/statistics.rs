//! A mean spectrum that knows how far the noise in each bin has been averaged down.

use std::collections::VecDeque;
use std::ops::{AddAssign, Range};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::settings::Transform;
use crate::units::Frames;

/// The columns in a moment, which is a quarter of a second. A drum has died away by then.
const MOMENT: usize = 3;

/// The columns that one core sums on its own. It doesn't depend on the cores, so no result does.
const PART: usize = 32;

/// The sum of every row, or of the last few, element by element.
pub(super) struct Sums<T> {
    keep: Option<usize>,
    rows: VecDeque<Vec<T>>,
}

impl<T: Copy + AddAssign> Sums<T> {
    pub(super) fn new(keep: Option<usize>) -> Self {
        Self { keep, rows: VecDeque::new() }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: impl Iterator<Item = T>) {
        match (self.keep, self.rows.back_mut()) {
            (None, Some(sums)) => sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value),
            _ => self.rows.push_back(row.collect()),
        }
        if self.keep.is_some_and(|keep| self.rows.len() > keep) {
            self.rows.pop_front();
        }
    }

    /// Adds the rows of `later`. Both must keep every row.
    fn merge(&mut self, later: Self) {
        later.rows.into_iter().for_each(|row| self.add(row.into_iter()));
    }

    /// After a gap, the last few rows are no longer the present.
    pub(super) fn interrupt(&mut self) {
        if self.keep.is_some() {
            self.rows.clear();
        }
    }

    pub(super) fn total(&self) -> Option<Vec<T>> {
        let mut total = self.rows.front()?.clone();
        for row in self.rows.iter().skip(1) {
            total.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value);
        }
        Some(total)
    }
}

pub(super) struct BinStatistics {
    pub(super) powers: Vec<f64>,
    /// How many independent values each power is worth. A passing sound counts for few, however long the mean.
    pub(super) counts: Vec<f64>,
    /// Each power's variance from column to column, over its square. A steady tone has less than the noise around it.
    pub(super) variations: Vec<f64>,
    /// How many columns those are taken over.
    pub(super) columns: f64,
    /// The mean of each bin's least power in the last moment. Empty for very short audio.
    pub(super) lasting: Vec<f64>,
}

impl BinStatistics {
    pub(super) fn of_one_window(powers: Vec<f64>) -> Self {
        let [counts, variations] = [1.0, 0.0].map(|value| vec![value; powers.len()]);
        Self { powers, counts, variations, columns: 1.0, lasting: Vec::new() }
    }
}

/// Averages spectra in power.
pub(super) struct PowerStatistics {
    powers: Sums<f64>,
    squares: Sums<f64>,
    /// Those least powers, and last, a 1 to count them by.
    lesser: Sums<f64>,
    earlier: VecDeque<Vec<f64>>,
    /// Of the weights, and of their squares.
    weights: Sums<f64>,
    /// The independent values that each further column brings.
    news: f64,
}

impl PowerStatistics {
    /// For columns that are each the mean of `group` windows. `keep` limits it to the last so many.
    pub(super) fn new(transform: Transform, hop: Frames, group: usize, keep: Option<usize>) -> Self {
        // The powers of two windows are unrelated once they lie about this many frames apart.
        let apart = 0.75 * transform.size as f64 / transform.window.noise_bandwidth(transform.size.min(256));
        Self::with_news(group as f64 * (hop.0 as f64 / apart).min(1.0), keep)
    }

    fn with_news(news: f64, keep: Option<usize>) -> Self {
        Self {
            powers: Sums::new(keep),
            squares: Sums::new(keep),
            lesser: Sums::new(keep),
            earlier: VecDeque::new(),
            weights: Sums::new(keep),
            news,
        }
    }

    /// Adds `count` columns, on all cores if they are many, and returns what `look` finds in each.
    ///
    /// `column` gives the powers of one, and returns its weight, which is 1 for a whole column.
    pub(super) fn add<T: Send>(
        &mut self,
        count: usize,
        column: impl Fn(usize, &mut Vec<f64>) -> f64 + Sync,
        look: impl Fn(&[f64]) -> T + Sync,
    ) -> Vec<T> {
        if count <= PART || self.powers.keep.is_some() {
            return self.add_in_turn(0..count, &column, &look);
        }
        let part = |first: usize| {
            let mut part = Self::with_news(self.news, None);
            let mut powers = Vec::new();
            part.earlier = if first == 0 { self.earlier.clone() } else { VecDeque::new() };
            for index in first.saturating_sub(MOMENT)..first {
                column(index, &mut powers);
                part.earlier.push_back(powers.clone());
            }
            let found = part.add_in_turn(first..count.min(first + PART), &column, &look);
            (part, found)
        };
        let parts: Vec<_> = (0..count).into_par_iter().step_by(PART).map(part).collect();
        let mut all = Vec::with_capacity(count);
        for (part, found) in parts {
            self.powers.merge(part.powers);
            self.squares.merge(part.squares);
            self.lesser.merge(part.lesser);
            self.weights.merge(part.weights);
            self.earlier = part.earlier;
            all.extend(found);
        }
        all
    }

    fn add_in_turn<T>(
        &mut self,
        indices: Range<usize>,
        column: impl Fn(usize, &mut Vec<f64>) -> f64,
        look: impl Fn(&[f64]) -> T,
    ) -> Vec<T> {
        let mut spare = Vec::new();
        let add = |index| {
            let mut powers = std::mem::take(&mut spare);
            let weight = column(index, &mut powers);
            let found = look(&powers);
            spare = dispatch!(Level::new(), _ => self.add_column(powers, weight)).unwrap_or_default();
            found
        };
        indices.map(add).collect()
    }

    /// Returns the memory of a column that is no longer needed.
    #[inline(always)]
    fn add_column(&mut self, column: Vec<f64>, weight: f64) -> Option<Vec<f64>> {
        self.powers.add(column.iter().map(|power| power * weight));
        self.squares.add(column.iter().map(|power| (power * weight) * (power * weight)));
        self.weights.add([weight, weight * weight].into_iter());
        self.earlier.push_back(column);
        if self.earlier.len() <= MOMENT {
            return None;
        }
        let mut least = self.earlier.pop_front()?;
        for later in &self.earlier {
            least.iter_mut().zip(later).for_each(|(least, &power)| *least = least.min(power));
        }
        least.push(1.0);
        self.lesser.add(least.iter().copied());
        Some(least)
    }

    pub(super) fn interrupt(&mut self) {
        self.earlier.clear();
        [&mut self.powers, &mut self.squares, &mut self.lesser, &mut self.weights]
            .into_iter()
            .for_each(Sums::interrupt);
    }

    /// `None` before the first column.
    pub(super) fn mean(&self) -> Option<BinStatistics> {
        let (sums, squares, weights) = (self.powers.total()?, self.squares.total()?, self.weights.total()?);
        let (weight, columns) = (weights[0], weights[0].powi(2) / weights[1]);
        // Steady noise varies from column to column too, which is no sign that it is passing.
        let allowance = 1.0 + 1.0 / self.news.max(1.0);
        let count = |(sum, square): (&f64, &f64)| {
            1.0 + self.news * ((sum * sum / square - 1.0) * allowance).min(columns - 1.0).max(0.0)
        };
        let counts = sums.iter().zip(&squares).map(count).collect();
        let variations =
            sums.iter().zip(&squares).map(|(sum, square)| columns * square / (sum * sum) - 1.0).collect();
        let mut lasting = self.lesser.total().unwrap_or_default();
        let pairs = lasting.pop().unwrap_or(1.0);
        lasting.iter_mut().for_each(|sum| *sum /= pairs);
        Some(BinStatistics {
            powers: sums.iter().map(|sum| sum / weight).collect(),
            counts,
            variations,
            columns,
            lasting,
        })
    }
}

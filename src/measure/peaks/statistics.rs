//! A mean spectrum that knows how far the noise in each bin has been averaged down.

use std::collections::VecDeque;
use std::ops::AddAssign;

use crate::settings::Transform;
use crate::units::Frames;

/// The columns in a moment, which is a quarter of a second. A drum has died away by then.
const MOMENT: usize = 3;

/// The sum of every row, or of the last few, element by element.
pub(super) struct Sums<T> {
    keep: Option<usize>,
    rows: VecDeque<Vec<T>>,
}

impl<T: Copy + AddAssign> Sums<T> {
    pub(super) fn new(keep: Option<usize>) -> Self {
        Self { keep, rows: VecDeque::new() }
    }

    pub(super) fn add(&mut self, row: impl Iterator<Item = T>) {
        match (self.keep, self.rows.back_mut()) {
            (None, Some(sums)) => sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value),
            _ => self.rows.push_back(row.collect()),
        }
        if self.keep.is_some_and(|keep| self.rows.len() > keep) {
            self.rows.pop_front();
        }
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
        let news = group as f64 * (hop.0 as f64 / apart).min(1.0);
        Self {
            powers: Sums::new(keep),
            squares: Sums::new(keep),
            lesser: Sums::new(keep),
            earlier: VecDeque::new(),
            weights: Sums::new(keep),
            news,
        }
    }

    /// `weight` is 1 for a whole column.
    pub(super) fn add(&mut self, column: &[f64], weight: f64) {
        self.powers.add(column.iter().map(|power| power * weight));
        self.squares.add(column.iter().map(|power| (power * weight) * (power * weight)));
        self.weights.add([weight, weight * weight].into_iter());
        self.earlier.push_back(column.to_vec());
        if self.earlier.len() > MOMENT
            && let Some(mut least) = self.earlier.pop_front()
        {
            for later in &self.earlier {
                least.iter_mut().zip(later).for_each(|(least, power)| *least = least.min(*power));
            }
            self.lesser.add(least.into_iter().chain([1.0]));
        }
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

//! A mean spectrum that knows how far the noise in each bin has been averaged down.

use std::collections::VecDeque;
use std::ops::AddAssign;

use crate::settings::Transform;
use crate::units::Frames;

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

pub(super) struct Mean {
    pub(super) powers: Vec<f64>,
    /// How many independent values each power is worth. A passing sound counts for few, however long the mean.
    pub(super) counts: Vec<f64>,
}

/// Averages spectra in power.
pub(super) struct Tally {
    powers: Sums<f64>,
    squares: Sums<f64>,
    /// Of the weights, and of their squares.
    weights: Sums<f64>,
    /// The independent values that each further column brings.
    news: f64,
}

impl Tally {
    /// For columns that are each the mean of `group` windows. `keep` limits it to the last so many.
    pub(super) fn new(transform: Transform, hop: Frames, group: usize, keep: Option<usize>) -> Self {
        // The powers of two windows are unrelated once they lie about this many frames apart.
        let apart = 0.75 * transform.size as f64 / transform.window.noise_bandwidth(transform.size.min(256));
        let news = group as f64 * (hop.0 as f64 / apart).min(1.0);
        Self { powers: Sums::new(keep), squares: Sums::new(keep), weights: Sums::new(keep), news }
    }

    /// `weight` is 1 for a whole column.
    pub(super) fn add(&mut self, column: &[f64], weight: f64) {
        self.powers.add(column.iter().map(|power| power * weight));
        self.squares.add(column.iter().map(|power| (power * weight) * (power * weight)));
        self.weights.add([weight, weight * weight].into_iter());
    }

    pub(super) fn interrupt(&mut self) {
        [&mut self.powers, &mut self.squares, &mut self.weights].into_iter().for_each(Sums::interrupt);
    }

    /// `None` before the first column.
    pub(super) fn mean(&self) -> Option<Mean> {
        let (sums, squares, weights) = (self.powers.total()?, self.squares.total()?, self.weights.total()?);
        let (weight, columns) = (weights[0], weights[0].powi(2) / weights[1]);
        // Steady noise varies from column to column too, which is no sign that it is passing.
        let allowance = 1.0 + 1.0 / self.news.max(1.0);
        let count = |(sum, square): (&f64, &f64)| {
            1.0 + self.news * ((sum * sum / square - 1.0) * allowance).min(columns - 1.0).max(0.0)
        };
        let counts = sums.iter().zip(&squares).map(count).collect();
        Some(Mean { powers: sums.iter().map(|sum| sum / weight).collect(), counts })
    }
}

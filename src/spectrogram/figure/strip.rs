//! One lane's columns, which merge in pairs so that any length of audio fits the same memory.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use crate::dsp::Pool;
use crate::plot::TimeAxis;
use crate::spectrogram::layer::{Column, Layer, LayerKey, Level};
use crate::units::{Frames, Power};

/// The power of each [`Level`].
static POWERS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|level| Level(level).db().power().0 as f32).collect());

pub(super) struct Strip {
    /// Its hop and group are those of the columns as they are now.
    key: LayerKey,
    height: usize,
    /// The index of the first column.
    first: i64,
    /// How many windows each column has pooled so far.
    counts: Vec<u64>,
    /// The greatest or the summed powers, one column after another.
    powers: Vec<f32>,
}

impl Strip {
    /// An empty strip that starts with `first_window`, and has room for `capacity` columns.
    pub(super) fn new(key: LayerKey, height: usize, first_window: i64, capacity: usize) -> Self {
        let (first, powers) =
            (first_window.div_euclid(key.group as i64), Vec::with_capacity(capacity * height));
        Self { key, height, first, counts: Vec::new(), powers }
    }

    pub(super) fn key(&self) -> LayerKey {
        self.key
    }

    /// Adds the pooled `levels` of some `windows` that lie in one column.
    pub(super) fn add(&mut self, windows: Range<i64>, levels: &[Level]) {
        let place = (windows.start.div_euclid(self.key.group as i64) - self.first) as usize;
        self.resize(self.counts.len().max(place + 1));
        let count = (windows.end - windows.start) as u64;
        self.counts[place] += count;
        let (weight, table) = (if self.key.pool == Pool::Mean { count as f32 } else { 1.0 }, &*POWERS);
        let powers = levels.iter().map(|level| table[usize::from(level.0)] * weight);
        pool_into(&mut self.powers[place * self.height..][..self.height], powers, self.key.pool);
    }

    /// Widens the columns to those of `key`, whose hop and group are these times a power of two.
    pub(super) fn coarsen_to(&mut self, key: LayerKey) {
        while self.key.hop < key.hop {
            match self.key.mode.is_sharp() {
                true => self.join_cells(),
                // The odd windows were only there to fill pixels, and lie on no longer hop's grid.
                false => self.halve(|index| index % 2 == 0),
            }
            self.key.hop = Frames(self.key.hop.0 * 2);
        }
        while self.key.group < key.group {
            self.halve(|_| true);
            self.key.group *= 2;
        }
    }

    /// Makes one reassigned cell of each two. Twice the hop has half as many windows, so it holds their mean.
    fn join_cells(&mut self) {
        // A pair's middle lies beside the longer hop's grid. Taking each side in turn keeps that from adding up.
        self.first += i64::from(self.key.hop.0.ilog2().is_multiple_of(2));
        let pool = std::mem::replace(&mut self.key.pool, Pool::Mean);
        if pool == Pool::Max {
            self.counts.iter_mut().for_each(|count| *count = (*count).min(1));
        }
        self.halve(|_| true);
        self.key.pool = pool;
        for (count, powers) in self.counts.iter_mut().zip(self.powers.chunks_exact_mut(self.height)) {
            powers.iter_mut().for_each(|power| *power /= (*count).max(1) as f32);
            *count = (*count).min(1);
        }
    }

    /// Merges each pair of columns, leaving out those that aren't `kept`.
    fn halve(&mut self, kept: impl Fn(i64) -> bool) {
        let (old, first) = (self.columns(), self.first.div_euclid(2));
        let length = ((old.end + 1).div_euclid(2) - first) as usize;
        for place in 0..length.min(self.counts.len()) {
            let pair = [0, 1].map(|half| 2 * (first + place as i64) + half);
            let (count, powers) =
                self.pooled(pair.into_iter().filter(|index| old.contains(index) && kept(*index)));
            self.counts[place] = count;
            self.powers[place * self.height..][..self.height].copy_from_slice(&powers);
        }
        self.first = first;
        self.resize(length.min(self.counts.len()));
    }

    /// A layer for a picture along `time`, in which the columns of one pixel are already pooled.
    pub(super) fn into_layer(self, time: TimeAxis) -> Layer {
        let mut layer = Layer { key: self.key, tiles: Default::default() };
        let is_filled = |index: &i64| self.counts[(index - self.first) as usize] > 0;
        let (Some(first), Some(last)) = (self.columns().find(is_filled), self.columns().rfind(is_filled))
        else {
            return layer;
        };
        for run in self.runs(time) {
            let start = run.start.clamp(first, last);
            let levels = self.levels(start..run.end.clamp(start + 1, last + 1));
            for index in run {
                layer.insert(index, Column { levels: Arc::clone(&levels), is_draft: false, serial: 0 });
            }
        }
        layer
    }

    /// The columns of each pixel or, where a column is the wider, each column alone.
    fn runs(&self, time: TimeAxis) -> Vec<Range<i64>> {
        if (self.key.hop.0 * self.key.group as i64) as f64 > time.frames_per_pixel {
            return self.key.columns_for(time).map(|index| index..index + 1).collect();
        }
        let (pixels, columns) = (time.pixels(), self.columns());
        // The pixels at the ends also take the columns that are centred just beyond them.
        let edge = |pixel| match self.key.column_from_frame(time.edge(pixel)).ceil() as i64 {
            column if pixel == pixels.start => column.min(columns.start),
            column if pixel == pixels.end => column.max(columns.end),
            column => column,
        };
        time.pixels().map(|pixel| edge(pixel)..edge(pixel + 1)).collect()
    }

    fn levels(&self, columns: Range<i64>) -> Arc<[Level]> {
        let (count, powers) = self.pooled(columns);
        let share = if self.key.pool == Pool::Mean { 1.0 / count.max(1) as f64 } else { 1.0 };
        powers.iter().map(|&power| Level::from_db(Power(f64::from(power) * share).db().0 as f32)).collect()
    }

    /// The number of windows in `columns`, and their greatest or summed powers.
    fn pooled(&self, columns: impl Iterator<Item = i64>) -> (u64, Vec<f32>) {
        let (mut count, mut pooled) = (0, vec![0.0; self.height]);
        for place in columns.map(|index| (index - self.first) as usize) {
            count += self.counts[place];
            pool_into(&mut pooled, self.powers[place * self.height..].iter().copied(), self.key.pool);
        }
        (count, pooled)
    }

    fn columns(&self) -> Range<i64> {
        self.first..self.first + self.counts.len() as i64
    }

    fn resize(&mut self, columns: usize) {
        self.counts.resize(columns, 0);
        self.powers.resize(columns * self.height, 0.0);
    }
}

fn pool_into(pooled: &mut [f32], powers: impl Iterator<Item = f32>, pool: Pool) {
    let pairs = pooled.iter_mut().zip(powers);
    match pool {
        Pool::Max => pairs.for_each(|(pooled, power)| *pooled = pooled.max(power)),
        Pool::Mean => pairs.for_each(|(pooled, power)| *pooled += power),
    }
}

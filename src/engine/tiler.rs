//! Analyses the columns that are on screen, a short slice at a time.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Wanted;
use super::cache::Cache;
use super::long_column::LongColumn;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{RowMap, Windows};
use crate::plot::{Column, Layer, LayerKey, Level};
use crate::tape::{Signal, Tape};
use crate::units::Power;

/// How long a slice should take. The live readings wait for no longer than this.
const SLICE: Duration = Duration::from_millis(8);
/// Columns that would take more slices than this are drafted first.
const SLICES_WITHOUT_DRAFT: f64 = 4.0;

pub(super) struct Tiler {
    cache: Cache,
    wanted: Vec<Wanted>,
    progress: Vec<Progress>,
    /// How many samples the device transforms in a slice, as last measured.
    samples_per_slice: f64,
    next_serial: u64,
    values: Values,
    long_column: Option<LongColumn>,
}

/// What is kept for each wanted layer.
struct Progress {
    key: LayerKey,
    map: Option<RowMap>,
    /// Wanted columns that are known to be finished, so that a scrolling view looks only at its new ones.
    finished: Range<i64>,
}

/// Neighbouring columns to analyse in one job.
struct Slice {
    key: LayerKey,
    columns: Range<i64>,
    is_draft: bool,
}

impl Default for Tiler {
    fn default() -> Self {
        Self::with_cache(Cache::default())
    }
}

impl Tiler {
    pub(super) fn with_cache(cache: Cache) -> Self {
        let (wanted, progress, values) = Default::default();
        Self { cache, wanted, progress, samples_per_slice: 2e6, next_serial: 1, values, long_column: None }
    }

    pub(super) fn want(&mut self, wanted: Vec<Wanted>) {
        let mut earlier = std::mem::take(&mut self.progress);
        for Wanted { key, columns } in &wanted {
            let known = earlier.extract_if(.., |progress| progress.key == *key).next();
            let mut progress = known.unwrap_or(Progress { key: *key, map: None, finished: 0..0 });
            // Columns that leave the screen may leave the cache.
            progress.finished =
                progress.finished.start.max(columns.start)..progress.finished.end.min(columns.end);
            self.progress.push(progress);
        }
        self.wanted = wanted;
    }

    pub(super) fn samples_per_slice(&self) -> f64 {
        self.samples_per_slice
    }

    pub(super) fn layers(&self) -> Vec<Layer> {
        self.cache.layers().to_vec()
    }

    /// Analyses one slice. Returns whether there was one.
    pub(super) fn step(&mut self, tape: &Tape, compute: &mut Compute) -> bool {
        let slice = self.next_slice(tape);
        if let Some(slice) = &slice {
            self.analyse(slice, tape, compute);
            self.cache.trim(&self.wanted);
        }
        slice.is_some()
    }

    /// Empty columns come before drafts, and new audio before old.
    fn next_slice(&mut self, tape: &Tape) -> Option<Slice> {
        let mut refinement = None;
        for (wanted, progress) in
            self.wanted.iter().zip(&mut self.progress).filter(|(wanted, _)| wanted.key.tape == tape.id())
        {
            let (key, complete) = (wanted.key, wanted.key.complete_columns(tape));
            let all = wanted.columns.start.max(complete.start)..wanted.columns.end.min(complete.end);
            let columns = if progress.finished.contains(&all.start) {
                progress.finished.end..all.end
            } else {
                all.clone()
            };
            let layer = self.cache.layer(key);
            let affordable = self.samples_per_slice / (key.transform.length * key.group) as f64;
            let cut = |run: Range<i64>, is_draft: bool| {
                let count = if is_draft { affordable * key.group as f64 } else { affordable };
                Slice { key, columns: run.start.max(run.end - (count as i64).max(1))..run.end, is_draft }
            };
            if let Some(run) = last_run(columns.clone(), |index| layer.column(index).is_none()) {
                let is_slow = (run.end - run.start) as f64 > affordable * SLICES_WITHOUT_DRAFT;
                // What is left of a view that was drafted is drafted too.
                let is_drafting = layer.column(run.end).is_some_and(|column| column.is_draft);
                return Some(cut(run, key.group > 1 && (is_slow || is_drafting)));
            }
            match last_run(columns, |index| layer.column(index).is_some_and(|column| column.is_draft)) {
                Some(drafts) => refinement = refinement.or(Some(cut(drafts, false))),
                None => progress.finished = all,
            }
        }
        refinement
    }

    fn analyse(&mut self, slice: &Slice, tape: &Tape, compute: &mut Compute) {
        let key = slice.key;
        let Some(progress) = self.progress.iter_mut().find(|progress| progress.key == key) else { return };
        let (map, layer) =
            (progress.map.get_or_insert_with(|| key.row_map(tape.format().rate)), self.cache.layer(key));
        let mut insert = |index, levels| {
            layer.insert(index, Column { levels, is_draft: slice.is_draft, serial: self.next_serial });
            self.next_serial += 1;
        };
        let (budget, first) = (self.samples_per_slice, slice.columns.start);
        if !slice.is_draft
            && key.group > 1
            && (key.group * key.transform.length) as f64 > budget * SLICES_WITHOUT_DRAFT
        {
            if let Some(powers) =
                LongColumn::advance(&mut self.long_column, (key, first), budget, tape, compute)
            {
                insert(
                    first,
                    map.rows()
                        .iter()
                        .map(|row| Level::from_db(Power(row.power(&powers)).db().0 as f32))
                        .collect(),
                );
            }
            return;
        }

        let every = key.grid().windows(key.windows_of(slice.columns.clone()));
        let (windows, group) = if slice.is_draft {
            // The middle window of each column.
            let start = every.start + key.hop * (key.group / 2) as i64;
            (Windows { start, hop: key.hop * key.group as i64, count: every.count / key.group }, 1)
        } else {
            (every, key.group)
        };
        let job = Job::new(key.transform, Signal::from_tape(tape, key.channel), windows);
        let started = Instant::now();
        compute.run(&job.pooled(group, key.pool).reduced_to(map).in_decibels(), &mut self.values);
        let took = started.elapsed();
        for (index, column) in slice.columns.clone().zip(self.values.columns()) {
            insert(index, column.map(|db| Level::from_db(db as f32)).collect());
        }
        if !slice.is_draft {
            self.learn_speed((windows.count * key.transform.length) as f64, took);
        }
    }

    /// A small job is mostly overhead, so it can show that the device is faster than was thought, but not slower.
    fn learn_speed(&mut self, samples: f64, took: Duration) {
        let measured = samples * SLICE.as_secs_f64() / took.as_secs_f64().max(1e-6);
        if measured > self.samples_per_slice || took > SLICE && samples > self.samples_per_slice / 16.0 {
            self.samples_per_slice = measured;
        }
    }
}

/// The last run of neighbours in `range` that pass `test`.
fn last_run(range: Range<i64>, test: impl Fn(i64) -> bool) -> Option<Range<i64>> {
    let last = range.clone().rev().find(|&index| test(index))?;
    let first = (range.start..last).rev().take_while(|&index| test(index)).last().unwrap_or(last);
    Some(first..last + 1)
}

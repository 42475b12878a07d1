//! Analyses the columns that are on screen, a short slice at a time.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Wanted;
use super::cache::Cache;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{RowMap, Windows};
use crate::plot::{Column, Layer, LayerKey, Level};
use crate::tape::{Signal, Tape};

/// How long a slice should take. The live readings wait for no longer than this.
const SLICE: Duration = Duration::from_millis(8);
/// Columns that would take more slices than this are drafted first.
const SLICES_WITHOUT_DRAFT: f64 = 4.0;

pub(super) struct Tiler {
    cache: Cache,
    wanted: Vec<Wanted>,
    /// The row maps of the wanted layers.
    maps: Vec<(LayerKey, RowMap)>,
    /// How many samples the device transforms in a slice, as last measured.
    samples_per_slice: f64,
    next_serial: u64,
    values: Values,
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
        let (wanted, maps, values) = Default::default();
        Self { cache, wanted, maps, samples_per_slice: 2e6, next_serial: 1, values }
    }

    pub(super) fn want(&mut self, wanted: Vec<Wanted>) {
        self.maps.retain(|(key, _)| wanted.iter().any(|wanted| wanted.key == *key));
        self.wanted = wanted;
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
        for wanted in self.wanted.iter().filter(|wanted| wanted.key.tape == tape.id()) {
            let (key, complete) = (wanted.key, wanted.key.complete_columns(tape));
            let columns = wanted.columns.start.max(complete.start)..wanted.columns.end.min(complete.end);
            let layer = self.cache.layer(key);
            let affordable = self.samples_per_slice / (key.transform.length * key.group) as f64;
            let cut = |run: Range<i64>, is_draft: bool| {
                let count = if is_draft { affordable * key.group as f64 } else { affordable };
                Slice { key, columns: run.start.max(run.end - (count as i64).max(2))..run.end, is_draft }
            };
            if let Some(run) = last_run(columns.clone(), |index| layer.column(index).is_none()) {
                let is_slow = (run.end - run.start) as f64 > (affordable * SLICES_WITHOUT_DRAFT).max(2.0);
                // What is left of a view that was drafted is drafted too.
                let is_drafting = layer.column(run.end).is_some_and(|column| column.is_draft);
                return Some(cut(run, key.group > 1 && (is_slow || is_drafting)));
            }
            let drafts =
                || last_run(columns, |index| layer.column(index).is_some_and(|column| column.is_draft));
            refinement = refinement.or_else(|| Some(cut(drafts()?, false)));
        }
        refinement
    }

    fn analyse(&mut self, slice: &Slice, tape: &Tape, compute: &mut Compute) {
        let key = slice.key;
        let known = self.maps.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
            self.maps.push((key, key.row_map(tape.format().rate)));
            self.maps.len() - 1
        });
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
        compute.run(
            &job.pooled(group, key.pool).reduced_to(&self.maps[known].1).in_decibels(),
            &mut self.values,
        );
        if !slice.is_draft {
            self.learn_speed((windows.count * key.transform.length) as f64, started.elapsed());
        }

        let layer = self.cache.layer(key);
        for (index, column) in slice.columns.clone().zip(self.values.columns()) {
            let levels = column.map(|db| Level::from_db(db as f32)).collect();
            layer.insert(index, Column { levels, is_draft: slice.is_draft, serial: self.next_serial });
            self.next_serial += 1;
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

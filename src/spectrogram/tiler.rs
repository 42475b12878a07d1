//! Analyses the columns that are on screen, a short slice at a time.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::layer::Reduction;
use super::long_column::LongColumn;
use super::{Column, Layer, LayerKey, Level, TileRequest};
use crate::backend::{Compute, Job, Route, Values};
use crate::dsp::Windows;
use crate::measure::loudest::Greatest;
use crate::tape::Tape;
use crate::units::Power;

/// The time that speeds are given for.
const SLICE: Duration = Duration::from_millis(8);
/// Columns that would take more slices than this are drafted first.
const SLICES_WITHOUT_DRAFT: f64 = 4.0;
/// The samples that a slice is taken to transform, until it has shown its speed. A draft may have to decode each window.
const FIRST_SPEED: f64 = 2e6;
const FIRST_DRAFT_SPEED: f64 = 2e5;

pub(crate) struct Tiler {
    cache: Cache,
    wanted: Vec<TileRequest>,
    states: Vec<LayerState>,
    speeds: Speeds,
    draft_speeds: Speeds,
    next_serial: u64,
    values: Values,
    long_column: Option<LongColumn>,
    makes_drafts: bool,
}

/// How many samples each [`Route`] transforms in a slice, as last measured.
#[derive(Clone, Copy)]
struct Speeds([f64; 3]);

impl Speeds {
    fn of(self, route: Route) -> f64 {
        let at_least = if route == Route::Kept { Route::Streamed } else { route };
        self.0[route as usize].max(self.0[at_least as usize])
    }

    /// A small job is mostly overhead, so it can show that a route is faster than was thought, but not slower.
    fn learn(&mut self, route: Route, samples: f64, took: Duration) {
        let measured = samples * SLICE.as_secs_f64() / took.as_secs_f64().max(1e-6);
        let known = &mut self.0[route as usize];
        if measured > *known || took > SLICE && samples > *known / 16.0 {
            *known = measured;
        }
    }
}

/// What is kept for each wanted layer.
struct LayerState {
    key: LayerKey,
    reduction: Option<Reduction>,
    /// Requested columns that are known to be finished, so that a scrolling view looks only at its new ones.
    finished: Range<i64>,
}

/// Neighbouring columns to analyse in one job.
struct Slice {
    key: LayerKey,
    columns: Range<i64>,
    is_draft: bool,
    /// How many samples there is time to transform.
    budget: f64,
}

impl Default for Tiler {
    fn default() -> Self {
        Self::with_cache(Cache::default())
    }
}

impl Tiler {
    pub(super) fn with_cache(cache: Cache) -> Self {
        let (wanted, states, values) = Default::default();
        let speeds = Speeds([FIRST_SPEED; 3]);
        Self {
            cache,
            wanted,
            states,
            speeds,
            draft_speeds: Speeds([FIRST_DRAFT_SPEED; 3]),
            next_serial: 1,
            values,
            long_column: None,
            makes_drafts: true,
        }
    }

    /// A tiler for a picture that nobody sees before it is finished.
    #[cfg(feature = "benchmarks")]
    pub(crate) fn without_drafts() -> Self {
        Self { makes_drafts: false, ..Self::default() }
    }

    pub(crate) fn want(&mut self, wanted: Vec<TileRequest>) {
        let mut earlier = std::mem::take(&mut self.states);
        for TileRequest { key, columns } in &wanted {
            let known = earlier.extract_if(.., |state| state.key == *key).next();
            let mut state = known.unwrap_or(LayerState { key: *key, reduction: None, finished: 0..0 });
            // Columns that leave the screen may leave the cache.
            state.finished = state.finished.start.max(columns.start)..state.finished.end.min(columns.end);
            self.states.push(state);
        }
        self.wanted = wanted;
    }

    /// Analyses every wanted column, with nobody watching. Long slices leave the cores idle less often.
    #[cfg(feature = "benchmarks")]
    pub(crate) fn finish(&mut self, tape: &Tape, compute: &Compute) {
        while self.step(tape, compute, 16 * SLICE) {}
    }

    pub(crate) fn layers(&self) -> Vec<Layer> {
        self.cache.layers().to_vec()
    }

    /// Shows the columns of `layer` as drafts, unless there is one of its key already.
    pub(crate) fn adopt(&mut self, layer: &Layer, columns: Range<i64>) {
        let own = self.cache.layer(layer.key);
        if own.tiles.is_empty() {
            for (index, column) in columns.filter_map(|index| Some((index, layer.column(index)?))) {
                own.insert(index, Column { is_draft: true, serial: self.next_serial, ..column.clone() });
                self.next_serial += 1;
            }
        }
    }

    /// The wanted layers of `tape` that are finished from end to end.
    pub(crate) fn whole_layers(&self, tape: &Tape) -> impl Iterator<Item = &Layer> {
        let is_whole = |state: &&LayerState| {
            state.key.tape == tape.id() && state.finished == state.key.complete_columns(tape)
        };
        let keys = self.states.iter().filter(is_whole).map(|state| state.key);
        Vec::from_iter(keys)
            .into_iter()
            .filter_map(|key| self.cache.layers().iter().find(|layer| layer.key == key))
    }

    /// Analyses one slice of `tape` that takes about `time`. Returns whether there was one.
    pub(crate) fn step(&mut self, tape: &Tape, compute: &Compute, time: Duration) -> bool {
        let slice = self.next_slice(tape, compute, time.div_duration_f64(SLICE));
        if let Some(slice) = &slice {
            self.analyse(slice, tape, compute);
            self.cache.trim(&self.wanted);
        }
        slice.is_some()
    }

    /// Empty columns come before drafts, and new audio before old.
    fn next_slice(&mut self, tape: &Tape, compute: &Compute, share: f64) -> Option<Slice> {
        let mut refinement = None;
        for (wanted, state) in
            self.wanted.iter().zip(&mut self.states).filter(|(wanted, _)| wanted.key.tape == tape.id())
        {
            let (key, complete) = (wanted.key, wanted.key.complete_columns(tape));
            let all = wanted.columns.start.max(complete.start)..wanted.columns.end.min(complete.end);
            let columns =
                if state.finished.contains(&all.start) { state.finished.end..all.end } else { all.clone() };
            let layer = self.cache.layer(key);
            let reduction = &*state.reduction.get_or_insert_with(|| key.reduction(tape.format().rate));
            let budget = |run: &Range<i64>, is_draft: bool| {
                let speeds = if is_draft { self.draft_speeds } else { self.speeds };
                share * speeds.of(compute.route(&key.job(reduction, run.clone(), tape)))
            };
            let cut = |run: Range<i64>, is_draft: bool| {
                let (budget, windows) = (budget(&run, is_draft), if is_draft { 1 } else { key.group });
                // Fewer columns than this would spend most of their time on their neighbours' windows.
                let fewest = 4 * key.reach() / windows;
                let count = ((budget / (key.work_per_window() * windows as f64)) as usize).max(fewest) as i64;
                Slice { key, columns: run.start.max(run.end - count.max(1))..run.end, is_draft, budget }
            };
            if let Some(run) = last_run(columns.clone(), |index| layer.column(index).is_none()) {
                let samples = (run.end - run.start) as f64 * key.work_per_window() * key.group as f64;
                let is_slow = samples > budget(&run, false) / share * SLICES_WITHOUT_DRAFT;
                // What is left of a view that was drafted is drafted too.
                let is_drafting = layer.column(run.end).is_some_and(|column| column.is_draft);
                return Some(cut(run, self.makes_drafts && key.group > 1 && (is_slow || is_drafting)));
            }
            match last_run(columns, |index| layer.column(index).is_some_and(|column| column.is_draft)) {
                Some(drafts) => refinement = refinement.or(Some(cut(drafts, false))),
                None => state.finished = all,
            }
        }
        refinement
    }

    fn analyse(&mut self, slice: &Slice, tape: &Tape, compute: &Compute) {
        let key = slice.key;
        let state = self.states.iter().find(|state| state.key == key);
        let Some(reduction) = state.and_then(|state| state.reduction.as_ref()) else { return };
        let layer = self.cache.layer(key);
        let mut insert = |index, levels| {
            layer.insert(index, Column { levels, is_draft: slice.is_draft, serial: self.next_serial });
            self.next_serial += 1;
        };
        let (budget, first) = (slice.budget, slice.columns.start);
        let job = key.job(reduction, slice.columns.clone(), tape);
        let column_work = key.group as f64 * key.work_per_window();
        if !slice.is_draft && key.group > (4 * key.reach()).max(1) && column_work > 1.5 * budget {
            let powers =
                LongColumn::advance(&mut self.long_column, (key, first), job.cells, budget, tape, compute);
            let powers = powers.into_iter().flatten().reduce(Vec::greater);
            if let Some(powers) = powers {
                insert(first, levels_of_powers(&powers, reduction));
            }
            return;
        }

        let (every, route) = (job.windows, compute.route(&job));
        let (windows, group) = if slice.is_draft {
            // The middle window of each column.
            let start = every.start + key.hop * (key.group / 2) as i64;
            (Windows { start, hop: key.hop * key.group as i64, count: every.count / key.group }, 1)
        } else {
            (every, key.group)
        };
        let job = Job { windows, ..job }.pooled(group, key.pool).in_decibels();
        let started = Instant::now();
        compute.run(&job, &mut self.values);
        let took = started.elapsed();
        slice
            .columns
            .clone()
            .zip(Level::of_columns(&self.values))
            .for_each(|(index, levels)| insert(index, levels));
        // The job with which a device takes over tells nothing of the CPU's speed.
        let was_taken_over = route == Route::Cpu && compute.route(&job) != Route::Cpu;
        if !was_taken_over {
            let speeds = if slice.is_draft { &mut self.draft_speeds } else { &mut self.speeds };
            speeds.learn(route, (windows.count + 2 * job.reach()) as f64 * key.work_per_window(), took);
        }
    }
}

/// The levels of a column that was pooled on the host.
fn levels_of_powers(powers: &[f64], reduction: &Reduction) -> Arc<[Level]> {
    let level = |power| Level::from_db(Power(power).db().0 as f32);
    match reduction {
        Reduction::Bins(map) => map.rows().iter().map(|row| level(row.power(powers))).collect(),
        Reduction::Reassigned(_) => powers.iter().copied().map(level).collect(),
    }
}

/// The last run of neighbours in `range` that pass `test`.
fn last_run(range: Range<i64>, test: impl Fn(i64) -> bool) -> Option<Range<i64>> {
    let last = range.clone().rev().find(|&index| test(index))?;
    let first = (range.start..last).rev().take_while(|&index| test(index)).last().unwrap_or(last);
    Some(first..last + 1)
}

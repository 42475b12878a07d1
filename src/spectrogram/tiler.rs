//! Analyses the columns that are on screen, a short slice at a time.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::layer::{Reduction, Tile};
use super::long_column::LongColumn;
use super::{Column, Layer, LayerKey, Level, TileRequest};
use crate::backend::{Compute, Job, Route, Values};
use crate::dsp::Windows;
use crate::measure::loudest::Greatest;
use crate::tape::{Tape, TapeId};
use crate::units::{Frame, Frames, Power, Span};

/// The time that speeds are given for.
const SLICE: Duration = Duration::from_millis(8);
/// Columns that would take more slices than this are drafted first.
const SLICES_WITHOUT_DRAFT: f64 = 4.0;
/// The samples that a slice is taken to transform, until it has shown its speed. A draft may have to decode each window.
const FIRST_SPEED: f64 = 2e6;
const FIRST_DRAFT_SPEED: f64 = 2e5;
/// The most columns that a slice grows to where they lie in gaps.
const MOST_COLUMNS: i64 = 256;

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

    /// Drops the columns that read `tape` from `frame` on, which it didn't have when they were made.
    pub(crate) fn forget_from(&mut self, tape: TapeId, frame: Frame) {
        for key in
            Vec::from_iter(self.cache.layers().iter().map(|layer| layer.key).filter(|key| key.tape == tape))
        {
            let first = key.column_from_frame((frame - key.grid().size).0 as f64).floor() as i64 - 1;
            self.cache.layer(key).tiles.retain(|&number, _| (number + 1) * Tile::WIDTH <= first);
        }
        self.states.iter_mut().filter(|state| state.key.tape == tape).for_each(|state| state.finished = 0..0);
        self.long_column = None;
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
                let mut count =
                    ((budget / (key.work_per_window() * windows as f64)) as usize).max(fewest).max(1) as i64;
                let most = (run.end - run.start).min(MOST_COLUMNS);
                while !is_draft
                    && count < most
                    && heard_work(&key, run.end - 2 * count..run.end, tape) < budget
                {
                    count *= 2;
                }
                Slice { key, columns: run.start.max(run.end - count)..run.end, is_draft, budget }
            };
            if let Some(run) = last_run(columns.clone(), |index| layer.column(index).is_none()) {
                let samples = heard_work(&key, run.clone(), tape);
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
        let column_work = heard_work(&key, first..first + 1, tape);
        if !slice.is_draft
            && slice.columns.end == first + 1
            && key.group > (4 * key.reach()).max(1)
            && column_work > 1.5 * budget
        {
            let (route, started) = (compute.route(&job), Instant::now());
            let powers =
                LongColumn::advance(&mut self.long_column, (key, first), job.cells, budget, tape, compute);
            // The last part of a column is shorter than the budget.
            if powers.is_none() {
                self.speeds.learn(route, budget, started.elapsed());
            }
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
        let mut levels = Level::of_columns(&self.values);
        for (index, levels) in slice.columns.clone().zip(&mut levels).filter(|_| slice.is_draft) {
            // A draft whose window lies in a gap takes one from the column's longest stretch of audio.
            let drawn = windows.part((index - first) as usize..(index - first) as usize + 1);
            let column = key.windows(index..index + 1).span(key.transform.size).intersect(tape.span());
            let longest = tape.has_gap_in(drawn.span(key.transform.size)).then(|| tape.stretches(column));
            if let Some(heard) =
                longest.into_iter().flatten().filter(|span| !span.is_empty()).max_by_key(|span| span.length())
            {
                let start = heard.start + Frames((heard.length().0 - key.transform.size as i64) / 2);
                compute.run(&Job { windows: Windows { start, ..drawn }, ..job }, &mut self.values);
                *levels = Level::of_columns(&self.values).remove(0);
            }
        }
        let took = started.elapsed();
        slice.columns.clone().zip(levels).for_each(|(index, levels)| insert(index, levels));
        // The job with which a device takes over tells nothing of the CPU's speed.
        let was_taken_over = route == Route::Cpu && compute.route(&job) != Route::Cpu;
        if !was_taken_over {
            let speeds = if slice.is_draft { &mut self.draft_speeds } else { &mut self.speeds };
            let work = if slice.is_draft {
                windows.count as f64 * key.work_per_window()
            } else {
                heard_work(&key, slice.columns.clone(), tape)
            };
            speeds.learn(route, work + 2.0 * job.reach() as f64 * key.work_per_window(), took);
        }
    }
}

/// The samples that the windows of `columns` transform, outside gaps.
fn heard_work(key: &LayerKey, columns: Range<i64>, tape: &Tape) -> f64 {
    let windows = key.windows_of(columns);
    let centres = Span::new(key.grid().centre(windows.start), key.grid().centre(windows.end));
    tape.heard_in(centres).0 as f64 / key.hop.0 as f64 * key.work_per_window()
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

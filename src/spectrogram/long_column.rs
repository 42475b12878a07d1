//! Pools one column's windows over several steps, when there are too many for one.

use std::ops::Range;

use super::LayerKey;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Cells, Pool};
use crate::tape::{Signal, Tape};
use crate::units::Span;

pub(crate) struct LongColumn {
    key: LayerKey,
    column: i64,
    /// The windows that are still to come.
    windows: Range<i64>,
    /// Those of each signal that the channel stands for.
    powers: Vec<Vec<f64>>,
    values: Values,
}

impl LongColumn {
    /// Pools about `samples` more of a column, starting afresh if `work` holds another. Returns the
    /// powers of its bins, or of its `cells`, for each signal, once it is complete.
    pub(crate) fn advance(
        work: &mut Option<Self>,
        (key, column): (LayerKey, i64),
        cells: Option<Cells>,
        samples: f64,
        tape: &Tape,
        compute: &Compute,
    ) -> Option<Vec<Vec<f64>>> {
        work.take_if(|work| (work.key, work.column) != (key, column));
        let signals = Signal::from_tape(tape, key.channel).parts();
        let this = work.get_or_insert_with(|| {
            let (windows, powers) = (
                key.windows_of(column..column + 1),
                vec![0.0; cells.map_or(key.transform.bin_count(), |cells| cells.height)],
            );
            Self { key, column, windows, powers: vec![powers; signals.len()], values: Values::default() }
        });
        // The windows of a gap add nothing.
        let next = key.grid().span(this.windows.start).start;
        let heard = key.grid().overlapping(Span::onwards(tape.next_heard(next))).start;
        this.windows.start = heard.clamp(this.windows.start, this.windows.end - 1);
        let count = ((samples / key.work_per_window()) as i64)
            .max(4 * key.reach() as i64)
            .clamp(1, this.windows.end - this.windows.start);
        let windows = LayerKey { group: 1, ..key }.windows(this.windows.start..this.windows.start + count);
        this.windows.start += count;
        for (signal, powers) in signals.into_iter().zip(&mut this.powers) {
            let job = Job { cells, ..Job::new(key.transform, signal, windows) };
            compute.run(&job.pooled(windows.count, key.pool), &mut this.values);
            for (pooled, power) in powers.iter_mut().zip(this.values.column(0)) {
                *pooled = match key.pool {
                    Pool::Max => pooled.max(power),
                    Pool::Mean => *pooled + power * count as f64 / key.group as f64,
                };
            }
        }
        work.take_if(|work| work.windows.is_empty()).map(|work| work.powers)
    }
}

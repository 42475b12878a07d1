//! Pools one column's windows over several steps, when there are too many for one.

use std::ops::Range;

use crate::backend::{Compute, Job, Values};
use crate::dsp::Pool;
use crate::plot::LayerKey;
use crate::tape::{Signal, Tape};

pub(super) struct LongColumn {
    key: LayerKey,
    column: i64,
    /// The windows that are still to come.
    windows: Range<i64>,
    powers: Vec<f64>,
    values: Values,
}

impl LongColumn {
    /// Pools about `samples` more of a column, starting afresh if `work` holds another. Returns its bin
    /// powers once it is complete.
    pub(super) fn advance(
        work: &mut Option<Self>,
        (key, column): (LayerKey, i64),
        samples: f64,
        tape: &Tape,
        compute: &mut Compute,
    ) -> Option<Vec<f64>> {
        work.take_if(|work| (work.key, work.column) != (key, column));
        let this = work.get_or_insert_with(|| {
            let (windows, powers) =
                (key.windows_of(column..column + 1), vec![0.0; key.transform.bin_count()]);
            Self { key, column, windows, powers, values: Values::default() }
        });
        let count =
            ((samples / key.transform.length as f64) as i64).clamp(1, this.windows.end - this.windows.start);
        let windows = key.grid().windows(this.windows.start..this.windows.start + count);
        this.windows.start += count;
        let job = Job::new(key.transform, Signal::from_tape(tape, key.channel), windows);
        compute.run(&job.pooled(windows.count, key.pool), &mut this.values);
        for (pooled, power) in this.powers.iter_mut().zip(this.values.column(0)) {
            *pooled = match key.pool {
                Pool::Max => pooled.max(power),
                Pool::Mean => *pooled + power * count as f64 / key.group as f64,
            };
        }
        work.take_if(|work| work.windows.is_empty()).map(|work| work.powers)
    }
}

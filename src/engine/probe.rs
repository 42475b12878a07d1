//! Measures the column under the cursor, from the samples and not from the picture.

use std::sync::Arc;

use crate::analysis::meters::{self, BandReadings};
use crate::analysis::spectrum::Spectrum;
use crate::backend::{Compute, Job, Values};
use crate::plot::LayerKey;
use crate::settings::Crossovers;
use crate::tape::{Signal, Tape};

/// A column to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub(crate) key: LayerKey,
    pub(crate) column: i64,
    pub(crate) crossovers: Crossovers,
}

/// What a probe found.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) probe: Probe,
    /// The column's windows, pooled as the picture pools them.
    pub(crate) spectrum: Spectrum,
    pub(crate) bands: BandReadings,
}

impl Probe {
    /// `None` while the column's audio has yet to arrive.
    pub(super) fn read(self, tape: &Tape, compute: &mut Compute) -> Option<Reading> {
        let key = self.key;
        if key.tape != tape.id() || !key.complete_columns(tape).contains(&self.column) {
            return None;
        }
        let windows = key.grid().windows(key.windows_of(self.column..self.column + 1));
        let job = Job::new(key.transform, Signal::from_tape(tape, key.channel), windows);
        let (rate, mut values) = (tape.format().rate, Values::default());
        compute.run(&job.pooled(key.group, key.pool), &mut values);
        let powers = Arc::new(values.column(0).collect());
        let spectrum = Spectrum { bins: key.transform.bins(rate), powers, held: None };
        Some(Reading {
            probe: self,
            spectrum,
            bands: meters::of_windows(job, self.crossovers, rate, compute),
        })
    }
}

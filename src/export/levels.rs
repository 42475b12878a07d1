//! The levels of bins or bands as the rows of a table.

use super::Quantity;
use super::table::Columns;
use crate::analysis::bands;
use crate::backend::{Compute, Job, Values};
use crate::dsp::{RowMap, Windows};
use crate::settings::{AnalysisSettings, Transform};
use crate::tape::Signal;
use crate::units::{Db, SampleRate};

pub(super) struct LevelRows {
    transform: Transform,
    rate: SampleRate,
    /// The map from bins to bands, when the rows hold bands.
    bands: Option<RowMap>,
    /// For each column, whether it lies below Nyquist and so has a value.
    present: Vec<bool>,
    /// What is added to every level but silence, in dB.
    offset: f64,
    values: Values,
}

impl LevelRows {
    pub(super) fn new(quantity: Quantity, settings: &AnalysisSettings, rate: SampleRate) -> Self {
        let transform = settings.transform(rate);
        let bands = (quantity == Quantity::Bands).then(|| settings.crossovers.rows(transform, rate));
        let present = match bands {
            Some(_) => settings.crossovers.edges(rate).windows(2).map(|band| band[0] < band[1]).collect(),
            None => vec![true; transform.bin_count()],
        };
        let offset = match quantity {
            Quantity::Density => -10.0 * (transform.noise_bins() * transform.bins(rate).spacing().0).log10(),
            _ => 0.0,
        };
        Self { transform, rate, bands, present, offset, values: Values::default() }
    }

    /// The number of values in a row.
    pub(super) fn width(&self) -> usize {
        self.present.len()
    }

    /// Bands are headed by their names, and bins by their frequencies in hertz.
    pub(super) fn columns(&self) -> Columns {
        let hz_from_bin = |bin: usize| bin as f64 * self.rate.hz() / self.transform.length as f64;
        let headings = match self.bands {
            Some(_) => bands::NAMES.iter().map(|name| format!("{name}_dbfs")).collect(),
            None => (0..self.transform.bin_count()).map(|bin| hz_from_bin(bin).to_string()).collect(),
        };
        Columns { headings, precision: self.transform.precision, timed: self.bands.is_some() }
    }

    /// The cells of a row for each of `windows`.
    pub(super) fn measure(
        &mut self,
        compute: &mut Compute,
        signal: Signal<'_>,
        windows: Windows,
    ) -> impl Iterator<Item = impl Iterator<Item = Option<f64>>> {
        let job = Job { rows: self.bands.as_ref(), ..Job::new(self.transform, signal, windows) };
        compute.run(&job.in_decibels(), &mut self.values);
        let this = &*self;
        let cell = |(level, &present): (f64, &bool)| present.then(|| this.shifted(level));
        this.values.columns().map(move |levels| levels.zip(&this.present).map(cell))
    }

    fn shifted(&self, level: f64) -> f64 {
        if Db(level).is_silence() { level } else { (level + self.offset).max(Db::SILENCE.0) }
    }
}

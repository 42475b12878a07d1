//! A span's levels, window by window, as the rows of a table.

use std::io;

use super::table::{Columns, Table};
use crate::analysis::bands;
use crate::analysis::sweep::{Ends, Extent, Sweep};
use crate::backend::{Compute, Job, Values};
use crate::dsp::RowMap;
use crate::settings::{AnalysisSettings, Channel, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Db, Frame, SampleRate};

/// What each row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// The level of every bin, in dBFS.
    Bins,
    /// The level of every bin, in dBFS per hertz.
    Density,
    /// The levels of the three bands, in dBFS.
    Bands,
}

/// Writes a row for each window that is centred in a span.
pub(crate) struct Series {
    transform: Transform,
    rate: SampleRate,
    channel: Channel,
    /// The map from bins to bands, when the rows hold bands.
    bands: Option<RowMap>,
    /// For each column, whether it lies below Nyquist and so has a value.
    present: Vec<bool>,
    /// What is added to every level but silence, in dB.
    offset: f64,
    sweep: Sweep,
    values: Values,
}

impl Series {
    /// The series of the span that begins at `start`.
    pub(crate) fn new(
        quantity: Quantity,
        settings: &AnalysisSettings,
        rate: SampleRate,
        start: Frame,
    ) -> Self {
        let transform = settings.transform(rate);
        let bands = (quantity == Quantity::Bands).then(|| settings.crossovers.rows(transform, rate));
        let present = match bands {
            Some(_) => settings.crossovers.edges(rate).windows(2).map(|band| band[0] < band[1]).collect(),
            None => vec![true; transform.bin_count()],
        };
        let offset = match quantity {
            Quantity::Density => -10.0 * (transform.noise_bins() * transform.bins(rate).spacing().0).log10(),
            Quantity::Bins | Quantity::Bands => 0.0,
        };
        let sweep = Sweep::new(settings.grid(rate), Ends::Centred, start, present.len());
        let (channel, values) = (settings.channel, Values::default());
        Self { transform, rate, channel, bands, present, offset, sweep, values }
    }

    /// Bands are headed by their names, and bins by their frequencies in hertz.
    pub(crate) fn columns(&self) -> Columns {
        let hz_from_bin = |bin: usize| bin as f64 * self.rate.hz() / self.transform.length as f64;
        let headings = match self.bands {
            Some(_) => bands::NAMES.iter().map(|name| format!("{name}_dbfs")).collect(),
            None => (0..self.transform.bin_count()).map(|bin| hz_from_bin(bin).to_string()).collect(),
        };
        Columns { headings, precision: self.transform.precision, timed: self.bands.is_some() }
    }

    /// Writes the windows that end by `end`.
    pub(crate) fn add(
        &mut self,
        compute: &mut Compute,
        tape: &Tape,
        end: Frame,
        table: &mut Table,
    ) -> io::Result<()> {
        self.write(compute, tape, Extent::SoFar(end), table)?;
        table.flush()
    }

    /// The first frame that the tape must still keep.
    pub(crate) fn needed_from(&self) -> Frame {
        self.sweep.needed_from()
    }

    /// Writes the remaining windows of the span that ends at `end`, and completes the table.
    pub(crate) fn finish(
        mut self,
        compute: &mut Compute,
        tape: &Tape,
        end: Frame,
        mut table: Table,
    ) -> io::Result<()> {
        self.write(compute, tape, Extent::Final(end), &mut table)?;
        table.finish()
    }

    fn write(
        &mut self,
        compute: &mut Compute,
        tape: &Tape,
        extent: Extent,
        table: &mut Table,
    ) -> io::Result<()> {
        let audio = self.sweep.audio(extent);
        let signal = Signal::from_tape(tape, self.channel).within(audio);
        while let Some(windows) = self.sweep.next_run(extent) {
            let job = Job { rows: self.bands.as_ref(), ..Job::new(self.transform, signal, windows) };
            compute.run(&job.in_decibels(), &mut self.values);
            for (index, levels) in self.values.columns().enumerate() {
                let window = windows.part(index..index + 1).span(self.transform.size);
                let centre = window.start.0 + window.length().0 / 2;
                let is_whole = tape.gaps_in(window.intersect(audio)).is_empty();
                let cells = levels.zip(&self.present);
                let cells = cells.map(|(level, &present)| (is_whole && present).then(|| self.shifted(level)));
                table.push(centre as f64 / self.rate.hz(), cells)?;
            }
        }
        Ok(())
    }

    fn shifted(&self, level: f64) -> f64 {
        if Db(level).is_silence() { level } else { (level + self.offset).max(Db::SILENCE.0) }
    }
}

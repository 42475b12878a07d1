//! A span's levels or pitch, window by window, as the rows of a table.

use std::io;

use super::FileFormat;
use super::levels::LevelRows;
use super::pitch;
use super::table::{Columns, Table};
use crate::analysis::pitch::Tracker;
use crate::analysis::sweep::{Ends, Extent, Sweep};
use crate::backend::Compute;
use crate::settings::Precision;
use crate::settings::calibration::Calibration;
use crate::settings::{AnalysisSettings, Channel};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate};

/// The values to allow for each point of a pitch track, for the candidates that it is chosen from.
const VALUES_PER_PITCH: usize = 256;

/// What each row holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    /// The level of every bin, in dBFS.
    Bins,
    /// The level of every bin, in dBFS per hertz.
    Density,
    /// The levels of the three bands, in dBFS.
    Bands,
    /// The pitch, with notes named from this A4.
    Pitch(Hz),
}

/// Writes a row for each window that is centred in a span.
pub(crate) struct Series {
    rate: SampleRate,
    channel: Channel,
    /// The frames that one row is measured from.
    size: Frames,
    hop: Frames,
    sweep: Sweep,
    rows: Rows,
}

enum Rows {
    Levels(Box<LevelRows>),
    Pitch(Box<Tracker>, Hz),
}

impl Series {
    /// The series of the span that begins at `start`.
    pub(crate) fn new(
        quantity: Quantity,
        settings: &AnalysisSettings,
        rate: SampleRate,
        start: Frame,
    ) -> Self {
        let (grid, height, rows) = if let Quantity::Pitch(a4) = quantity {
            let tracker = Tracker::new(rate);
            (tracker.grid(), VALUES_PER_PITCH, Rows::Pitch(Box::new(tracker), a4))
        } else {
            let levels = LevelRows::new(quantity, settings, rate);
            (settings.grid(rate), levels.width(), Rows::Levels(Box::new(levels)))
        };
        let sweep = Sweep::new(grid, Ends::Centred, start, height);
        Self { rate, channel: settings.channel, size: grid.size, hop: grid.hop, sweep, rows }
    }

    /// This series with its levels calibrated.
    pub(crate) fn calibrated(mut self, calibration: &Calibration) -> Self {
        if let Rows::Levels(levels) = &mut self.rows {
            levels.calibrate(calibration);
        }
        self
    }

    pub(crate) fn columns(&self) -> Columns {
        match &self.rows {
            Rows::Levels(levels) => levels.columns(),
            Rows::Pitch(..) => pitch::columns(),
        }
    }

    /// About how large the table is for audio of this length.
    pub(crate) fn likely_bytes(&self, length: Frames, format: FileFormat) -> u64 {
        let Columns { headings, precision, .. } = self.columns();
        let cell = match (format, precision) {
            (FileFormat::Npy, Precision::F32) => 4,
            (FileFormat::Npy, Precision::F64) => 8,
            (FileFormat::Csv, Precision::F32) => 10,
            (FileFormat::Csv, Precision::F64) => 19,
        };
        ((length.0 / self.hop.0) as u64).saturating_mul(headings.len() as u64 * cell)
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
            let span = |index| windows.part(index..index + 1).span(self.size.count());
            let seconds = |index| (span(index).start.0 + self.size.0 / 2) as f64 / self.rate.hz();
            match &mut self.rows {
                Rows::Levels(levels) => {
                    levels.measure(compute, signal, windows, |index, cells| {
                        let is_whole = tape.gaps_in(span(index).intersect(audio)).is_empty();
                        table.push(seconds(index), cells.map(|cell| cell.filter(|_| is_whole)))
                    })?;
                }
                Rows::Pitch(tracker, a4) => {
                    for (index, found) in
                        tracker.track(compute, tape, signal, windows).into_iter().enumerate()
                    {
                        pitch::push(table, seconds(index), found, *a4)?;
                    }
                }
            }
        }
        Ok(())
    }
}

//! An export with a row for each window that is centred in a span, written as the audio arrives.

use std::io;

use super::cursor::{Ends, Extent, WindowCursor};
use super::offer::Exporter;
use super::{Destination, MeasureError, Measurement, Start};
use crate::backend::Compute;
use crate::clock::TimeOrigin;
use crate::dsp::{Grid, Windows};
use crate::settings::Channel;
use crate::table::{Columns, FileFormat, Table};
use crate::tape::{Gap, GapCause, Signal, Tape};
use crate::units::{Frame, Frames, Span};

/// What the rows of a series hold.
pub(super) trait SeriesRows {
    fn columns(&self) -> Columns;

    /// The values that are computed for a row, which bound a job's memory.
    fn height(&self) -> usize;

    fn write(&mut self, compute: &Compute, run: &WindowRun<'_>, table: &mut Table) -> io::Result<()>;
}

/// Some neighbouring windows, which each get a row.
pub(super) struct WindowRun<'a> {
    pub(super) tape: &'a Tape,
    /// Windows read zeros outside this.
    pub(super) audio: Span,
    pub(super) windows: Windows,
    size: Frames,
}

impl WindowRun<'_> {
    pub(super) fn signal(&self, channel: Channel) -> Signal<'_> {
        Signal::from_tape(self.tape, channel).within(self.audio)
    }

    pub(super) fn centre(&self, index: usize) -> Frame {
        self.span(index).start + Frames(self.size.0 / 2)
    }

    pub(super) fn seconds(&self, index: usize) -> f64 {
        self.centre(index).0 as f64 / self.tape.format().rate.hz()
    }

    /// Writes a window's levels. One that touches a gap has none, and one in unrecorded time has no row either.
    pub(super) fn push(
        &self,
        index: usize,
        levels: impl Iterator<Item = Option<f64>>,
        table: &mut Table,
    ) -> io::Result<()> {
        let span = self.span(index).intersect(self.audio);
        let gaps = self.tape.gaps_in(span);
        if table.is_timed() && gaps == [Gap::of(span, GapCause::Unrecorded)] {
            return Ok(());
        }
        let is_whole = gaps.is_empty();
        table.push(self.seconds(index), levels.map(|level| level.filter(|_| is_whole)))
    }

    fn span(&self, index: usize) -> Span {
        self.windows.part(index..index + 1).span(self.size.count())
    }
}

pub(super) fn start(
    rows: impl SeriesRows + 'static,
    grid: Grid,
    start: Start,
    destination: Destination,
) -> Result<Exporter, MeasureError> {
    let (format, columns) = (FileFormat::required_of(destination.name())?, rows.columns());
    let bytes_per_frame = format.likely_row_bytes(&columns) as f64 / grid.hop.0 as f64;
    let table = match destination {
        Destination::StandardOutput => Ok(Table::csv(io::stdout(), &columns)),
        Destination::File(file, _) => format.start(file, &columns),
    };
    let cursor = WindowCursor::new(grid, Ends::Centred, start.frame, rows.height());
    let series = Series { rows, size: grid.size, cursor, table: table?, outcome: Ok(()) };
    Ok(Exporter {
        measurement: Box::new((series, |outcome: io::Result<()>| Ok(outcome.map(|()| Vec::new())?))),
        bytes_per_frame,
    })
}

struct Series<R> {
    rows: R,
    size: Frames,
    cursor: WindowCursor,
    table: Table,
    outcome: io::Result<()>,
}

impl<R: SeriesRows> Series<R> {
    fn write(&mut self, compute: &Compute, tape: &Tape, extent: Extent) -> io::Result<()> {
        // The seconds of a live table count from its start, which its reader knows.
        self.table.begin(tape.clock().filter(|clock| clock.origin != TimeOrigin::Computer))?;
        while let Some(windows) = self.cursor.next_run(extent) {
            let run = WindowRun { tape, audio: self.cursor.audio(extent), windows, size: self.size };
            self.rows.write(compute, &run, &mut self.table)?;
        }
        self.table.flush()
    }
}

impl<R: SeriesRows> Measurement for Series<R> {
    type Result = io::Result<()>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.outcome = self.write(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    fn has_failed(&self) -> bool {
        self.outcome.is_err()
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> io::Result<()> {
        std::mem::replace(&mut self.outcome, Ok(()))?;
        self.write(compute, tape, Extent::Final(end))?;
        self.table.finish()
    }
}

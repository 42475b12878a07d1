//! Rows of levels over time, streamed as CSV or NPY.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::iter;
use std::sync::Arc;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};
use serde::Serialize;

use crate::clock::Clock;
use crate::settings::Precision;
use crate::units::Frame;

/// What a table's rows hold, after their time.
pub(crate) struct Columns {
    pub(crate) headings: Vec<String>,
    pub(crate) precision: Precision,
    /// Whether an NPY file has the time as its first column, as a CSV file always does.
    pub(crate) timed: bool,
}

/// A table being written.
pub(crate) struct Table {
    sink: Sink,
    timed: bool,
    /// They wait for the first row, so that a source with nothing to give prints nothing.
    headings: Option<Vec<String>>,
    /// With one, each line of CSV ends in its time of day.
    clock: Option<Arc<Clock>>,
}

enum Sink {
    Csv(Box<csv::Writer<Box<dyn Write>>>, Precision),
    Singles(NpyWriter<f32, BufWriter<File>>),
    Doubles(NpyWriter<f64, BufWriter<File>>),
}

impl Table {
    /// A header row, then a line a row. A missing level is an empty cell.
    pub(crate) fn csv(writer: impl Write + 'static, columns: &Columns) -> Self {
        let csv = csv::WriterBuilder::new().has_headers(false).from_writer(Box::new(writer) as _);
        Self {
            sink: Sink::Csv(Box::new(csv), columns.precision),
            timed: true,
            headings: Some(columns.headings.clone()),
            clock: None,
        }
    }

    /// A two-dimensional array. A missing level is −∞, which tells it from silence.
    pub(crate) fn npy(file: File, columns: &Columns) -> io::Result<Self> {
        let width = columns.headings.len() + usize::from(columns.timed);
        let sink = match columns.precision {
            // Single precision can't tell apart the times of a long recording's windows.
            Precision::F32 if !columns.timed => Sink::Singles(begin_array(file, width)?),
            _ => Sink::Doubles(begin_array(file, width)?),
        };
        Ok(Self { sink, timed: columns.timed, headings: None, clock: None })
    }

    /// Writes the header, unless that has been done. It must come before any row.
    pub(crate) fn begin(&mut self, clock: Option<Arc<Clock>>) -> io::Result<()> {
        let (Sink::Csv(csv, _), Some(mut headings)) = (&mut self.sink, self.headings.take()) else {
            return Ok(());
        };
        headings.extend(clock.is_some().then(|| "time".to_owned()));
        self.clock = clock;
        csv.serialize(("seconds", headings)).map_err(io_from_csv)
    }

    /// Whether each row says when it is, so that rows may be left out.
    pub(crate) fn is_timed(&self) -> bool {
        self.timed
    }

    /// The cells that end the line of CSV at `seconds`.
    fn time_cells(&self, seconds: f64) -> Vec<String> {
        let time = |clock: &Arc<Clock>| {
            format!("{:.6}", clock.stamp(Frame(0) + clock.rate().frames_from_seconds(seconds)))
        };
        self.clock.iter().map(time).collect()
    }

    pub(crate) fn push(&mut self, seconds: f64, levels: impl Iterator<Item = Option<f64>>) -> io::Result<()> {
        let time = self.time_cells(seconds);
        let number = |level: Option<f64>| level.unwrap_or(f64::NEG_INFINITY);
        match &mut self.sink {
            Sink::Csv(csv, Precision::F32) => {
                let singles: Vec<_> = levels.map(|level| level.map(|level| level as f32)).collect();
                csv.serialize((seconds, singles, time)).map_err(io_from_csv)
            }
            Sink::Csv(csv, Precision::F64) => {
                csv.serialize((seconds, levels.collect::<Vec<_>>(), time)).map_err(io_from_csv)
            }
            Sink::Singles(array) => array.extend(levels.map(|level| number(level) as f32)),
            Sink::Doubles(array) => {
                array.extend(iter::once(seconds).filter(|_| self.timed).chain(levels.map(number)))
            }
        }
    }

    /// Writes a row that has text: `cells` to CSV, and `numbers` in their place to NPY.
    pub(crate) fn push_mixed(
        &mut self,
        cells: impl Serialize,
        seconds: f64,
        numbers: impl IntoIterator<Item = f64>,
    ) -> io::Result<()> {
        let time = self.time_cells(seconds);
        match &mut self.sink {
            Sink::Csv(csv, _) => csv.serialize((cells, time)).map_err(io_from_csv),
            Sink::Singles(_) | Sink::Doubles(_) => self.push(seconds, numbers.into_iter().map(Some)),
        }
    }

    /// Passes the rows so far on to a reader at the other end of a pipe.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(csv, _) => csv.flush(),
            Sink::Singles(_) | Sink::Doubles(_) => Ok(()),
        }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Csv(mut csv, _) => csv.flush(),
            Sink::Singles(array) => array.finish(),
            Sink::Doubles(array) => array.finish(),
        }
    }
}

fn begin_array<T: AutoSerialize>(file: File, width: usize) -> io::Result<NpyWriter<T, BufWriter<File>>> {
    let writer = BufWriter::with_capacity(1 << 20, file);
    WriteOptions::new().default_dtype().writer(writer).begin_2d(width as u64)
}

/// Keeps the error's kind, by which a closed pipe is recognised.
fn io_from_csv(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

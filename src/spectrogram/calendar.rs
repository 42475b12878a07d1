//! A take as days in rows, with the three bands' greatest levels in each cell of the time of day.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::{SignedDuration, ZonedDateTime};

use super::layer::{Layer, LayerKey, Level, Rows, TileRequest};
use crate::clock::Clock;
use crate::dsp::Pool;
use crate::plot::TimeAxis;
use crate::settings::AnalysisSettings;
use crate::tape::{GapCause, Tape};
use crate::units::{Frame, Frames, Span};

/// The most cells in all, which bounds the columns that are analysed.
const MOST_CELLS: usize = 40_000;

/// Where a take's cells lie.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Calendar {
    clock: Arc<Clock>,
    /// When the first row starts.
    first: DateTime,
    pub(crate) days: usize,
    pub(crate) cells_a_day: usize,
    pub(crate) key: LayerKey,
    audio: Span,
}

impl Calendar {
    /// Rows start at `first_hour`, and have up to `most_cells`. A take with no clock has none.
    pub(crate) fn new(
        tape: &Tape,
        analysis: &AnalysisSettings,
        first_hour: i8,
        most_cells: usize,
    ) -> Option<Self> {
        let (clock, audio) = (tape.clock()?, tape.span());
        let (start, end) = (clock.at(audio.start), clock.at((audio.end - Frames(1)).max(audio.start)));
        let row_of =
            |time: &ZonedDateTime| (time.datetime() - SignedDuration::from_hours(first_hour.into())).date();
        let days = (row_of(&end).duration_since(row_of(&start)).as_hours() / 24).max(0) as usize + 1;
        let most_cells = most_cells.min((86_400.0 / duty_period(tape, &clock)).round() as usize);
        let sizes = [1440, 720, 480, 288, 144, 96, 48, 24];
        let cells_a_day =
            sizes.into_iter().find(|&count| count <= most_cells && count * days <= MOST_CELLS).unwrap_or(24);
        // Where time is folded, a cell has fewer frames. No column is wider than half a cell.
        let cells = end.duration_since(&start).as_secs_f64() / 86_400.0 * cells_a_day as f64;
        let frames_per_pixel =
            (audio.length().0 as f64 / cells.max(1.0) / 4.0).log2().floor().exp2().max(1.0);
        let usual = AnalysisSettings { channel: analysis.channel, ..AnalysisSettings::default() };
        let key = LayerKey::new(tape, &usual, Pool::Max, Rows::Bands(analysis.crossovers));
        let key = key.fitted_to(TimeAxis { frames_per_pixel, first_pixel: 0, width: 1 });
        Some(Self { first: row_of(&start).at(first_hour, 0, 0, 0), clock, days, cells_a_day, key, audio })
    }

    pub(crate) fn wanted(&self) -> TileRequest {
        TileRequest { key: self.key, columns: self.columns_of(self.audio) }
    }

    /// The time at a place that is counted in cells, row after row.
    pub(crate) fn time_at(&self, cell: f64) -> DateTime {
        self.first + SignedDuration::from_secs_f64(cell * 86_400.0 / self.cells_a_day as f64)
    }

    pub(crate) fn cell_at(&self, frame: Frame) -> f64 {
        self.clock.at(frame).datetime().duration_since(self.first).as_secs_f64() / 86_400.0
            * self.cells_a_day as f64
    }

    pub(crate) fn span_of(&self, cell: usize) -> Span {
        let [start, end] = [cell, cell + 1]
            .map(|edge| Frame(self.clock.frame_showing(self.time_at(edge as f64)).round() as i64));
        Span::new(start, end).intersect(self.audio)
    }

    fn columns_of(&self, span: Span) -> Range<i64> {
        let [first, last] = [span.start, span.end].map(|frame| self.key.column_from_frame(frame.0 as f64));
        first.round() as i64..last.round() as i64 + 1
    }

    /// Low, mid and high in each cell that has audio which has been analysed.
    pub(crate) fn levels(&self, tape: &Tape, layer: &Layer) -> Vec<Option<[Level; 3]>> {
        let of_cell = |cell| {
            let heard = tape.stretches(self.span_of(cell)).into_iter().filter(|span| !span.is_empty());
            let columns = heard.flat_map(|span| layer.columns(self.columns_of(span)));
            let levels = columns.filter_map(|column| column.levels.first_chunk::<3>().copied());
            levels.reduce(|a, b| [0, 1, 2].map(|band| a[band].max(b[band])))
        };
        (0..self.days * self.cells_a_day).map(of_cell).collect()
    }
}

/// The usual seconds from one start of a recorder to the next, if it starts many times a day, and otherwise 1.
fn duty_period(tape: &Tape, clock: &Clock) -> f64 {
    const SAMPLED: usize = 64;
    let starts = tape.gaps().into_iter().filter(|gap| gap.cause == GapCause::Unrecorded).take(SAMPLED);
    let starts: Vec<_> = starts.map(|gap| clock.at(gap.span().end).timestamp()).collect();
    let mut periods: Vec<_> =
        starts.array_windows().map(|&[start, next]| next.duration_since(start).as_secs()).collect();
    periods.sort_unstable();
    periods
        .get(periods.len() / 2)
        .filter(|period| (1..=3600).contains(*period))
        .map_or(1.0, |&period| period as f64)
}

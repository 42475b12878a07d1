//! The table that ends a call with several sources: a row for each.

use std::io;

use crate::cli::reader::Reader;
use crate::cli::terminal::print_table;
use crate::measure::Batches;
use crate::plot::ticks::minutes_and_seconds;
use crate::table::TextTable;
use crate::tape::GapCause;

/// Headings and their cells.
type Cells = Vec<(&'static str, String)>;

#[derive(Default)]
pub(super) struct Summary {
    /// Each source's name and cells. One that couldn't be read has none.
    rows: Vec<(String, Cells)>,
    /// Those of the source that is being read.
    cells: Cells,
}

impl Summary {
    pub(super) fn measure(
        &mut self,
        reader: &Reader,
        measured: impl Iterator<Item = (&'static str, String)>,
    ) {
        let format = reader.tape().format();
        self.cells = vec![
            ("Format", format.to_string()),
            ("Length", minutes_and_seconds(format.rate.seconds_from_frames(reader.span().length()), 1)),
            (
                "Gaps",
                reader.gaps().iter().filter(|gap| gap.cause != GapCause::Unrecorded).count().to_string(),
            ),
        ];
        self.cells.extend(measured);
    }

    /// Ends the row of the source that is being read.
    pub(super) fn close_row(&mut self, name: &str) {
        self.rows.push((name.to_owned(), std::mem::take(&mut self.cells)));
    }

    /// Prints nothing for a single source, or if none could be read.
    pub(super) fn print(&self) -> io::Result<()> {
        let widest = self.rows.iter().map(|(_, cells)| cells).max_by_key(|cells| cells.len());
        let Some(widest) = widest.filter(|cells| self.rows.len() > 1 && !cells.is_empty()) else {
            return Ok(());
        };
        let row = |(name, cells): &(String, Cells)| -> Vec<String> {
            let failure = cells.is_empty().then(|| "not read".to_owned());
            [name.clone()].into_iter().chain(failure).chain(cells.iter().map(|cell| cell.1.clone())).collect()
        };
        let headings: Vec<_> = ["Summary"].into_iter().chain(widest.iter().map(|cell| cell.0)).collect();
        print_table(&TextTable { numbers_from: 2, ..TextTable::new(&headings, self.rows.iter().map(row)) })
    }
}

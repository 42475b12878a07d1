//! The table that ends a call with several sources: a row for each.

use std::io;

use super::measures::Finding;
use crate::cli::reader::Reader;
use crate::cli::terminal::print_rows;
use crate::plot::ticks::minutes_and_seconds;
use crate::units::Db;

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
    pub(super) fn measure(&mut self, reader: &Reader, findings: &[Finding]) {
        let (format, levels) = (reader.tape().format(), reader.levels().channels());
        let greatest =
            |levels: &mut dyn Iterator<Item = Db>| digits(levels.max_by(|a, b| a.0.total_cmp(&b.0)));
        self.cells = vec![
            ("Format", format.to_string()),
            ("Length", minutes_and_seconds(format.rate.seconds_from_frames(reader.span().length()), 1)),
            ("RMS dBFS", greatest(&mut levels.iter().map(|level| level.rms_dbfs))),
            ("Peak dBFS", greatest(&mut levels.iter().map(|level| level.peak_dbfs))),
            ("Clipped", levels.iter().map(|level| level.clipped).sum::<u64>().to_string()),
            ("Gaps", reader.gaps().len().to_string()),
        ];
        self.cells.extend(findings.iter().filter_map(|finding| match finding {
            Finding::Peaks(found) => {
                Some(("Peak Hz", found.strongest().map_or("none".to_owned(), |hz| format!("{:.1}", hz.0))))
            }
            Finding::Bandwidth(found) => Some(("Shelf", found.label().unwrap_or_else(|| "none".to_owned()))),
            Finding::Loudness(found) => Some(("LUFS", digits(found.integrated_lufs))),
            Finding::Distortion(found) => Some(("THD+N dB", digits(found.thd_n_db))),
            Finding::Transfer(found) => Some(("Delay ms", digits(found.delay_ms.map(Db)))),
            Finding::Levels(_) | Finding::Bands(_) | Finding::Octaves(_) => None,
        }));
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
        let row = |(name, cells): &(String, Cells)| {
            let failure = cells.is_empty().then(|| "not read".to_owned());
            [name.clone()].into_iter().chain(failure).chain(cells.iter().map(|cell| cell.1.clone())).collect()
        };
        let headings: Vec<_> = ["Summary"].into_iter().chain(widest.iter().map(|cell| cell.0)).collect();
        print_rows(&headings, 2, self.rows.iter().map(row))
    }
}

fn digits(level: Option<Db>) -> String {
    level.map_or("none".to_owned(), |level| format!("{level:.2}"))
}

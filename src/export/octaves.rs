//! Fractional-octave levels as a table.

use super::Sheet;
use crate::analysis::octaves::Octaves;
use crate::settings::octaves::Timing;

impl Octaves {
    /// A row for each band, with its exact centre. `spl_offset` adds a column.
    pub(crate) fn sheet(&self, timing: Timing, spl_offset: Option<f64>) -> Sheet {
        let rows = self.levels(timing).flat_map(|(band, level)| {
            let spl = spl_offset.map(|offset| level.map(|level| level.raised(offset).0));
            [Some(band.hz.0), level.map(|level| level.0)].into_iter().chain(spl)
        });
        let headings = ["hz", "dbfs"].into_iter().chain(spl_offset.map(|_| "db_spl")).collect();
        Sheet { headings, cells: rows.collect() }
    }
}

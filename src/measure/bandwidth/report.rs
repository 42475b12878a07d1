//! The `bandwidth` key.

use serde_json::json;

use super::BandwidthSearch;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Measure, MeasureError, Report};
use crate::measure::request::{Request, Start};
use crate::table::TextTable;

pub(in crate::measure) const MEASURE: Measure = Measure {
    analyze: Some(Analyze { is_default: true, uses: &[], start: analyze }),
    ..Measure::named("bandwidth")
};

fn analyze(request: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let title = request.title("Bandwidth");
    Ok(boxed(BandwidthSearch::start(request.analysis.channel, start.format, start.frame), move |found| {
        let rows = found.evidence().into_iter().map(|(heading, meaning)| [format!("{heading}, {meaning}")]);
        Report {
            json: json!(found),
            tables: vec![TextTable::new(&[&title], rows)],
            summary: vec![("Shelf", found.label().unwrap_or_else(|| "none".to_owned()))],
            ..Report::default()
        }
    }))
}

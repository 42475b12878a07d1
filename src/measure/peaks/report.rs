//! The `peaks` key, and the peaks as CSV.

use std::io;

use serde_json::json;

use super::{PeakRow, Peaks, PeaksGauge, PeaksRecipe, Ring, Scope};
use crate::measure::Gauge;
use crate::measure::loudest::PerChannel;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Measure, MeasureError, Report};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::table::TextTable;

/// The peaks that the table shows, besides hum. JSON has them all.
const PRINTED: usize = 10;

pub(in crate::measure) const MEASURE: Measure = Measure {
    analyze: Some(Analyze {
        is_default: true,
        uses: &[SharedFlag::Calibration, SharedFlag::SplOffset],
        start: analyze,
    }),
    ..Measure::named("peaks")
};

fn analyze(request: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let recipe = PeaksRecipe {
        analysis: request.analysis,
        scope: Scope::Whole,
        calibration: request.calibration.clone(),
    };
    let names_channels = request.analysis.channel.parts(start.format.channels).len() > 1;
    let request = request.clone();
    Ok(boxed(PerChannel::<PeaksGauge>::start(&recipe, start.format, start.frame), move |peaks| {
        report(&peaks, &request, names_channels)
    }))
}

fn report(peaks: &Peaks, request: &Request, names_channels: bool) -> Report {
    let (rows, title) = (peaks.rows(request.a4, request.calibration.spl_offset), request.title("Peaks"));
    let cells = |(rank, row): (usize, &PeakRow)| {
        [
            format!("{rank:<2} {}", row.remark(names_channels)),
            format!("{:.3}", row.hz.0),
            format!("{:.2}", row.level()),
            row.note_and_cents(),
            format!("{:.1}", row.above_floor_db),
        ]
    };
    let shown = (1..).zip(&rows).filter(|(rank, row)| *rank <= PRINTED || row.mains_hz.is_some());
    let list = match rows.is_empty() {
        true => TextTable::remark(&title, "No tone stands above the noise"),
        false => TextTable::new(
            &[&title, "Hz", request.calibration.unit(), "Note", "Above floor, dB"],
            shown.map(cells),
        ),
    };
    let rings = peaks.rings.iter().rev().map(|ring @ Ring { hz, growth, seconds, .. }| {
        let course = format!("{:.1} Hz grew by {growth:.0} dB/s and rang until {seconds:.1} s", hz.0);
        TextTable::new::<[String; 0]>(
            &[&format!("Likely feedback: {course}. The nearest slider is {}.", ring.slider())],
            [],
        )
    });
    let strongest = rows.first().map_or("none".to_owned(), |row| format!("{:.1}", row.hz.0));
    Report {
        json: json!(rows),
        tables: [list].into_iter().chain(rings).collect(),
        summary: vec![("Peak Hz", strongest)],
        ..Report::default()
    }
}

/// The columns are the fields that JSON has.
pub(crate) fn csv(rows: &[PeakRow]) -> io::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| csv.serialize(row))?;
    csv.into_inner().map_err(|error| error.into_error())
}

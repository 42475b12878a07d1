//! The `stereo` key.

use serde_json::json;

use super::{Products, StereoGauge, StereoRecipe};
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, digits};
use crate::measure::{Gauge, Measure, MeasureError, Report, Request, Start};
use crate::table::TextTable;
use crate::units::Db;

const TITLE: &str = "Stereo, channels 1 and 2";
const MONO: &str = "the audio has only one channel";

pub(in crate::measure) const MEASURE: Measure = Measure {
    analyze: Some(Analyze { is_default: false, uses: &[], start: analyze }),
    ..Measure::named("stereo")
};

fn analyze(_: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let gauge =
        StereoGauge::start(&StereoRecipe { is_live: false, has_bands: false }, start.format, start.frame);
    Ok(boxed(gauge, move |stereo| {
        let mut report = report(stereo.whole);
        if start.format.channels < 2 {
            report.json["reason"] = MONO.into();
            report.tables = vec![TextTable::remark(TITLE, format!("None: {MONO}"))];
        }
        report
    }))
}

fn report(sums: Products) -> Report {
    let correlation = digits(sums.correlation().map(Db));
    let rows = [
        ("Correlation", correlation.clone()),
        ("Balance, 1 over 2, dB", digits(sums.balance())),
        ("Side over mid, dB", digits(sums.side_to_mid())),
    ];
    Report {
        json: json!({ "correlation": sums.correlation(), "balance_db": sums.balance(), "side_to_mid_db": sums.side_to_mid() }),
        tables: vec![TextTable::new(&[TITLE, ""], rows.map(|(name, value)| [name.to_owned(), value]))],
        summary: vec![("Correlation", correlation)],
        ..Report::default()
    }
}

//! The `loudness` key.

use serde_json::json;

use super::settings::LoudnessSettings;
use super::{Loudness, LoudnessGauge, Speakers};
use crate::measure::Gauge;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Measure, MeasureError, Report, digits};
use crate::measure::request::{Request, Start};
use crate::settings::Sections;
use crate::table::TextTable;
use crate::units::Db;

const TITLE: &str = "Loudness, all channels";

pub(in crate::measure) const MEASURE: Measure = Measure {
    copy_settings: Sections::copy::<LoudnessSettings>,
    analyze: Some(Analyze { is_default: true, uses: &[], start: analyze }),
    ..Measure::named("loudness")
};

fn analyze(_: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let speakers = Speakers::of(start.format);
    Ok(boxed(LoudnessGauge::start(&(), start.format, start.frame), move |outcome| {
        let loudness = outcome.as_ref().ok();
        let integrated = loudness.and_then(|all| all.integrated);
        let mut json = json!({
            "integrated_lufs": integrated,
            "range_lu": loudness.and_then(|all| all.range),
            "max_momentary_lufs": loudness.and_then(|all| all.greatest.momentary),
            "max_short_term_lufs": loudness.and_then(|all| all.greatest.short_term),
            "true_peak_dbtp": loudness.and_then(|all| all.true_peak),
            "layout": speakers.text(),
            "layout_assumed": speakers.is_assumed,
        });
        let table = match outcome {
            Ok(loudness) => table(&loudness, &speakers),
            Err(reason) => {
                json["reason"] = reason.to_string().into();
                TextTable::remark(TITLE, reason.to_string())
            }
        };
        Report { json, tables: vec![table], summary: vec![("LUFS", digits(integrated))], ..Report::default() }
    }))
}

fn table(loudness: &Loudness, speakers: &Speakers) -> TextTable {
    let levels = [
        ("Integrated, LUFS", loudness.integrated),
        ("Range, LU", loudness.range.map(Db)),
        ("Greatest momentary, LUFS", loudness.greatest.momentary),
        ("Greatest short-term, LUFS", loudness.greatest.short_term),
        ("True peak, dBTP", loudness.true_peak),
    ];
    let correlation = loudness.correlation.map(|value| ("Correlation of 1 and 2", Some(Db(value))));
    let rows = levels.into_iter().chain(correlation).map(|(name, value)| [name.to_owned(), digits(value)]);
    let name = if speakers.is_assumed { "Layout, assumed" } else { "Layout" };
    let layout = (speakers.text().split(' ').count() > 2).then(|| [name.to_owned(), speakers.text()]);
    TextTable::new(&[TITLE, ""], rows.chain(layout))
}

//! The `levels` key.

use std::f64::consts::SQRT_2;

use serde::Serialize;
use serde_json::json;

use super::{ChannelLevel, SpanLevels};
use crate::measure::loudest::Greatest;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Measure, MeasureError, Report, digits};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::table::TextTable;
use crate::units::Db;

pub(in crate::measure) const MEASURE: Measure = Measure {
    analyze: Some(Analyze { is_default: true, uses: &[SharedFlag::SplOffset], start: analyze }),
    ..Measure::named("levels")
};

/// A channel's levels, and the same in dB SPL if there is an offset.
#[derive(Serialize)]
pub(crate) struct ShownLevels {
    #[serde(flatten)]
    pub(crate) level: ChannelLevel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rms_db_spl: Option<Db>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) peak_db_spl: Option<Db>,
}

impl ShownLevels {
    pub(crate) fn all(levels: Vec<ChannelLevel>, offset: Option<f64>) -> Vec<Self> {
        // The offset is a full-scale sine's RMS pressure, and its peak pressure lies higher.
        let crest = Db::from_amplitude(SQRT_2).0;
        let reading = |level: ChannelLevel| Self {
            level,
            rms_db_spl: offset.map(|offset| level.rms_dbfs.raised(offset)),
            peak_db_spl: offset.map(|offset| level.peak_dbfs.raised(offset + crest)),
        };
        levels.into_iter().map(reading).collect()
    }
}

fn analyze(request: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let offset = request.calibration.spl_offset;
    Ok(boxed(SpanLevels::new(start.format, start.frame), move |levels| {
        report(&ShownLevels::all(levels.channels(), offset), offset.is_some())
    }))
}

fn report(channels: &[ShownLevels], is_in_spl: bool) -> Report {
    let row = |ShownLevels { level, rms_db_spl, peak_db_spl }: &ShownLevels| {
        let levels = [Some(level.rms_dbfs), *rms_db_spl, Some(level.peak_dbfs), *peak_db_spl];
        let mut cells = vec![level.channel.to_string()];
        cells.extend(levels.iter().flatten().map(|level| format!("{level:.2}")));
        // Adding zero turns −0 into 0.
        cells.extend([
            format!("{:.6}", (level.dc_offset * 1e6).round() / 1e6 + 0.0),
            level.clipped.to_string(),
        ]);
        cells
    };
    let mut headings =
        vec!["Channel", "RMS dBFS", "RMS dB SPL", "Peak dBFS", "Peak dB SPL", "DC offset", "Clipped"];
    headings.retain(|heading| is_in_spl || !heading.ends_with("SPL"));
    let levels = || channels.iter().map(|channel| channel.level);
    Report {
        json: json!(channels),
        tables: vec![TextTable::new(&headings, channels.iter().map(row))],
        summary: vec![
            ("RMS dBFS", digits(levels().map(|level| level.rms_dbfs).reduce(Db::greater))),
            ("Peak dBFS", digits(levels().map(|level| level.peak_dbfs).reduce(Db::greater))),
            ("Clipped", levels().map(|level| level.clipped).sum::<u64>().to_string()),
        ],
        ..Report::default()
    }
}

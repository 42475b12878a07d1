//! The `loudness` key.

use std::io;

use serde::Serialize;

use super::measures::{Finding, UnderWay, boxed};
use crate::analysis::gauge::Gauge;
use crate::analysis::loudness::Speakers;
use crate::analysis::loudness::{Loudness, LoudnessGauge, Unmeasurable};
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::tape::Format;
use crate::units::{Db, Frame};

#[derive(Default, Serialize)]
pub(super) struct Found {
    pub(super) integrated_lufs: Option<Db>,
    range_lu: Option<f64>,
    max_momentary_lufs: Option<Db>,
    max_short_term_lufs: Option<Db>,
    true_peak_dbtp: Option<Db>,
    /// The channels' positions, and whether those are only the usual ones for so many channels.
    layout: String,
    layout_assumed: bool,
    /// Why nothing could be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip)]
    correlation: Option<f64>,
}

pub(super) fn start(_: &Request, format: Format, start: Frame) -> anyhow::Result<Box<dyn UnderWay>> {
    let speakers = Speakers::of(format);
    Ok(boxed(LoudnessGauge::start(&(), format, start), move |loudness| {
        Finding::Loudness(Found {
            layout: speakers.text(),
            layout_assumed: speakers.is_assumed,
            ..Found::new(loudness)
        })
    }))
}

impl Found {
    fn new(loudness: Result<Loudness, Unmeasurable>) -> Self {
        match loudness {
            Ok(loudness) => Self {
                integrated_lufs: loudness.integrated,
                range_lu: loudness.range,
                max_momentary_lufs: loudness.greatest.momentary,
                max_short_term_lufs: loudness.greatest.short_term,
                true_peak_dbtp: loudness.true_peak,
                reason: None,
                correlation: loudness.correlation,
                ..Self::default()
            },
            Err(reason) => Self { reason: Some(reason.to_string()), ..Self::default() },
        }
    }

    pub(super) fn print(&self, _: &Request) -> io::Result<()> {
        const TITLE: &str = "Loudness, all channels";
        if let Some(reason) = &self.reason {
            return print_table([TITLE], 1, [[reason.clone()]]);
        }
        let row = |(name, value): (&str, Option<Db>)| {
            [name.to_owned(), value.map_or("none".to_owned(), |value| format!("{value:.2}"))]
        };
        let rows = [
            ("Integrated, LUFS", self.integrated_lufs),
            ("Range, LU", self.range_lu.map(Db)),
            ("Greatest momentary, LUFS", self.max_momentary_lufs),
            ("Greatest short-term, LUFS", self.max_short_term_lufs),
            ("True peak, dBTP", self.true_peak_dbtp),
        ];
        let correlation = self.correlation.map(|value| ("Correlation of 1 and 2", Some(Db(value))));
        let name = if self.layout_assumed { "Layout, assumed" } else { "Layout" };
        let layout = (self.layout.split(' ').count() > 2).then(|| [name.to_owned(), self.layout.clone()]);
        print_table([TITLE, ""], 1, rows.into_iter().chain(correlation).map(row).chain(layout))
    }
}

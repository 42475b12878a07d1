//! The example in CONTRIBUTING.md: how far the greatest sample lies above the RMS level. Only tests have it.

use serde_json::json;

use super::measurement::{Boxed, boxed};
use super::offer::{Analyze, digits};
use super::{Gauge, Measure, MeasureError, Measurement, Report, Request, Start};
use crate::backend::Compute;
use crate::table::TextTable;
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Power, Span};

pub(super) const MEASURE: Measure = Measure {
    analyze: Some(Analyze { is_default: false, uses: &[], start: analyze }),
    ..Measure::named("crest")
};

fn analyze(_: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    Ok(boxed(CrestGauge::start(&(), start.format, start.frame), |crest| Report {
        json: json!({ "crest_db": crest }),
        tables: vec![TextTable::new(&["Crest factor", "dB"], [["All channels".to_owned(), digits(crest)]])],
        ..Report::default()
    }))
}

pub(crate) struct CrestGauge {
    start: Frame,
    next: Frame,
    peak: f64,
    squares: f64,
}

impl Measurement for CrestGauge {
    /// `None` in silence.
    type Result = Option<Db>;

    fn add(&mut self, _: &Compute, tape: &Tape, end: Frame) {
        tape.visit(Span::new(self.next, end), |_, planes| {
            for sample in planes.iter().flatten().map(|&sample| f64::from(sample)) {
                self.peak = self.peak.max(sample.abs());
                self.squares += sample * sample;
            }
        });
        self.next = end;
    }

    fn needed_from(&self) -> Frame {
        self.next
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Option<Db> {
        self.add(compute, tape, end);
        self.read(compute, tape, end)
    }
}

impl Gauge for CrestGauge {
    type Settings = ();

    fn start((): &(), _: Format, start: Frame) -> Self {
        Self { start, next: start, peak: 0.0, squares: 0.0 }
    }

    fn read(&mut self, _: &Compute, tape: &Tape, end: Frame) -> Option<Db> {
        let samples = tape.heard_in(Span::new(self.start, end)).count() * tape.format().channels;
        (self.squares > 0.0).then(|| Power(self.peak * self.peak * samples as f64 / self.squares).db())
    }
}

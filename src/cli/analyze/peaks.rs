//! `analyze`'s ranked peaks.

use std::io::{self, Write};

use serde::Serialize;

use super::measures::{Finding, UnderWay, boxed};
use crate::analysis::gauge::Gauge;
use crate::analysis::loudest::PerChannel;
use crate::analysis::peaks::{Peaks, PeaksGauge, PeaksSettings, Ring, Row, Scope};
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::tape::Format;
use crate::units::Frame;
use crate::units::Hz;

/// The peaks that the table shows, besides hum. JSON has them all.
const PRINTED: usize = 10;

/// It serializes as the value of this measurement's key.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Found {
    rows: Vec<Row>,
    #[serde(skip)]
    rings: Vec<Ring>,
    #[serde(skip)]
    names_channels: bool,
}

pub(super) fn start(request: &Request, format: Format, start: Frame) -> anyhow::Result<Box<dyn UnderWay>> {
    let (a4, calibration) = (request.a4, request.calibration.clone());
    let settings = PeaksSettings { analysis: request.analysis, scope: Scope::Whole, calibration };
    let gauge = PerChannel::<PeaksGauge>::start(&settings, format, start);
    let names_channels = request.analysis.channel.parts(format.channels).len() > 1;
    let found = move |peaks: Peaks| {
        Finding::Peaks(Found {
            rows: peaks.rows(a4, settings.calibration.spl_offset),
            rings: peaks.rings,
            names_channels,
        })
    };
    Ok(boxed(gauge, found))
}

impl Found {
    pub(super) fn strongest(&self) -> Option<Hz> {
        self.rows.first().map(|row| row.hz)
    }

    pub(super) fn print(&self, request: &Request) -> io::Result<()> {
        let title = format!("Peaks, channel {}", request.analysis.channel);
        if self.rows.is_empty() {
            print_table([&title], 1, [["No tone stands above the noise".to_owned()]])?;
        } else {
            let shown =
                self.rows.iter().enumerate().filter(|(rank, row)| *rank < PRINTED || row.mains_hz.is_some());
            let headings = [&title, "Hz", request.calibration.unit(), "Note", "Above floor, dB"];
            print_table(headings, 1, shown.map(|(rank, row)| cells(rank, row, self.names_channels)))?;
        }
        self.rings.iter().rev().try_for_each(|ring| {
            let Ring { hz, growth, seconds, .. } = ring;
            let (hz, slider) = (hz.0, ring.slider());
            let course = format!("{hz:.1} Hz grew by {growth:.0} dB/s and rang until {seconds:.1} s");
            writeln!(io::stdout(), " Likely feedback: {course}. The nearest slider is {slider}.\n")
        })
    }
}

fn cells(rank: usize, row: &Row, names_channel: bool) -> [String; 5] {
    [
        format!("{:<2} {}", rank + 1, row.remark(names_channel)),
        format!("{:.3}", row.hz.0),
        format!("{:.2}", row.level()),
        row.note_and_cents(),
        format!("{:.1}", row.above_floor_db),
    ]
}

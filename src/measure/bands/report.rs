//! The `bands` key, and `export bands`.

use std::io;

use serde::Serialize;
use serde_json::json;

use super::powers::BandPowers;
use super::{BandLevel, Bands, NAMES};
use crate::backend::Compute;
use crate::measure::loudest::PerChannel;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Destination, Export, Exporter, Measure, MeasureError, Report, digits};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::measure::series::{self, SeriesRows, WindowRun};
use crate::settings::AnalysisSettings;
use crate::table::{Columns, Table, TextTable};
use crate::units::{Db, Hz};

const USES: &[SharedFlag] = &[SharedFlag::Calibration, SharedFlag::SplOffset];

pub(in crate::measure) const MEASURE: Measure = Measure {
    analyze: Some(Analyze { is_default: true, uses: USES, start: analyze }),
    export: Some(Export { endings: Export::TABLES, uses: USES, start: export }),
    ..Measure::named("bands")
};

/// A band's level, and the same in dB SPL if there is an offset.
#[derive(Serialize)]
pub(crate) struct ShownBand {
    #[serde(flatten)]
    pub(crate) level: BandLevel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) db_spl: Option<Option<Db>>,
}

impl ShownBand {
    pub(crate) fn all(levels: [BandLevel; 3], offset: Option<f64>) -> [Self; 3] {
        levels.map(|level| Self { level, db_spl: offset.map(|offset| Some(level.dbfs?.raised(offset))) })
    }
}

fn analyze(request: &Request, Start { format, frame }: Start) -> Result<Boxed<Report>, MeasureError> {
    let bands = PerChannel::new(request.analysis.channel, format.channels, |channel| {
        Bands::new(&AnalysisSettings { channel, ..request.analysis }, format.rate, frame)
            .corrected(request.calibration.response.as_ref())
    });
    let (title, offset) = (request.title("Band"), request.calibration.spl_offset);
    Ok(boxed(bands, move |levels| {
        let bands = ShownBand::all(levels, offset);
        let row = |ShownBand { level, db_spl }: &ShownBand| {
            let mut cells = vec![
                level.name.to_owned(),
                level.from_hz.to_string(),
                level.to_hz.to_string(),
                digits(level.dbfs),
            ];
            cells.extend(db_spl.map(digits));
            cells
        };
        let mut headings = vec![&title, "From", "To", "dBFS"];
        headings.extend(offset.map(|_| "dB SPL"));
        Report {
            json: json!(bands),
            tables: vec![TextTable::new(&headings, bands.iter().map(row))],
            ..Report::default()
        }
    }))
}

fn export(request: &Request, start: Start, destination: Destination) -> Result<Exporter, MeasureError> {
    let (analysis, rate) = (request.analysis, start.format.rate);
    let mut powers = BandPowers::new(analysis.transform(rate), rate, analysis.crossovers);
    powers.correct(request.calibration.response.as_ref());
    let rows = BandRows {
        analysis,
        powers,
        edges: analysis.crossovers.edges(rate),
        spl_offset: request.calibration.spl_offset,
    };
    series::start(rows, analysis.grid(rate), start, destination)
}

struct BandRows {
    analysis: AnalysisSettings,
    powers: BandPowers,
    edges: [Hz; 4],
    /// With this, the levels come again in dB SPL.
    spl_offset: Option<f64>,
}

impl SeriesRows for BandRows {
    fn columns(&self) -> Columns {
        let units = ["dbfs"].into_iter().chain(self.spl_offset.map(|_| "db_spl"));
        let headings = units.flat_map(|unit| NAMES.map(|name| format!("{name}_{unit}"))).collect();
        Columns { headings, precision: self.analysis.precision, timed: true }
    }

    fn height(&self) -> usize {
        NAMES.len()
    }

    fn write(&mut self, compute: &Compute, run: &WindowRun<'_>, table: &mut Table) -> io::Result<()> {
        let each = self.powers.each(compute, run.signal(self.analysis.channel), run.windows);
        each.into_iter().enumerate().try_for_each(|(index, powers)| {
            let cells =
                |by| BandLevel::of(self.edges, Some(powers)).map(|band| Some(band.dbfs?.raised(by).0));
            run.push(index, [0.0].into_iter().chain(self.spl_offset).flat_map(cells), table)
        })
    }
}

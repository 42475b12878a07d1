//! The `octaves` key and `export octaves`: each band's Leq.

use clap::Args;
use serde_json::json;

use super::settings::{Fraction, OctavesRecipe, OctavesSettings, Timing};
use super::{Band, Octaves, OctavesGauge};
use crate::measure::Gauge;
use crate::measure::loudest::PerChannel;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Destination, Export, Exporter, Measure, MeasureError, Report, digits};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::settings::Sections;
use crate::table::{Sheet, TextTable};
use crate::units::Db;

const USES: &[SharedFlag] = &[SharedFlag::Calibration, SharedFlag::SplOffset, SharedFlag::Weighting];

pub(in crate::measure) const MEASURE: Measure = Measure {
    add_flags: OctavesFlags::augment_args,
    copy_settings: Sections::copy::<OctavesSettings>,
    analyze: Some(Analyze { is_default: false, uses: USES, start: analyze }),
    export: Some(Export { endings: Export::TABLES, uses: USES, start: export }),
    ..Measure::named("octaves")
};

#[derive(Args, Default)]
#[command(next_help_heading = "Octaves")]
struct OctavesFlags {
    /// The bands in an octave: 1, 3, 6, 12, 24 or 48 [default: 3]
    #[arg(long, value_name = "COUNT")]
    fraction: Option<Fraction>,
}

fn recipe(request: &Request) -> OctavesRecipe {
    OctavesRecipe {
        fraction: request.flags::<OctavesFlags>().fraction.unwrap_or_default(),
        weighting: request.weighting,
        calibration: request.calibration.clone(),
        channel: request.analysis.channel,
        precision: request.analysis.precision,
        is_live: false,
        is_only_leq: true,
    }
}

fn analyze(request: &Request, start: Start) -> Result<Boxed<Report>, MeasureError> {
    let recipe = recipe(request);
    Ok(boxed(PerChannel::<OctavesGauge>::start(&recipe, start.format, start.frame), move |octaves| {
        report(&octaves, &recipe)
    }))
}

fn report(octaves: &Octaves, recipe: &OctavesRecipe) -> Report {
    let OctavesRecipe { fraction, weighting, calibration, channel, .. } = recipe;
    let object = |(band, dbfs): (Band, Option<Db>)| {
        let mut object = json!({ "hz": band.hz, "from_hz": band.from, "to_hz": band.to, "dbfs": dbfs });
        if let Some(offset) = calibration.spl_offset {
            object["db_spl"] = json!(dbfs.map(|dbfs| dbfs.raised(offset)));
        }
        object
    };
    let row = |name: String, level: Option<Db>| [name, digits(level.map(|level| calibration.shown(level)))];
    let rows = octaves.levels(Timing::Leq).map(|(band, level)| row(band.nominal().to_string(), level));
    let total = row("Total".to_owned(), octaves.total.map(|total| total.level(Timing::Leq)));
    let title = format!("{fraction}, {weighting}-weighted, channel {channel}");
    Report {
        json: octaves.levels(Timing::Leq).map(object).collect(),
        settings: json!({ "fraction": fraction, "weighting": weighting }),
        tables: vec![TextTable::new(&[&title, calibration.unit()], rows.chain([total]))],
        ..Report::default()
    }
}

fn export(request: &Request, start: Start, destination: Destination) -> Result<Exporter, MeasureError> {
    let gauge = PerChannel::<OctavesGauge>::start(&recipe(request), start.format, start.frame);
    let offset = request.calibration.spl_offset;
    Ok(Exporter::of_sheet(gauge, destination, move |octaves| Ok(octaves.sheet(Timing::Leq, offset))))
}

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

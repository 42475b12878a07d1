//! The `distortion` key.

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::settings::DistortionRecipe;
use crate::measure::Gauge;
use crate::measure::distortion::settings::{DistortionSettings, HighestOrder};
use crate::measure::distortion::{Distortion, DistortionGauge, Figures, Line, Warning, percent};
use crate::measure::loudest::PerChannel;
use crate::measure::measurement::{Boxed, boxed};
use crate::measure::offer::{Analyze, Measure, MeasureError, Report, digits};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::settings::{FrequencyRange, Sections};
use crate::table::TextTable;
use crate::units::{Db, Hz};

pub(in crate::measure) const MEASURE: Measure = Measure {
    add_flags: DistortionFlags::augment_args,
    copy_settings: Sections::copy::<DistortionSettings>,
    analyze: Some(Analyze {
        is_default: false,
        uses: &[SharedFlag::Calibration, SharedFlag::SplOffset],
        start: analyze,
    }),
    ..Measure::named("distortion")
};

#[derive(Args, Default)]
#[command(next_help_heading = "Distortion")]
struct DistortionFlags {
    /// The last harmonic that counts as distortion [default: 10]
    #[arg(long, value_name = "ORDER")]
    harmonics: Option<HighestOrder>,
    /// The bandwidth in which distortion and noise count [default: 20,20k]
    #[arg(long, value_name = "LOW,HIGH")]
    freq: Option<FrequencyRange>,
}

impl DistortionFlags {
    fn settings(&self) -> DistortionSettings {
        let usual = DistortionSettings::default();
        DistortionSettings {
            harmonics: self.harmonics.unwrap_or(usual.harmonics),
            freq: self.freq.unwrap_or(usual.freq),
        }
    }
}

#[derive(Serialize)]
struct Fields {
    /// From 1. The mix and the side have no number.
    channel: Option<usize>,
    fundamental_hz: Option<Hz>,
    fundamental_dbfs: Option<Db>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fundamental_db_spl: Option<Option<Db>>,
    thd_percent: Option<f64>,
    thd_db: Option<Db>,
    thd_n_percent: Option<f64>,
    thd_n_db: Option<Db>,
    snr_db: Option<Db>,
    sinad_db: Option<Db>,
    sfdr_db: Option<Db>,
    enob: Option<f64>,
    harmonics: Vec<Harmonic>,
    /// The order of the last one in `harmonics`.
    highest_harmonic: Option<usize>,
    bandwidth_hz: [Hz; 2],
    window_seconds: Option<f64>,
    warnings: Vec<Warned>,
    /// Why there are no figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct Harmonic {
    order: usize,
    hz: Hz,
    dbfs: Db,
    #[serde(skip_serializing_if = "Option::is_none")]
    db_spl: Option<Db>,
    dbc: Db,
}

#[derive(Serialize)]
struct Warned {
    #[serde(flatten)]
    warning: Warning,
    message: String,
}

fn analyze(request: &Request, Start { format, frame }: Start) -> Result<Boxed<Report>, MeasureError> {
    let (settings, request) = (request.flags::<DistortionFlags>().settings(), request.clone());
    let recipe = DistortionRecipe {
        settings,
        channel: request.analysis.channel,
        calibration: request.calibration.clone(),
        is_live: false,
    };
    Ok(boxed(PerChannel::<DistortionGauge>::start(&recipe, format, frame), move |distortion| {
        let fields =
            Fields::new(&distortion, settings.band(format.rate.nyquist()), request.calibration.spl_offset);
        // The commands tell of gaps themselves.
        let own = distortion.warnings.iter().filter(|warning| !matches!(warning, Warning::Gap { .. }));
        Report {
            json: json!(fields),
            settings: json!(settings),
            tables: fields.tables(&request),
            warnings: own.map(Warning::to_string).collect(),
            summary: vec![("THD+N dB", digits(fields.thd_n_db))],
        }
    }))
}

fn harmonics(figures: &Figures, spl_offset: Option<f64>) -> Vec<Harmonic> {
    let harmonic = |(order, &Line { hz, level }): (usize, &Line)| Harmonic {
        order,
        hz,
        dbfs: level,
        db_spl: spl_offset.map(|offset| level.raised(offset)),
        dbc: level.raised(-figures.fundamental.level.0),
    };
    (2..).zip(&figures.harmonics).map(harmonic).collect()
}

impl Fields {
    fn new(distortion: &Distortion, bandwidth_hz: [Hz; 2], spl_offset: Option<f64>) -> Self {
        let figures = distortion.figures.as_ref().ok();
        let (thd_db, thd_n_db) = (figures.and_then(|all| all.thd), figures.map(|all| all.thd_n));
        let fundamental_dbfs = figures.map(|all| all.fundamental.level);
        let harmonics = figures.map_or(Vec::new(), |all| harmonics(all, spl_offset));
        let warned = |&warning: &Warning| Warned { warning, message: warning.to_string() };
        Self {
            channel: distortion.channel.number(),
            fundamental_hz: figures.map(|all| all.fundamental.hz),
            fundamental_dbfs,
            fundamental_db_spl: spl_offset.map(|offset| fundamental_dbfs.map(|level| level.raised(offset))),
            thd_percent: thd_db.map(percent),
            thd_db,
            thd_n_percent: thd_n_db.map(percent),
            thd_n_db,
            snr_db: figures.map(|all| all.snr),
            sinad_db: figures.map(Figures::sinad),
            sfdr_db: figures.and_then(Figures::sfdr),
            enob: figures.map(Figures::enob),
            highest_harmonic: harmonics.last().map(|last| last.order),
            harmonics,
            bandwidth_hz: figures.map_or(bandwidth_hz, |all| all.band),
            window_seconds: figures.map(|all| all.window_seconds),
            warnings: distortion.warnings.iter().map(warned).collect(),
            reason: distortion.figures.as_ref().err().map(ToString::to_string),
        }
    }

    fn tables(&self, request: &Request) -> Vec<TextTable> {
        let ([low, high], calibration) = (self.bandwidth_hz, &request.calibration);
        let channel = self.channel.map_or(request.analysis.channel.to_string(), |number| number.to_string());
        let title = format!("Distortion, channel {channel}, {low} to {high}");
        let Some((hz, level)) = self.fundamental_hz.zip(self.fundamental_dbfs) else {
            return vec![TextTable::remark(
                &title,
                format!("None: {}", self.reason.as_deref().unwrap_or_default()),
            )];
        };
        let thd = match self.highest_harmonic {
            Some(order) => format!("THD, up to harmonic {order}"),
            None => "THD, with no harmonic in the bandwidth".to_owned(),
        };
        let row = |name: &str, value: Option<Db>, unit: &str, share: Option<f64>| {
            let value = value.map_or("none".to_owned(), |value| format!("{value:.2} {unit}"));
            [name.to_owned(), value, share.map_or(String::new(), |share| format!("{share:.7}%"))]
        };
        let figures = [
            row(&thd, self.thd_db, "dB", self.thd_percent),
            row("THD+N", self.thd_n_db, "dB", self.thd_n_percent),
            row("SNR", self.snr_db, "dB", None),
            row("SINAD", self.sinad_db, "dB", None),
            row("SFDR", self.sfdr_db, "dB", None),
            row("ENOB", self.enob.map(Db), "bits", None),
        ];

        let line = |name: String, hz: Hz, level: Db, dbc: Db| {
            [name, format!("{:.3}", hz.0), format!("{:.2}", calibration.shown(level)), format!("{dbc:.2}")]
        };
        let others = self.harmonics.iter().map(|one| line(one.order.to_string(), one.hz, one.dbfs, one.dbc));
        let lines = [line("Fundamental".to_owned(), hz, level, Db(0.0))].into_iter().chain(others);
        vec![
            TextTable::new(&[&title, "", ""], figures),
            TextTable::new(&["Harmonic", "Hz", calibration.unit(), "dBc"], lines),
        ]
    }
}

//! The `distortion` key.

use std::io;

use clap::Args;
use serde::Serialize;

use super::measures::{Finding, UnderWay, boxed};
use crate::analysis::distortion::{
    Distortion, DistortionGauge, DistortionRecipe, Figures, Line, Warning, percent,
};
use crate::analysis::gauge::Gauge;
use crate::analysis::loudest::PerChannel;
use crate::cli::WrongCall;
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::settings::FrequencyRange;
use crate::settings::distortion::{DistortionSettings, HighestOrder};
use crate::tape::Format;
use crate::units::{Db, Frame, Hz};

#[derive(Args)]
#[command(next_help_heading = "Distortion")]
pub(super) struct DistortionFlags {
    /// The last harmonic that counts as distortion [default: 10]
    #[arg(long, value_name = "ORDER")]
    harmonics: Option<HighestOrder>,
    /// The bandwidth in which distortion and noise count [default: 20,20k]
    #[arg(long, value_name = "LOW,HIGH")]
    freq: Option<FrequencyRange>,
}

impl DistortionFlags {
    pub(super) fn settings(&self) -> DistortionSettings {
        let usual = DistortionSettings::default();
        DistortionSettings {
            harmonics: self.harmonics.unwrap_or(usual.harmonics),
            freq: self.freq.unwrap_or(usual.freq),
        }
    }

    /// Refuses these flags in a call that doesn't measure distortion.
    pub(super) fn check_used(&self, is_measured: bool) -> Result<(), WrongCall> {
        WrongCall::if_idle(!is_measured && self.harmonics.is_some(), "--harmonics", "distortion")?;
        WrongCall::if_idle(!is_measured && self.freq.is_some(), "--freq", "distortion")
    }
}

#[derive(Serialize)]
pub(super) struct Found {
    /// From 1. The mix and the side have no number.
    channel: Option<usize>,
    fundamental_hz: Option<Hz>,
    fundamental_dbfs: Option<Db>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fundamental_db_spl: Option<Option<Db>>,
    thd_percent: Option<f64>,
    thd_db: Option<Db>,
    thd_n_percent: Option<f64>,
    pub(super) thd_n_db: Option<Db>,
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

pub(super) fn start(request: &Request, format: Format, start: Frame) -> Box<dyn UnderWay> {
    let (settings, calibration) = (request.distortion, request.calibration.clone());
    let (band, offset) = (settings.band(format.rate.nyquist()), calibration.spl_offset);
    let recipe =
        DistortionRecipe { settings, channel: request.analysis.channel, calibration, is_live: false };
    boxed(PerChannel::<DistortionGauge>::start(&recipe, format, start), move |distortion| {
        Finding::Distortion(Box::new(Found::new(&distortion, band, offset)))
    })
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

impl Found {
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

    /// What belongs on standard error. The reader tells of gaps itself.
    pub(super) fn warnings(&self) -> impl Iterator<Item = &str> {
        let own = self.warnings.iter().filter(|warned| !matches!(warned.warning, Warning::Gap { .. }));
        own.map(|warned| warned.message.as_str())
    }

    pub(super) fn print(&self, request: &Request) -> io::Result<()> {
        let ([low, high], calibration) = (self.bandwidth_hz, &request.calibration);
        let channel = self.channel.map_or(request.analysis.channel.to_string(), |number| number.to_string());
        let title = format!("Distortion, channel {channel}, {low} to {high}");
        let Some((hz, level)) = self.fundamental_hz.zip(self.fundamental_dbfs) else {
            return print_table(
                [&title],
                1,
                [[format!("None: {}", self.reason.as_deref().unwrap_or_default())]],
            );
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
        print_table([&title, "", ""], 1, figures)?;

        let line = |name: String, hz: Hz, level: Db, dbc: Db| {
            [name, format!("{:.3}", hz.0), format!("{:.2}", calibration.shown(level)), format!("{dbc:.2}")]
        };
        let others = self.harmonics.iter().map(|one| line(one.order.to_string(), one.hz, one.dbfs, one.dbc));
        let lines = [line("Fundamental".to_owned(), hz, level, Db(0.0))].into_iter().chain(others);
        print_table(["Harmonic", "Hz", calibration.unit(), "dBc"], 1, lines)
    }
}

//! The `octaves` key: each band's Leq.

use std::io;

use serde::Serialize;

use super::measures::{Finding, UnderWay, boxed};
use crate::analysis::gauge::Gauge;
use crate::analysis::loudest::PerChannel;
use crate::analysis::octaves::{Band, Octaves, OctavesGauge, Setup};
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::settings::octaves::Timing;
use crate::tape::Format;
use crate::units::{Db, Frame, Hz};

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Found {
    bands: Vec<BandLevel>,
    #[serde(skip)]
    total: Option<Db>,
}

#[derive(Serialize)]
struct BandLevel {
    hz: Hz,
    from_hz: Hz,
    to_hz: Hz,
    dbfs: Option<Db>,
    #[serde(skip_serializing_if = "Option::is_none")]
    db_spl: Option<Option<Db>>,
    #[serde(skip)]
    nominal: Hz,
}

impl Request {
    pub(in crate::cli) fn octaves(&self) -> Setup {
        Setup {
            fraction: self.fraction,
            weighting: self.weighting,
            calibration: self.calibration.clone(),
            channel: self.analysis.channel,
            precision: self.analysis.precision,
            is_live: false,
            is_only_leq: true,
        }
    }
}

pub(super) fn start(request: &Request, format: Format, start: Frame) -> anyhow::Result<Box<dyn UnderWay>> {
    let (gauge, offset) = (
        PerChannel::<OctavesGauge>::start(&request.octaves(), format, start),
        request.calibration.spl_offset,
    );
    Ok(boxed(gauge, move |octaves| Finding::Octaves(Found::new(&octaves, offset))))
}

impl Found {
    fn new(octaves: &Octaves, spl_offset: Option<f64>) -> Self {
        let level = |(band, dbfs): (Band, Option<Db>)| BandLevel {
            hz: band.hz,
            from_hz: band.from,
            to_hz: band.to,
            dbfs,
            db_spl: spl_offset.map(|offset| dbfs.map(|dbfs| dbfs.raised(offset))),
            nominal: band.nominal(),
        };
        let total = octaves.total.map(|total| total.level(Timing::Leq));
        Self { bands: octaves.levels(Timing::Leq).map(level).collect(), total }
    }

    pub(super) fn print(&self, request: &Request) -> io::Result<()> {
        let Request { fraction, weighting, calibration, analysis, .. } = request;
        let row = |name: String, level: Option<Db>| {
            [name, level.map_or("none".to_owned(), |level| format!("{:.2}", calibration.shown(level)))]
        };
        let bands = self.bands.iter().map(|band| row(band.nominal.to_string(), band.dbfs));
        let title = format!("{fraction}, {weighting}-weighted, channel {}", analysis.channel);
        print_table([&title, calibration.unit()], 1, bands.chain([row("Total".to_owned(), self.total)]))
    }
}

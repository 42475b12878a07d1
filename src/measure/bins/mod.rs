//! `export spectrogram`: the level of every bin of every window.

use std::io;

use super::offer::Exporter;
use super::series::{self, SeriesRows, WindowRun};
use super::{Destination, Export, Measure, MeasureError, Request, SharedFlag, Start};
use crate::backend::{Compute, Job, Values};
use crate::settings::{Channel, Transform};
use crate::table::{Columns, Table};
use crate::units::{Db, Hz, Power};

pub(super) const MEASURE: Measure = Measure {
    export: Some(Export {
        endings: Export::TABLES,
        uses: &[SharedFlag::Calibration, SharedFlag::SplOffset, SharedFlag::Density],
        start: export,
    }),
    ..Measure::named("spectrogram")
};

fn export(request: &Request, start: Start, destination: Destination) -> Result<Exporter, MeasureError> {
    let (Request { analysis, calibration, .. }, rate) = (request, start.format.rate);
    let transform = analysis.transform(rate);
    let hz: Vec<_> =
        (0..transform.bin_count()).map(|bin| Hz(bin as f64 * rate.hz() / transform.length as f64)).collect();
    let bandwidth =
        if request.density { transform.noise_bins() * transform.bins(rate).spacing().0 } else { 1.0 };
    let offset = |&hz: &Hz| Power(calibration.gain(hz) / bandwidth).db().0 + calibration.offset();
    let rows = BinRows {
        transform,
        channel: analysis.channel,
        offsets: hz.iter().map(offset).collect(),
        hz,
        values: Values::default(),
    };
    series::start(rows, analysis.grid(rate), start, destination)
}

struct BinRows {
    transform: Transform,
    channel: Channel,
    hz: Vec<Hz>,
    /// What is added to each bin's level, in dB.
    offsets: Vec<f64>,
    values: Values,
}

impl SeriesRows for BinRows {
    fn columns(&self) -> Columns {
        Columns {
            headings: self.hz.iter().map(|hz| hz.0.to_string()).collect(),
            precision: self.transform.precision,
            timed: false,
        }
    }

    fn height(&self) -> usize {
        self.hz.len()
    }

    fn write(&mut self, compute: &Compute, run: &WindowRun<'_>, table: &mut Table) -> io::Result<()> {
        compute.run(
            &Job::new(self.transform, run.signal(self.channel), run.windows).in_decibels(),
            &mut self.values,
        );
        self.values.columns().enumerate().try_for_each(|(index, levels)| {
            run.push(index, levels.zip(&self.offsets).map(|(level, &by)| Some(Db(level).raised(by).0)), table)
        })
    }
}

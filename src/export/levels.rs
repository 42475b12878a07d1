//! The levels of bins or bands as the rows of a table.

use std::io;

use super::Quantity;
use super::table::Columns;
use crate::analysis::band_powers::BandPowers;
use crate::analysis::bands;
use crate::backend::{Compute, Job, Values};
use crate::dsp::Windows;
use crate::settings::calibration::Calibration;
use crate::settings::{AnalysisSettings, Transform};
use crate::tape::Signal;
use crate::units::{Db, Hz, Power, SampleRate};

pub(super) struct LevelRows {
    transform: Transform,
    rate: SampleRate,
    cells: Cells,
}

enum Cells {
    Bins {
        /// What is added to each bin's level, in dB.
        offsets: Vec<f64>,
        values: Values,
    },
    Bands {
        powers: BandPowers,
        /// For each band, whether it lies below Nyquist and so has a value.
        present: [bool; 3],
        /// With this, the levels come again in dB SPL.
        spl_offset: Option<f64>,
    },
}

impl LevelRows {
    pub(super) fn new(quantity: Quantity, settings: &AnalysisSettings, rate: SampleRate) -> Self {
        let (transform, edges) = (settings.transform(rate), settings.crossovers.edges(rate));
        let bins =
            |offset| Cells::Bins { offsets: vec![offset; transform.bin_count()], values: Values::default() };
        let cells = match quantity {
            Quantity::Bands => Cells::Bands {
                powers: BandPowers::new(transform, rate, settings.crossovers),
                present: [0, 1, 2].map(|band| edges[band] < edges[band + 1]),
                spl_offset: None,
            },
            Quantity::Density => {
                bins(-10.0 * (transform.noise_bins() * transform.bins(rate).spacing().0).log10())
            }
            _ => bins(0.0),
        };
        Self { transform, rate, cells }
    }

    pub(super) fn calibrate(&mut self, calibration: &Calibration) {
        let frequencies = self.frequencies();
        match &mut self.cells {
            Cells::Bins { offsets, .. } => offsets.iter_mut().zip(frequencies).for_each(|(offset, hz)| {
                *offset += Power(calibration.gain(hz)).db().0 + calibration.offset();
            }),
            Cells::Bands { powers, spl_offset, .. } => {
                powers.correct(calibration.response.as_ref());
                *spl_offset = calibration.spl_offset;
            }
        }
    }

    fn frequencies(&self) -> impl Iterator<Item = Hz> + use<> {
        let (rate, length) = (self.rate.hz(), self.transform.length as f64);
        (0..self.transform.bin_count()).map(move |bin| Hz(bin as f64 * rate / length))
    }

    /// The number of levels that are measured for a row.
    pub(super) fn width(&self) -> usize {
        match self.cells {
            Cells::Bins { .. } => self.transform.bin_count(),
            Cells::Bands { .. } => bands::NAMES.len(),
        }
    }

    /// Bands are headed by their names, and bins by their frequencies in hertz.
    pub(super) fn columns(&self) -> Columns {
        let (headings, timed) = match self.cells {
            Cells::Bins { .. } => (self.frequencies().map(|hz| hz.0.to_string()).collect(), false),
            Cells::Bands { spl_offset, .. } => {
                let units = ["dbfs"].into_iter().chain(spl_offset.map(|_| "db_spl"));
                (units.flat_map(|unit| bands::NAMES.map(|name| format!("{name}_{unit}"))).collect(), true)
            }
        };
        Columns { headings, precision: self.transform.precision, timed }
    }

    /// Gives `write` the index and the cells of each of `windows`.
    pub(super) fn measure(
        &mut self,
        compute: &mut Compute,
        signal: Signal<'_>,
        windows: Windows,
        mut write: impl FnMut(usize, &mut dyn Iterator<Item = Option<f64>>) -> io::Result<()>,
    ) -> io::Result<()> {
        match &mut self.cells {
            Cells::Bins { offsets, values } => {
                compute.run(&Job::new(self.transform, signal, windows).in_decibels(), values);
                values.columns().enumerate().try_for_each(|(index, levels)| {
                    write(index, &mut levels.zip(&*offsets).map(|(level, &by)| Some(Db(level).raised(by).0)))
                })
            }
            Cells::Bands { powers, present, spl_offset } => {
                powers.each(compute, signal, windows).into_iter().enumerate().try_for_each(
                    |(index, powers)| {
                        let cells = |by| {
                            [0, 1, 2].map(|band| present[band].then(|| Power(powers[band]).db().raised(by).0))
                        };
                        write(index, &mut [0.0].into_iter().chain(*spl_offset).flat_map(cells))
                    },
                )
            }
        }
    }
}

//! The public API. Every item here is a lasting promise, so it wraps the crate's own types.

mod error;
mod options;
mod spectrogram;

use std::fmt;
use std::time::Instant;

pub use options::Options;
pub use spectrogram::Spectrogram;

pub use self::error::Error;
use crate::backend::Compute;
use crate::measure::Measurement;
use crate::measure::bands::Bands;
use crate::settings::{AnalysisSettings, DeviceChoice};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, SampleRate};

/// The samples that [`Analyzer::bands`] copies at a time.
const BLOCK: usize = 1 << 22;

/// The RMS level of one band.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// The lower edge.
    pub from_hz: f64,
    /// The upper edge, which is never above Nyquist.
    pub to_hz: f64,
    /// The level, where a full-scale sine reads 0 and silence −300.
    /// It is `None` for a band wholly above Nyquist, or when there are no samples.
    pub dbfs: Option<f64>,
}

/// An open compute device. It keeps its plans and buffers, so reuse it.
pub struct Analyzer {
    compute: Compute,
    device_name: String,
    /// Whether the CPU may stand in for a device that lacks a precision.
    is_auto: bool,
}

impl Analyzer {
    /// Opens a device: `auto` (the best working GPU, or else the CPU), `cpu`, `gpu`, `opencl`, or an id or
    /// part of a name that `hertzfall devices` lists.
    pub fn new(device: &str) -> Result<Self, Error> {
        let Ok(choice) = device.parse();
        Compute::open(&choice)
            .map(|compute| Self {
                device_name: compute.device().name,
                compute,
                is_auto: choice == DeviceChoice::Auto,
            })
            .map_err(|error| Error::Device(error.to_string()))
    }

    /// The name of the device that did the last analysis or, before any, of the one that was opened.
    pub fn device_name(&self) -> &str {
        &self.device_name
    }

    /// What a user should be told since the last call. If a device fails, the CPU takes over and this says why.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.compute.new_notices()
    }

    /// The level of every bin of every window of mono `samples`.
    pub fn spectrogram(&mut self, samples: &[f32], options: &Options) -> Result<Spectrogram, Error> {
        let (settings, rate) = self.accept(samples, options)?;
        let spectrogram = Spectrogram::of(samples, &settings, rate, &self.compute);
        self.device_name = self.compute.device().name;
        Ok(spectrogram)
    }

    fn accept(
        &mut self,
        samples: &[f32],
        options: &Options,
    ) -> Result<(AnalysisSettings, SampleRate), Error> {
        let (settings, rate) = options.checked()?;
        if !self.is_auto {
            self.compute
                .insist_on(settings.transform(rate))
                .map_err(|error| Error::Device(error.to_string()))?;
        }
        let fault = samples.iter().position(|sample| !sample.is_finite());
        fault.map_or(Ok((settings, rate)), |index| Err(Error::NotFinite(index)))
    }

    /// The low, mid and high levels of mono `samples`. Their powers add up to the samples' RMS level.
    pub fn bands(&mut self, samples: &[f32], options: &Options) -> Result<[Band; 3], Error> {
        let (settings, rate) = self.accept(samples, options)?;
        let (tape, mut bands) = (Tape::new(Format::float(rate.0, 1)), Bands::new(&settings, rate, Frame(0)));
        for block in samples.chunks(BLOCK) {
            tape.append(block, Instant::now());
            bands.add(&self.compute, &tape, tape.span().end);
            tape.forget_before(bands.needed_from());
        }
        let levels = bands.finish(&self.compute, &tape, tape.span().end);
        self.device_name = self.compute.device().name;
        Ok(levels.map(|band| Band {
            from_hz: band.from_hz.0,
            to_hz: band.to_hz.0,
            dbfs: band.dbfs.map(|Db(db)| db),
        }))
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analyzer").field("device", &self.device_name()).finish()
    }
}

//! The settings of an analysis, as another program gives them.

use super::Error;
use crate::invalid::Invalid;
use crate::settings::{AnalysisSettings, Precision, Step};
use crate::tape::{Encoding, Format};
use crate::units::{Hz, SampleRate};

/// How samples are analysed. The defaults and the limits are the command line's.
///
/// A value outside its limits is reported by the analysis that is given these options.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Options {
    rate: SampleRate,
    settings: Result<AnalysisSettings, Invalid>,
}

impl Options {
    /// The defaults for audio at `sample_rate` Hz.
    pub fn new(sample_rate: u32) -> Self {
        let rate = SampleRate(sample_rate);
        Self { rate, settings: Format::new(rate, 1, Encoding::Float).map(|_| AnalysisSettings::default()) }
    }

    /// The window's length: 16 to 1048576, with no prime factor above 13. The default is the power of two
    /// nearest 85 ms, within 256 to 8192.
    pub fn fft(self, frames: usize) -> Self {
        self.with(|settings| Ok(AnalysisSettings { fft: Some(frames.try_into()?), ..settings }))
    }

    /// The percentage of a window that the next one shares, in place of a hop. The default is 75.
    pub fn overlap(self, percent: f64) -> Self {
        self.with(|settings| Ok(AnalysisSettings { step: Step::Overlap(percent), ..settings }))
    }

    /// The distance from one window to the next, in place of an overlap.
    pub fn hop(self, frames: u32) -> Self {
        self.with(|settings| Ok(AnalysisSettings { step: Step::Hop(frames), ..settings }))
    }

    /// The window function: `hann` (the default), `rectangular`, `hamming`, `blackman`, `blackman-harris`,
    /// `nuttall`, `flat-top`, `kaiser`, `kaiser:BETA` or `gaussian`.
    pub fn window(self, name: &str) -> Self {
        self.with(|settings| Ok(AnalysisSettings { window: name.parse()?, ..settings }))
    }

    /// Pads each window with zeros to this many times its length, from 1 to 16.
    pub fn pad(self, factor: usize) -> Self {
        self.with(|settings| Ok(AnalysisSettings { pad: factor, ..settings }))
    }

    /// Whether the transforms run in `f64`. The default is `f32`.
    pub fn double_precision(self, is_double: bool) -> Self {
        let precision = if is_double { Precision::F64 } else { Precision::F32 };
        self.with(|settings| Ok(AnalysisSettings { precision, ..settings }))
    }

    /// The frequencies between the three bands. The defaults are 250 and 4000 Hz.
    pub fn crossovers(self, low_hz: f64, high_hz: f64) -> Self {
        self.with(|settings| {
            Ok(AnalysisSettings { crossovers: [Hz(low_hz), Hz(high_hz)].try_into()?, ..settings })
        })
    }

    fn with(self, change: impl FnOnce(AnalysisSettings) -> Result<AnalysisSettings, Invalid>) -> Self {
        Self { settings: self.settings.and_then(change), ..self }
    }

    pub(super) fn checked(&self) -> Result<(AnalysisSettings, SampleRate), Error> {
        let checked =
            self.settings.clone().and_then(|settings| settings.check().map(|()| (settings, self.rate)));
        checked.map_err(|Invalid(reason)| Error::Options(reason))
    }
}

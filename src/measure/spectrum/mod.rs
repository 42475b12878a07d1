//! The Spectrum tab's measurement: each bin's average, maximum and percentiles.

mod gauge;
mod live;
mod percentiles;
pub(crate) mod persistence;
mod report;
pub(crate) mod settings;
#[cfg(test)]
mod tests;

pub(crate) use self::gauge::{Spectra, SpectrumGauge, SpectrumRecipe};
pub(crate) use self::live::{LiveSpectrum, Spectrum};
pub(super) use self::report::MEASURE;

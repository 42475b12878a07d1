//! Fractional-octave levels, with each band at the resolution that it needs.

mod gauge;
mod meter;
mod plan;
mod report;
mod scale;
pub(crate) mod settings;
#[cfg(test)]
mod tests;
mod tier;

pub(crate) use self::gauge::{Octaves, OctavesGauge, Powers};
pub(super) use self::report::MEASURE;
pub(crate) use self::scale::{Band, nominal_third};

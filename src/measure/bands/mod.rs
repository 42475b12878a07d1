//! The low, mid and high bands: over a span, at intervals, and as live meters.

mod interval;
pub(crate) mod meters;
mod powers;
mod report;
mod span;

pub(crate) use self::interval::IntervalBands;
pub(super) use self::report::MEASURE;
pub(crate) use self::report::ShownBand;
pub(crate) use self::span::{BandLevel, Bands, NAMES, even_hop};

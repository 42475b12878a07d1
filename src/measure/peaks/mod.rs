//! The tones in a sound: their frequencies and levels, their series, hum and feedback.

mod bass;
mod channels;
mod feedback;
mod gauge;
mod list;
mod lobe;
mod log;
mod pick;
mod report;
mod row;
mod series;
mod statistics;
#[cfg(test)]
mod tests;

pub(crate) use log::RingLog;

pub(crate) use self::feedback::Ring;
pub(crate) use self::gauge::{Peaks, PeaksGauge, PeaksRecipe, Scope};
pub(super) use self::lobe::Lobe;
pub(super) use self::report::MEASURE;
pub(crate) use self::report::csv;
pub(crate) use self::row::PeakRow;

//! The traces that lossy encoding, resampling and padding leave in audio. `docs/development/methods.md` has the methods.

mod depth;
mod gauge;
mod holes;
mod report;
mod shelf;

pub(crate) use self::gauge::{Bandwidth, BandwidthSearch};
pub(super) use self::report::MEASURE;

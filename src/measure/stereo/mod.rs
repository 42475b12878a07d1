//! How channels 1 and 2 relate: their correlation, their balance, and the side against the mid.

mod bands;
mod gauge;
mod products;
mod report;
#[cfg(test)]
mod tests;

pub(crate) use self::gauge::{Stereo, StereoGauge, StereoRecipe};
pub(crate) use self::products::Products;
pub(super) use self::report::MEASURE;

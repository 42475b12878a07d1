//! Measurements, one to a file.

pub(crate) mod bands;
pub(crate) mod levels;

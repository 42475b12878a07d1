//! Measurements, one to a file.

pub(crate) mod average;
pub(crate) mod band_powers;
pub(crate) mod bands;
pub(crate) mod bandwidth;
pub(crate) mod calibrator;
pub(crate) mod distortion;
pub(crate) mod gauge;
pub(crate) mod health;
pub(crate) mod interval;
pub(crate) mod levels;
pub(crate) mod loudest;
pub(crate) mod loudness;
pub(crate) mod meters;
pub(crate) mod octaves;
pub(crate) mod peaks;
pub(crate) mod persistence;
pub(crate) mod pitch;
pub(crate) mod selection;
pub(crate) mod spectra;
pub(crate) mod spectrum;
pub(crate) mod sweep;
pub(crate) mod trace;
pub(crate) mod transfer;

/// The time constant of live readings, in seconds. It is a sound level meter's "Fast".
const FAST: f64 = 0.125;

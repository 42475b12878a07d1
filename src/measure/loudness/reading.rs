//! What a loudness meter reads, and its units.

use super::{History, Point};
use crate::units::{Db, Power};

/// Quieter blocks don't count, in LUFS.
pub(super) const ABSOLUTE_GATE: f64 = -70.0;

/// The loudness of a K-weighted mean square of 1, in LUFS.
pub(super) const UNIT_LOUDNESS: f64 = -0.691;

pub(super) fn lufs_from_power(power: f64) -> Db {
    Power(power * Db(UNIT_LOUDNESS).power().0).db()
}

/// Levels are in LUFS. One is missing while the audio is too short for it, or too quiet to pass the gate.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loudness {
    pub(crate) present: Point,
    pub(crate) greatest: Point,
    pub(crate) integrated: Option<Db>,
    /// In LU.
    pub(crate) range: Option<f64>,
    /// In dBTP.
    pub(crate) true_peak: Option<Db>,
    /// Of the first two channels, from −1 to 1, if both have sound.
    pub(crate) correlation: Option<f64>,
    /// The same for the last 400 ms.
    pub(crate) present_correlation: Option<f64>,
    pub(crate) history: History,
}

//! The level of the noise under whatever else happens.

use crate::dsp::Windows;
use crate::units::{Frames, Span};
/// The share of the time for which the noise must be all that there is.
const QUIET_SHARE: f64 = 0.25;

/// The number of standard deviations at which a normal distribution has that share below it.
const QUIET_DEVIATIONS: f64 = -0.674;

/// How many independent powers the mean of so many neighbouring bins of a Hann window is worth.
pub(super) fn degrees_of(bins: f64) -> f64 {
    ((bins + 0.75) / 2.0).max(1.0)
}

/// The power, over its mean, that noise with so many `degrees` exceeds as often as a normal value exceeds so many
/// `deviations`. This is Wilson and Hilferty's cube.
pub(super) fn ratio_at(deviations: f64, degrees: f64) -> f64 {
    (1.0 - 1.0 / (9.0 * degrees) + deviations / (3.0 * degrees.sqrt())).powi(3)
}

/// Judges by the quietest of `powers`, of which there is at least one.
pub(super) fn mean_of_noise(powers: &mut [f64], degrees: f64) -> f64 {
    let rank = (QUIET_SHARE * powers.len() as f64) as usize;
    *powers.select_nth_unstable_by(rank, f64::total_cmp).1 / ratio_at(QUIET_DEVIATIONS, degrees)
}

/// Up to `most` windows of `size`, evenly over `span`, which has room for one. They overlap by at most half.
pub(super) fn spread(span: Span, size: usize, most: usize) -> Windows {
    let room = span.length().count() - size;
    let hop = (room / (most - 1)).max(size / 2);
    Windows { start: span.start, hop: Frames::of(hop), count: (room / hop + 1).min(most) }
}

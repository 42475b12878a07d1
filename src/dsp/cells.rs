//! Reassignment: where a bin's power really lies, and the cells that it is summed into.
//!
//! A bin of X, the usual transform, is moved with the help of two more: Xd, under the window's derivative,
//! and Xt, under the window times time. Its frequency is off by −Im(Xd/X), and its time by Re(Xt/X).
//!
//! Noise and leakage make the bins of one tone disagree a little, which would spread it over several rows in a
//! close view, and lower its level. So a bin follows its *leader*, the stronger of the two bins on either side
//! of its frequency, when the two agree on that frequency.

use std::f64::consts::TAU;

use super::{Bins, FrequencyAxis, Window};
use crate::units::Frames;

/// How far from an axis a bin may lie and still be moved on to it, in bins of an unpadded transform.
const CATCHMENT: usize = 16;

/// Cells that are one row of a picture high and one hop long, each centred on a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cells {
    pub(crate) height: usize,
    /// The bins that may land in a row.
    pub(crate) first_bin: usize,
    pub(crate) bin_count: usize,
    /// The bottom of the axis, in whole bins and a fraction, since `f32` couldn't hold their sum.
    pub(crate) origin: (i32, f32),
    /// A distance `d` above the origin lies in row `scale · ln(1 + bend · d)`, or with no bend `scale · d`.
    pub(crate) bend: f32,
    pub(crate) scale: f32,
    /// Scales bin powers as for a band, so that a tone's bins add up to its power.
    pub(crate) weight: f32,
    /// How far a bin's frequency may lie from its leader's, in bins.
    pub(crate) agreement: f32,
}

impl Cells {
    /// Round frequencies often lie on the edge between two rows, where rounding would make a tone flicker.
    /// So everything is moved up by this part of a row.
    pub(crate) const ROW_NUDGE: f32 = 0.0137;
    /// Likewise for a click on the edge between two cells, in frames.
    pub(crate) const FRAME_NUDGE: f32 = 0.25;

    /// `height` rows along `axis`, for a window of `size` frames and a noise bandwidth of `noise_bins`.
    pub(crate) fn new(bins: Bins, size: usize, noise_bins: f64, axis: FrequencyAxis, height: usize) -> Self {
        let spacing = bins.spacing().0;
        let [low, high] = [axis.low, axis.high].map(|hz| hz.0 / spacing);
        let bend = axis.scale.knee().map_or(0.0, |knee| 1.0 / (low + knee / spacing));
        let extent = if bend > 0.0 { (bend * (high - low)).ln_1p() } else { high - low };
        let (margin, last) = (CATCHMENT * bins.length / size, bins.length / 2);
        let first_bin = (low as usize).saturating_sub(margin).min(last - 1);
        Self {
            height,
            first_bin,
            bin_count: (high as usize + margin).min(last) + 1 - first_bin,
            origin: (low as i32, low.fract() as f32),
            bend: bend as f32,
            scale: (height as f64 / extent) as f32,
            weight: (1.0 / noise_bins) as f32,
            agreement: 0.05 * bins.length as f32 / size as f32,
        }
    }

    /// How many cells to each side a window of `size` frames can send power.
    pub(crate) fn reach(size: usize, hop: Frames) -> usize {
        (size + hop.count() - 1) / (2 * hop.count())
    }

    /// The tapers of X, Xd and Xt for a transform of `length`. They make Xd/X count bins, and Xt/X windows.
    pub(crate) fn tapers(window: Window, size: usize, length: usize) -> [Vec<f64>; 3] {
        let plain = window.coefficients(size);
        let slopes = window.slopes(size).iter().map(|slope| slope * length as f64 / TAU).collect();
        let time = |index: usize| (index as f64 - (size / 2) as f64) / size as f64;
        let timed = plain.iter().enumerate().map(|(index, weight)| weight * time(index)).collect();
        [plain, slopes, timed]
    }
}

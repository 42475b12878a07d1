//! The level range that suits what a picture shows.

use super::{Level, Picture};
use crate::settings::LevelRange;

/// The shares of the levels that lie below the range, and above it.
const BELOW: f64 = 0.2;
const ABOVE: f64 = 0.0002;
/// The least and the greatest width of the range, in dB.
const WIDTHS: [f64; 2] = [50.0, 90.0];
/// The least width of a range over the background.
const LEAST_EXCESS: f64 = 25.0;
/// The ends of the range are multiples of this many dB.
const STEP: f64 = 5.0;

/// How often each whole dB occurs in some pictures.
pub(crate) struct AutoRange([u32; 512]);

impl AutoRange {
    pub(crate) fn of<'a, 'b: 'a>(pictures: impl IntoIterator<Item = &'a Picture<'b>>) -> Self {
        let (mut counts, mut levels) = ([0; 512], Vec::new());
        for picture in pictures {
            for pixel in picture.sampled_pixels() {
                picture.shown_levels(&picture.recipe(pixel), &mut levels);
                levels.iter().for_each(|level| counts[usize::from(level.0 / Level::steps_from_db(1.0))] += 1);
            }
        }
        // Silence, which is most of a reassigned picture, says nothing about the floor. Nor does what fades into it.
        counts[..100].fill(0);
        Self(counts)
    }

    /// The range from near the floor to the loudest levels, unless all is silent. Where little rises above the
    /// floor, the bright colours go unused, so that steady noise stays dark.
    pub(crate) fn range(&self, is_over_background: bool) -> Option<LevelRange> {
        let high = self.level_at(1.0 - ABOVE)? + STEP / 2.0;
        let (low, least_width) = match is_over_background {
            true => (0.0, LEAST_EXCESS),
            false => (self.level_at(BELOW)?.max(high - WIDTHS[1]), WIDTHS[0]),
        };
        [low, high.clamp(low + least_width, low + WIDTHS[1])]
            .map(|db| (db / STEP).round() * STEP)
            .try_into()
            .ok()
    }

    /// The level that this share of the levels lie below, in dB.
    fn level_at(&self, share: f64) -> Option<f64> {
        let (limit, mut seen) = (share * f64::from(self.0.iter().sum::<u32>()), 0);
        let index = self.0.iter().position(|count| {
            seen += count;
            f64::from(seen) > limit
        })?;
        Some(Level::default().db().0 + index as f64 + 0.5)
    }
}

//! The steady sound under a picture.

use super::layer::Level;
use super::picture::Picture;
use crate::units::Db;

/// No row's background is taken to lie more than this many dB below the loudest row's.
const DEEPEST: f64 = 70.0;

/// The median level of each of a picture's rows, from the lowest frequency up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Background(Vec<Level>);

impl Background {
    /// Whether the two differ by less than 1.5 dB on average.
    pub(crate) fn is_near(&self, other: &Self) -> bool {
        let total: usize =
            self.0.iter().zip(&other.0).map(|(own, other)| usize::from(own.0.abs_diff(other.0))).sum();
        self.0.len() == other.0.len() && total < self.0.len() * usize::from(Level::steps_from_db(1.5))
    }

    /// `None` until the picture has some sound.
    pub(crate) fn of(picture: &Picture<'_>) -> Option<Self> {
        let (mut rows, mut levels) = (Vec::<Vec<Level>>::new(), Vec::new());
        for pixel in picture.sampled_pixels() {
            picture.levels(&picture.recipe(pixel), &mut levels);
            rows.resize(rows.len().max(levels.len()), Vec::new());
            // Empty cells of a reassigned picture, and digital silence, are no part of the noise.
            let sounding = rows.iter_mut().zip(&levels).filter(|(_, level)| level.db() > Db(-200.0));
            sounding.for_each(|(row, &level)| row.push(level));
        }
        let median = |mut row: Vec<Level>| {
            let middle = row.len() / 2;
            (!row.is_empty()).then(|| *row.select_nth_unstable(middle).1)
        };
        let medians: Vec<_> = rows.into_iter().map(median).collect();
        let floor = Level(medians.iter().flatten().max()?.0.saturating_sub(Level::steps_from_db(DEEPEST)));
        Some(Self(medians.into_iter().map(|median| median.unwrap_or(floor).max(floor)).collect()))
    }
}

impl Picture<'_> {
    /// This picture with each level shown as its height over the background, which takes the place of any tilt.
    pub(crate) fn over(self, background: Option<&Background>) -> Self {
        match background {
            Some(Background(levels)) => self.over_floor(levels),
            None => self,
        }
    }
}

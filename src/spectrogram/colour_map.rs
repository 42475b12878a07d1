//! The colour of every level.

use super::Level;
use crate::plot::{Rgba, palette_colour};
use crate::settings::{LevelRange, Palette};

/// A palette spread over a range of levels, as a table small enough for a core's first cache.
pub(crate) struct ColourMap(Box<[Rgba; Self::SIZE]>);

impl ColourMap {
    /// Eight levels, which is 1/16 dB, share an entry.
    const SHIFT: u32 = 3;
    const SIZE: usize = 1 << (u16::BITS - Self::SHIFT);

    pub(crate) fn new(palette: Palette, range: LevelRange) -> Self {
        Self(Box::new(std::array::from_fn(|entry| {
            let level = Level((entry << Self::SHIFT) as u16);
            palette_colour(palette, range.position_from_db(level.db().0))
        })))
    }

    pub(crate) fn colour(&self, level: Level) -> Rgba {
        self.0[usize::from(level.0 >> Self::SHIFT)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gray_is_linear_in_decibels_with_white_loudest() {
        let map = ColourMap::new(Palette::Gray, LevelRange::default());
        let grays = [-300.0, -120.0, -80.0, 0.0, 40.0].map(|db| map.colour(Level::from_db(db))[0]);
        assert_eq!(grays, [0, 0, 85, 255, 255]);
    }
}

//! From levels to colours.

use super::Level;
use crate::settings::{LevelRange, Palette};

/// Red, green, blue and alpha, in sRGB.
pub(crate) type Rgba = [u8; 4];

/// The colour at `position`, which runs from 0 for the quietest level to 1 for the loudest.
pub(crate) fn palette_colour(palette: Palette, position: f64) -> Rgba {
    let gradient = match palette {
        Palette::Magma => colorous::MAGMA,
        Palette::Inferno => colorous::INFERNO,
        Palette::Viridis => colorous::VIRIDIS,
        Palette::Cividis => colorous::CIVIDIS,
        Palette::Turbo => colorous::TURBO,
        Palette::Gray => {
            let gray = (position * 255.0).round() as u8;
            return [gray, gray, gray, 255];
        }
    };
    let colorous::Color { r, g, b } = gradient.eval_continuous(position);
    [r, g, b, 255]
}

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

//! From levels to colours.

use crate::settings::Palette;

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

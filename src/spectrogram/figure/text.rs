//! Lines of text as pixels: in the program's own type, and in the system's for scripts which that lacks.

use std::sync::Arc;

use cosmic_text::fontdb::{Database, Source};
use cosmic_text::{
    Attrs, Buffer, Color, Family, FontSystem, Metrics, PhysicalGlyph, Shaping, SwashCache, Weight,
};

use crate::plot::look::{BOLD_FONT, REGULAR_FONT};

pub(super) struct Typesetter {
    fonts: FontSystem,
    glyphs: SwashCache,
    has_system_fonts: bool,
}

/// Glyphs from the left end of their baseline.
pub(super) struct Line {
    glyphs: Vec<PhysicalGlyph>,
    pub(super) width: i32,
}

impl Typesetter {
    pub(super) fn new() -> Self {
        Self::with_fonts(false)
    }

    fn with_fonts(has_system_fonts: bool) -> Self {
        let mut fonts = Database::new();
        for font in [REGULAR_FONT, BOLD_FONT] {
            fonts.load_font_source(Source::Binary(Arc::new(font)));
        }
        if has_system_fonts {
            fonts.load_system_fonts();
        }
        let fonts = FontSystem::new_with_locale_and_db(String::new(), fonts);
        Self { fonts, glyphs: SwashCache::new(), has_system_fonts }
    }

    /// `size` is the em, in pixels.
    pub(super) fn lay_out(&mut self, text: &str, size: f32, is_bold: bool) -> Line {
        let style = Attrs::new().family(Family::Name("Inter")).weight(if is_bold {
            Weight::SEMIBOLD
        } else {
            Weight::NORMAL
        });
        let mut buffer = Buffer::new_empty(Metrics::new(size, size));
        buffer.set_text(&text.replace(char::is_control, " "), &style, Shaping::Advanced, None);
        buffer.shape_until_scroll(&mut self.fonts, false);
        let Some(run) = buffer.layout_runs().next() else { return Line { glyphs: Vec::new(), width: 0 } };
        // Finding the system's fonts takes longer than drawing a picture, so it waits until one is needed.
        if !self.has_system_fonts && run.glyphs.iter().any(|glyph| glyph.glyph_id == 0) {
            *self = Self::with_fonts(true);
            return self.lay_out(text, size, is_bold);
        }
        Line {
            glyphs: run.glyphs.iter().map(|glyph| glyph.physical((0.0, 0.0), 1.0)).collect(),
            width: run.line_w.ceil() as i32,
        }
    }

    /// The pixels that a line touches, and how much of each it covers.
    pub(super) fn pixels(&mut self, line: &Line) -> Vec<([i32; 2], f32)> {
        let mut pixels = Vec::new();
        for glyph in &line.glyphs {
            self.glyphs.with_pixels(&mut self.fonts, glyph.cache_key, Color::rgb(0, 0, 0), |x, y, colour| {
                pixels.push(([glyph.x + x, glyph.y + y], f32::from(colour.a()) / 255.0));
            });
        }
        pixels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_script_is_set_in_a_font_that_has_it() {
        let mut typesetter = Typesetter::new();
        typesetter.lay_out("Owl, сова, −3 dB", 14.0, true);
        assert!(!typesetter.has_system_fonts);
        let line = typesetter.lay_out("ינשוף بومة", 14.0, true);
        assert!(line.glyphs.iter().all(|glyph| glyph.cache_key.glyph_id != 0));
        assert!(typesetter.pixels(&line).iter().any(|(_, cover)| *cover > 0.9));
    }
}

//! An image to draw rectangles and text on.

use std::io::Write;
use std::ops::Range;

use ab_glyph::{Font, FontRef, Glyph, InvalidFont, PxScale, ScaleFont, point};

use crate::plot::look::{BOLD_FONT, REGULAR_FONT, Rgb};

/// How text looks.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The em, in pixels.
    pub(super) size: f32,
    pub(super) is_bold: bool,
    pub(super) colour: Rgb,
}

/// The part of a line of text that lies at its place.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Left,
    Centre,
    Right,
}

/// Pixels from the top left corner. What is drawn beyond the edges is left out.
pub(super) struct Canvas {
    size: [i32; 2],
    pixels: Vec<Rgb>,
    /// Regular and bold.
    fonts: [FontRef<'static>; 2],
}

impl Canvas {
    pub(super) fn new(size: [usize; 2], ground: Rgb) -> Result<Self, InvalidFont> {
        let fonts = [FontRef::try_from_slice(REGULAR_FONT)?, FontRef::try_from_slice(BOLD_FONT)?];
        Ok(Self { size: size.map(|side| side as i32), pixels: vec![ground; size[0] * size[1]], fonts })
    }

    fn pixel(&mut self, x: i32, y: i32) -> Option<&mut Rgb> {
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        is_inside.then(|| &mut self.pixels[(y * self.size[0] + x) as usize])
    }

    pub(super) fn set(&mut self, x: i32, y: i32, colour: Rgb) {
        if let Some(pixel) = self.pixel(x, y) {
            *pixel = colour;
        }
    }

    /// Lays `colour` over one pixel, with an `opacity` from 0 to 1.
    pub(super) fn blend(&mut self, x: i32, y: i32, colour: Rgb, opacity: f32) {
        for (under, over) in self.pixel(x, y).into_iter().flatten().zip(colour) {
            *under = (f32::from(*under) * (1.0 - opacity) + f32::from(over) * opacity + 0.5) as u8;
        }
    }

    pub(super) fn fill(&mut self, xs: Range<i32>, ys: Range<i32>, colour: Rgb) {
        let [left, right] = [xs.start, xs.end.max(xs.start)].map(|x| x.clamp(0, self.size[0]) as usize);
        for y in ys.start.max(0)..ys.end.min(self.size[1]) {
            self.pixels[(y * self.size[0]) as usize..][left..right].fill(colour);
        }
    }

    /// Draws one line, with the middle of its digits at `y`.
    pub(super) fn text(&mut self, text: &str, [x, y]: [i32; 2], anchor: Anchor, style: Style) {
        let (glyphs, width) = self.lay_out(text, style);
        let left = match anchor {
            Anchor::Left => x,
            Anchor::Centre => x - width / 2,
            Anchor::Right => x - width,
        };
        // Inter's digits are 0.73 em high.
        let baseline = y + (0.365 * style.size).round() as i32;
        for glyph in glyphs {
            let Some(outline) = self.fonts[usize::from(style.is_bold)].outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            let (x, y) = (left + corner.x as i32, baseline + corner.y as i32);
            // Light strokes on a dark ground look thin unless their edges are strengthened.
            outline.draw(|dx, dy, cover| {
                self.blend(x + dx as i32, y + dy as i32, style.colour, cover.clamp(0.0, 1.0).powf(0.75));
            });
        }
    }

    pub(super) fn width_of(&self, text: &str, style: Style) -> i32 {
        self.lay_out(text, style).1
    }

    /// `text`, cut short with an ellipsis if it is wider than `room`.
    pub(super) fn elided(&self, text: &str, style: Style, room: i32) -> String {
        let (glyphs, width) = self.lay_out(text, style);
        if width <= room {
            return text.to_owned();
        }
        let limit = (room - self.width_of("…", style)) as f32;
        let begun = glyphs.partition_point(|glyph| glyph.position.x <= limit);
        text.chars().take(begun.saturating_sub(1)).chain(['…']).collect()
    }

    /// A glyph for each character, from the origin on, and their width.
    fn lay_out(&self, text: &str, style: Style) -> (Vec<Glyph>, i32) {
        let font = &self.fonts[usize::from(style.is_bold)];
        let ems_per_line = font.units_per_em().map_or(1.0, |em| font.height_unscaled() / em);
        let (font, mut x) = (font.as_scaled(PxScale::from(style.size * ems_per_line)), 0.0);
        let place = |character: char| {
            let id = font.glyph_id(if character.is_control() { ' ' } else { character });
            let glyph = id.with_scale_and_position(font.scale, point(x, 0.0));
            x += font.h_advance(id);
            glyph
        };
        (text.chars().map(place).collect(), x.ceil() as i32)
    }

    pub(super) fn write_png(&self, out: impl Write) -> Result<(), png::EncodingError> {
        let mut encoder = png::Encoder::new(out, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        // The default takes longer than analysing a song does, and noise hardly compresses either way.
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()
    }
}

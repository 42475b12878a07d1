//! An image to draw rectangles and text on.

use std::io::Write;
use std::ops::Range;

use super::text::Typesetter;
use crate::plot::look::Rgb;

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
    typesetter: Typesetter,
}

impl Canvas {
    pub(super) fn new(size: [usize; 2], ground: Rgb) -> Self {
        Self {
            size: size.map(|side| side as i32),
            pixels: vec![ground; size[0] * size[1]],
            typesetter: Typesetter::new(),
        }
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
        let line = self.typesetter.lay_out(text, style.size, style.is_bold);
        let left = match anchor {
            Anchor::Left => x,
            Anchor::Centre => x - line.width / 2,
            Anchor::Right => x - line.width,
        };
        // Inter's digits are 0.73 em high.
        let baseline = y + (0.365 * style.size).round() as i32;
        for ([dx, dy], cover) in self.typesetter.pixels(&line) {
            // Light strokes on a dark ground look thin unless their edges are strengthened.
            self.blend(left + dx, baseline + dy, style.colour, cover.powf(0.75));
        }
    }

    pub(super) fn width_of(&mut self, text: &str, style: Style) -> i32 {
        self.typesetter.lay_out(text, style.size, style.is_bold).width
    }

    /// `text`, cut short with an ellipsis if it is wider than `room`.
    pub(super) fn elided(&mut self, text: &str, style: Style, room: i32) -> String {
        // No letter is narrower than a pixel.
        let letters: Vec<char> = text.chars().take(room.max(0) as usize + 1).collect();
        let whole = String::from_iter(&letters);
        if whole.len() == text.len() && self.width_of(text, style) <= room {
            return whole;
        }
        let cut = |count: usize| letters[..count].iter().chain(&['…']).collect::<String>();
        let fitting = Vec::from_iter(1..letters.len())
            .partition_point(|&count| self.width_of(&cut(count), style) <= room);
        cut(fitting)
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

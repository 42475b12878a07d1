//! Which frames each pixel of a picture covers.

use std::ops::Range;

use crate::units::{Frame, Span};

/// Pixel `p` covers the frames from `p · frames_per_pixel` up to the next pixel's.
///
/// Pixels are fixed to the take's clock, so a picture that scrolls only moves and never shimmers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeAxis {
    pub(crate) frames_per_pixel: f64,
    pub(crate) first_pixel: i64,
    pub(crate) width: usize,
}

impl TimeAxis {
    /// `width` pixels that cover `length` frames and end within a pixel of `end`.
    pub(crate) fn ending_at(end: f64, length: f64, width: usize) -> Self {
        let frames_per_pixel = length / width as f64;
        Self { frames_per_pixel, first_pixel: (end / frames_per_pixel).round() as i64 - width as i64, width }
    }

    pub(crate) fn pixels(self) -> Range<i64> {
        self.first_pixel..self.first_pixel + self.width as i64
    }

    /// The frame, with its fraction, at which `pixel` starts.
    pub(crate) fn edge(self, pixel: i64) -> f64 {
        pixel as f64 * self.frames_per_pixel
    }

    /// Every frame that it touches.
    pub(crate) fn span(self) -> Span {
        Span::new(self.span_of(self.first_pixel).start, self.span_of(self.pixels().end - 1).end)
    }

    /// Every frame that `pixel` touches.
    pub(crate) fn span_of(self, pixel: i64) -> Span {
        Span::new(Frame(self.edge(pixel).floor() as i64), Frame(self.edge(pixel + 1).ceil() as i64))
    }

    /// The frame at `position`, which runs from 0 at the left to 1 at the right.
    pub(crate) fn frame_from_position(self, position: f64) -> f64 {
        (self.first_pixel as f64 + position * self.width as f64) * self.frames_per_pixel
    }

    pub(crate) fn position_from_frame(self, frame: f64) -> f64 {
        (frame / self.frames_per_pixel - self.first_pixel as f64) / self.width as f64
    }
}

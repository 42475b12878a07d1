//! A pitch track as a line to draw.

use crate::units::{Frame, Frames, Hz};

/// Points that lie more than this many octaves apart are different notes, and aren't joined.
const LEAP: f64 = 0.15;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contour {
    /// The distance between points while the pitch lasts.
    pub(crate) hop: Frames,
    /// In order of time. Moments without a pitch are left out.
    pub(crate) points: Vec<(Frame, Hz)>,
}

impl Contour {
    /// Red, green and blue: a cyan that stands out from the loud end of every palette.
    pub(crate) const COLOUR: [u8; 3] = [70, 235, 255];

    /// The runs of points that are joined. Each has at least one.
    pub(crate) fn strokes(&self) -> impl Iterator<Item = &[(Frame, Hz)]> {
        self.points.chunk_by(|a, b| b.0 - a.0 <= self.hop && (b.1.0 / a.1.0).log2().abs() < LEAP)
    }
}

//! Where the parts of a figure lie.

use std::ops::Range;

use crate::invalid::Invalid;

const MAX_SIDE: usize = 16_384;
/// The size at which a point is one pixel. Type and margins grow with a larger image.
const BASE_SIZE: [f32; 2] = [1280.0, 720.0];
/// Below this size they shrink, as far as type stays legible.
const SMALL_SIZE: [f32; 2] = [450.0, 300.0];
const LEAST_PIXELS_PER_POINT: f32 = 2.0 / 3.0;
/// The left, right, top and bottom margins and the gap between lanes, in points.
const ROOMY: [f32; 5] = [72.0, 86.0, 88.0, 56.0, 12.0];
const TIGHT: [f32; 5] = [54.0, 72.0, 86.0, 47.0, 6.0];

/// The least width and height of a plot that can be labelled, in pixels.
const LEAST_LABELLED: [i32; 2] = [100, 40];

/// What lies around the plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Margins {
    /// The heading, the axes and the colour bar.
    Labelled,
    None,
}

/// Ranges of pixels, from the top left corner.
pub(super) struct Layout {
    pub(super) margins: Margins,
    pub(super) pixels_per_point: f32,
    /// The columns that every lane shares.
    pub(super) plot_x: Range<i32>,
    /// The rows from the top of the first lane to the bottom of the last.
    pub(super) plot_y: Range<i32>,
    /// The rows of each lane.
    pub(super) lanes: Vec<Range<i32>>,
}

impl Layout {
    pub(super) fn new([width, height]: [usize; 2], lanes: usize, margins: Margins) -> Result<Self, Invalid> {
        require(
            width.max(height) <= MAX_SIDE,
            format!("{width}×{height} is above the limit of {MAX_SIDE} pixels a side"),
        )?;
        require(lanes > 0, "there is no channel to draw".to_owned())?;
        let scale = |size: [f32; 2]| (width as f32 / size[0]).min(height as f32 / size[1]);
        let pixels_per_point = scale(BASE_SIZE).max(scale(SMALL_SIZE).clamp(LEAST_PIXELS_PER_POINT, 1.0));
        if margins == Margins::None {
            require(lanes <= height, format!("{height} rows of pixels leave no room for {lanes} channels"))?;
            let edge = |lane| (lane * height / lanes) as i32;
            let (plot_x, plot_y) = (0..width as i32, 0..height as i32);
            let lanes = (0..lanes).map(|lane| edge(lane)..edge(lane + 1)).collect();
            return Ok(Self { margins, pixels_per_point, plot_x, plot_y, lanes });
        }
        let [left, right, top, bottom, gap] = if pixels_per_point < 1.0 { TIGHT } else { ROOMY }
            .map(|points| (points * pixels_per_point) as i32);
        let (plot_x, room, count) = (left..width as i32 - right, height as i32 - top - bottom, lanes as i32);
        let gap = gap.min(room / count / 8).max(1);
        let pitch = (room + gap) / count;
        require(
            plot_x.end - plot_x.start >= LEAST_LABELLED[0] && room >= LEAST_LABELLED[1],
            format!("{width}×{height} pixels leave no room for the plot and its axes"),
        )?;
        require(pitch > gap, format!("{width}×{height} pixels leave no room for {lanes} channels"))?;
        let lanes = (0..count).map(|lane| top + lane * pitch..top + (lane + 1) * pitch - gap).collect();
        Ok(Self { margins, pixels_per_point, plot_x, plot_y: top..top + count * pitch - gap, lanes })
    }

    pub(super) fn pixels(&self, points: f32) -> i32 {
        (points * self.pixels_per_point).round() as i32
    }
}

/// Refuses a size that is above the limit, or too small for even one lane.
pub(crate) fn check_size(size: [usize; 2], margins: Margins) -> Result<(), Invalid> {
    Layout::new(size, 1, margins).map(drop)
}

fn require(is_met: bool, refusal: String) -> Result<(), Invalid> {
    if is_met { Ok(()) } else { Err(Invalid(refusal)) }
}

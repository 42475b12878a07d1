//! Pictures, without a toolkit: axes, ticks, level tiles and their colouring.

mod auto_range;
mod blend;
mod colours;
mod layer;
pub(crate) mod look;
mod picture;
mod sheets;
pub(crate) mod ticks;
mod time_axis;
mod viewport;

pub(crate) use auto_range::AutoRange;
pub(crate) use blend::Part;
pub(crate) use colours::{ColourMap, Rgba, palette_colour};
pub(crate) use layer::{Column, Layer, LayerKey, Level, Reduction, Rows, Tile};
pub(crate) use picture::{Picture, Recipe};
pub(crate) use time_axis::TimeAxis;
pub(crate) use viewport::Move;

//! Pictures, without a toolkit: axes, ticks, level tiles and their colouring.

mod colours;
mod layer;
pub(crate) mod look;
mod picture;
pub(crate) mod ticks;
mod time_axis;
mod viewport;

pub(crate) use colours::{ColourMap, Rgba, palette_colour};
pub(crate) use layer::{Column, Layer, LayerKey, Level, Rows, Tile};
pub(crate) use picture::{Picture, Recipe};
pub(crate) use time_axis::TimeAxis;
pub(crate) use viewport::Move;

//! What every plot needs, without a toolkit: axes, ticks, palettes and zooming.

mod colours;
pub(crate) mod look;
pub(crate) mod ticks;
mod time_axis;
mod viewport;

pub(crate) use colours::{Rgba, palette_colour};
pub(crate) use time_axis::TimeAxis;
pub(crate) use viewport::Move;

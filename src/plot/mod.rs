//! What every plot needs, without a toolkit: axes, ticks, palettes and zooming.

mod colours;
mod level_fit;
pub(crate) mod look;
pub(crate) mod marks;
pub(crate) mod ticks;
mod time_axis;
mod time_labels;
mod viewport;
pub(crate) mod waveform;

pub(crate) use colours::{Rgba, palette_colour};
pub(crate) use level_fit::LevelFit;
pub(crate) use time_axis::TimeAxis;
pub(crate) use time_labels::TimeLabels;
pub(crate) use viewport::Move;

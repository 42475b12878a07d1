//! The spectrogram: tiles of levels, their cache, painting them, and PNG figures.

mod auto_range;
mod background;
mod blend;
mod cache;
mod calendar;
mod colour_map;
pub(crate) mod figure;
mod layer;
mod long_column;
mod picture;
mod sheets;
mod steady_range;
#[cfg(test)]
mod tests;
mod tiler;

pub(crate) use auto_range::AutoRange;
pub(crate) use background::Background;
pub(crate) use calendar::Calendar;
pub(crate) use colour_map::ColourMap;
pub(crate) use layer::{Column, Layer, LayerKey, Level, Rows, TileRequest};
pub(crate) use long_column::LongColumn;
pub(crate) use picture::{Picture, Recipe};
pub(crate) use steady_range::SteadyRange;
pub(crate) use tiler::Tiler;

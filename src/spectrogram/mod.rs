//! The spectrogram: tiles of levels, their cache, painting them, and PNG figures.

mod auto_range;
mod blend;
mod cache;
mod colour_map;
pub(crate) mod figure;
mod layer;
mod long_column;
mod picture;
mod sheets;
#[cfg(test)]
mod tests;
mod tiler;

pub(crate) use auto_range::AutoRange;
pub(crate) use colour_map::ColourMap;
pub(crate) use layer::{Column, Layer, LayerKey, Level, Rows, TileRequest};
pub(crate) use long_column::LongColumn;
pub(crate) use picture::{Picture, Recipe};
pub(crate) use tiler::Tiler;

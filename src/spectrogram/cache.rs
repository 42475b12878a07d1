//! The layers that have been analysed, within a budget of memory.

use std::mem::size_of;

use super::layer::Tile;
use super::{Column, Layer, LayerKey, Level, TileRequest};

/// The most layers to keep beside those on screen and as many that they replaced.
const SPARE_LAYERS: usize = 12;

pub(super) struct Cache {
    /// The most recently used first.
    layers: Vec<Layer>,
    budget_bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self::with_budget(64 << 20)
    }
}

impl Cache {
    pub(super) fn with_budget(budget_bytes: usize) -> Self {
        Self { layers: Vec::new(), budget_bytes }
    }

    pub(super) fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The layer of `key`, which becomes the most recently used.
    pub(super) fn layer(&mut self, key: LayerKey) -> &mut Layer {
        let known = self.layers.iter().position(|layer| layer.key == key);
        let layer = known.map_or(Layer { key, tiles: Default::default() }, |index| self.layers.remove(index));
        self.layers.insert_mut(0, layer)
    }

    /// What the tiles take when they are full.
    pub(super) fn bytes(&self) -> usize {
        self.layers.iter().map(|layer| layer.tiles.len() * tile_bytes(&layer.key)).sum()
    }

    /// Drops tiles until the budget holds: the oldest layer's first, and never one that is on screen.
    pub(super) fn trim(&mut self, wanted: &[TileRequest]) {
        self.layers.retain(|layer| !layer.tiles.is_empty());
        self.layers.truncate(2 * wanted.len() + SPARE_LAYERS);
        let mut excess = self.bytes().saturating_sub(self.budget_bytes);
        for layer in self.layers.iter_mut().rev() {
            let shown = wanted.iter().find(|wanted| wanted.key == layer.key).map(|wanted| &wanted.columns);
            let (shown, bytes) = (shown.map(Tile::numbers_of).unwrap_or_default(), tile_bytes(&layer.key));
            layer.tiles.retain(|number, _| {
                let is_kept = excess == 0 || shown.contains(number);
                excess = excess.saturating_sub(if is_kept { 0 } else { bytes });
                is_kept
            });
        }
    }
}

fn tile_bytes(key: &LayerKey) -> usize {
    Tile::WIDTH as usize * (size_of::<Column>() + key.rows.count() * size_of::<Level>())
}

//! The columns that are on screen.

use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::FrameRequest;
use crate::engine::snapshot::Snapshot;
use crate::engine::takes::Takes;
use crate::spectrogram::{TileRequest, Tiler};

#[derive(Default)]
pub(super) struct TilesTask {
    tiler: Tiler,
    wanted: Vec<TileRequest>,
}

impl Task for TilesTask {
    fn follow(&mut self, request: &FrameRequest) {
        if self.wanted != request.tiles {
            self.wanted.clone_from(&request.tiles);
            self.tiler.want(request.tiles.clone());
        }
    }

    fn step(&mut self, takes: &Takes, compute: &mut Compute, time: Duration) -> bool {
        let tapes = self
            .wanted
            .chunk_by(|a, b| a.key.tape == b.key.tape)
            .filter_map(|run| takes.tape(run[0].key.tape));
        tapes.into_iter().any(|tape| self.tiler.step(tape, compute, time))
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.layers = self.tiler.layers();
    }

    fn forget(&mut self) {
        self.tiler = Tiler::default();
        self.tiler.want(self.wanted.clone());
    }
}

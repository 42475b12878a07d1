//! The columns that are on screen.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::FrameRequest;
use crate::engine::snapshot::Snapshot;
use crate::engine::take::Take;
use crate::engine::takes::Takes;
use crate::spectrogram::{LayerKey, TileRequest, Tiler};
use crate::tape::TapeId;
use crate::units::Frame;

#[derive(Default)]
pub(super) struct TilesTask {
    tiler: Tiler,
    wanted: Vec<TileRequest>,
    /// The entries of each tape's summaries that have been looked for.
    recalled: HashSet<(TapeId, u128)>,
    /// The layer that each of those has had written to it.
    kept: HashMap<u128, LayerKey>,
    /// Where each tape ended when it was last seen finished. A timeline may go on after that.
    ends: HashMap<TapeId, Frame>,
}

impl TilesTask {
    fn follow_growth(&mut self, takes: &Takes) {
        for Take { tape, .. } in takes.all.iter().filter(|take| take.timeline.is_some()) {
            if let Some(end) = self.ends.remove(&tape.id()).filter(|&end| end < tape.span().end) {
                self.tiler.forget_from(tape.id(), end);
            }
            self.ends.extend(tape.is_finished().then(|| (tape.id(), tape.span().end)));
        }
    }

    /// Shows what an earlier run found, before any of it is analysed.
    fn recall(&mut self, takes: &Takes) {
        for key in self.wanted.iter().map(|wanted| &wanted.key) {
            if let Some(summaries) = takes.find(key.tape).and_then(|take| take.summaries.as_ref())
                && self.recalled.insert((key.tape, summaries.entry_of(key)))
                && let Some((layer, columns)) = summaries.layer(key)
            {
                self.tiler.adopt(&layer, columns);
            }
        }
    }

    fn remember(&mut self, takes: &Takes) {
        for Take { tape, summaries, .. } in takes.all.iter().filter(|take| take.tape.is_finished()) {
            let Some(summaries) = summaries else { continue };
            for layer in self.tiler.whole_layers(tape) {
                if self.kept.insert(summaries.entry_of(&layer.key), layer.key) != Some(layer.key) {
                    summaries.keep_layer(layer.clone(), tape);
                }
            }
        }
    }
}

impl Task for TilesTask {
    fn follow(&mut self, request: &FrameRequest) {
        if self.wanted != request.tiles {
            self.wanted.clone_from(&request.tiles);
            self.tiler.want(request.tiles.clone());
        }
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, time: Duration) -> bool {
        self.follow_growth(takes);
        self.recall(takes);
        let tapes = self
            .wanted
            .chunk_by(|a, b| a.key.tape == b.key.tape)
            .filter_map(|run| takes.tape(run[0].key.tape));
        let has_worked = tapes.into_iter().any(|tape| self.tiler.step(tape, compute, time));
        self.remember(takes);
        has_worked
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.layers = self.tiler.layers();
    }

    fn forget(&mut self) {
        self.tiler = Tiler::default();
        self.tiler.want(self.wanted.clone());
    }
}

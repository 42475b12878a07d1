//! Keeps each lane's persistence up with the moment that is shown.

use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::{FrameRequest, PersistenceRequest};
use crate::engine::snapshot::Snapshot;
use crate::engine::takes::Takes;
use crate::measure::spectrum::persistence::Persistence;

#[derive(Default)]
pub(super) struct PersistenceTask {
    request: PersistenceRequest,
    lanes: Vec<Persistence>,
}

impl Task for PersistenceTask {
    fn follow(&mut self, request: &FrameRequest) {
        self.request.clone_from(&request.persistence);
        self.lanes.retain(|lane| request.persistence.lanes.contains(&lane.key));
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, _: Duration) -> bool {
        self.request.lanes.iter().any(|&key| {
            let Some(tape) = takes.tape(key.tape) else { return false };
            if self.lanes.iter().all(|lane| lane.key != key) {
                self.lanes.push(Persistence::new(key, tape));
            }
            let moment = self.request.moment.unwrap_or(tape.span().end);
            self.lanes.iter_mut().any(|lane| lane.key == key && lane.advance(tape, moment, compute))
        })
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.persistence = self.lanes.iter().filter_map(Persistence::image).collect();
    }
}

//! What every task has in common.

use std::time::Duration;

use super::measure_request::Priority;
use crate::backend::Compute;
use crate::engine::request::FrameRequest;
use crate::engine::snapshot::Snapshot;
use crate::engine::takes::Takes;

/// Work that is done a slice at a time, on whichever takes its request names.
pub(super) trait Task {
    fn priority(&self) -> Priority {
        Priority::Visible
    }

    /// Whether it works for as long as audio arrives.
    fn follows_input(&self, _: &Takes) -> bool {
        false
    }

    /// Takes its part of a new request.
    fn follow(&mut self, request: &FrameRequest);

    /// Works for about `time` at most. Returns whether more can be done now.
    fn step(&mut self, takes: &Takes, compute: &Compute, time: Duration) -> bool;

    fn publish(&self, snapshot: &mut Snapshot);

    /// Drops what it remembers of audio that has been cleared away.
    fn forget(&mut self) {}
}

//! What a tape has in place of samples, while they stay in a [`Store`].

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::decoded::DecodedChunks;
use super::size::CHUNK;
use super::{Store, TapeId};
use crate::units::Frame;

/// Where the samples of a tape that is read in place come from.
#[derive(Debug)]
pub(super) struct InPlace {
    pub(super) tape: TapeId,
    /// A store that has more takes its place.
    pub(super) store: RwLock<Arc<dyn Store>>,
    pub(super) decoded: Arc<DecodedChunks>,
    /// The first frame that was lost because the file failed or changed while it was open.
    pub(super) lost_from: Mutex<Option<Frame>>,
    pub(super) warnings: Mutex<Warnings>,
}

#[derive(Debug, Default)]
pub(super) struct Warnings {
    pub(super) all: Vec<String>,
    /// How many have been passed on.
    pub(super) given: usize,
}

impl InPlace {
    pub(super) fn store(&self) -> Arc<dyn Store> {
        Arc::clone(&self.store.read())
    }

    pub(super) fn forget_before(&self, frame: Frame) {
        self.decoded.forget(self.tape, 0..frame.0 as usize / CHUNK);
    }
}

impl Drop for InPlace {
    fn drop(&mut self) {
        self.decoded.close(self.tape);
    }
}

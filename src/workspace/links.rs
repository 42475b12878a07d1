//! Takes whose annotations are stored on their parts: a live take's on its clips, and a timeline's on its files.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::FileIdentity;
use super::annotation::Clip;
use super::identity::TakeId;
use super::store::Recognised;
use crate::audio::timeline::Timeline;

pub(super) struct Link {
    pub(super) whole: TakeId,
    pub(super) clip: Clip,
    /// The path by which a timeline knows the part.
    pub(super) file: Option<PathBuf>,
}

pub(super) struct OpenTimeline {
    pub(super) timeline: Arc<Timeline>,
    /// Whether it has files, or the store has edits, that no search has seen.
    pub(super) is_stale: bool,
    pub(super) searches: Vec<Receiver<Found>>,
}

/// A file of a timeline, and what the store has for it.
pub(super) struct Found {
    pub(super) path: PathBuf,
    pub(super) identity: FileIdentity,
    pub(super) recognised: Recognised,
}

impl OpenTimeline {
    pub(super) fn is_searching(&self) -> bool {
        self.is_stale || !self.searches.is_empty()
    }
}

//! The changes that can be undone and redone. Only those that show on the take on screen are.

use std::collections::VecDeque;

use super::edit::Change;
use super::identity::TakeId;

/// How many changes can be undone.
pub(super) const DEPTH: usize = 1000;

#[derive(Default)]
pub(super) struct UndoStack {
    done: VecDeque<Change>,
    undone: Vec<Change>,
    /// Whether the last change was typed, and more typing belongs to it.
    is_typing: bool,
}

impl UndoStack {
    /// Returns the clips that no change needs any longer.
    pub(super) fn push(&mut self, change: Change, is_typed: bool) -> Vec<TakeId> {
        let was_typing = std::mem::replace(&mut self.is_typing, is_typed);
        let replaced =
            self.undone.extract_if(.., |undone| undone.shows_on(change.take())).collect::<Vec<_>>();
        if !(was_typing && is_typed && self.done.back_mut().is_some_and(|last| last.absorb(&change))) {
            self.done.push_back(change);
        }
        let expired = self.done.drain(..self.done.len().saturating_sub(DEPTH)).chain(replaced);
        let mut clips: Vec<_> = expired.flat_map(|change| change.clips()).collect();
        clips.sort_unstable();
        clips.dedup();
        clips
            .retain(|clip| !self.done.iter().chain(&self.undone).any(|change| change.clips().contains(clip)));
        clips
    }

    pub(super) fn stop_typing(&mut self) {
        self.is_typing = false;
    }

    /// The change that takes back the last one.
    pub(super) fn undo(&mut self, shown: Option<TakeId>) -> Option<Change> {
        self.stop_typing();
        let change = self.done.remove(self.done.iter().rposition(|change| change.shows_on(shown))?)?;
        self.undone.push(change.clone());
        Some(change.reversed())
    }

    pub(super) fn redo(&mut self, shown: Option<TakeId>) -> Option<Change> {
        let change = self.undone.remove(self.undone.iter().rposition(|change| change.shows_on(shown))?);
        self.done.push_back(change.clone());
        Some(change)
    }

    pub(super) fn can_undo(&self, shown: Option<TakeId>) -> bool {
        self.done.iter().any(|change| change.shows_on(shown))
    }

    pub(super) fn can_redo(&self, shown: Option<TakeId>) -> bool {
        self.undone.iter().any(|change| change.shows_on(shown))
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.done.is_empty()
    }

    pub(super) fn forget(&mut self, take: TakeId) {
        self.done.retain(|change| change.take() != Some(take));
        self.undone.retain(|change| change.take() != Some(take));
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }
}

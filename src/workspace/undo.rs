//! The changes that can be undone and redone.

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
        if !(was_typing && is_typed && self.done.back_mut().is_some_and(|last| last.absorb(&change))) {
            self.done.push_back(change);
        }
        let expired = self.done.drain(..self.done.len().saturating_sub(DEPTH)).chain(self.undone.drain(..));
        let mut clips: Vec<_> = expired.flat_map(|change| change.clips()).collect();
        clips.retain(|clip| !self.done.iter().any(|change| change.clips().contains(clip)));
        clips
    }

    pub(super) fn stop_typing(&mut self) {
        self.is_typing = false;
    }

    /// The change that takes back the last one.
    pub(super) fn undo(&mut self) -> Option<Change> {
        self.stop_typing();
        let change = self.done.pop_back()?;
        self.undone.push(change.clone());
        Some(change.reversed())
    }

    pub(super) fn redo(&mut self) -> Option<Change> {
        let change = self.undone.pop()?;
        self.done.push_back(change.clone());
        Some(change)
    }

    pub(super) fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Forgets every change, and returns their clips.
    pub(super) fn clear(&mut self) -> Vec<TakeId> {
        self.done.drain(..).chain(self.undone.drain(..)).flat_map(|change| change.clips()).collect()
    }
}

//! The workspace as one window has it open.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::clips::ClipWriter;
use super::error::StoreError;
use super::identity::TakeId;
use super::saver::{Overview, Reloaded, Saver};
use super::store::{FileEntry, Recognised, Write};
use super::undo::UndoStack;
use super::{FileIdentity, Folder, Recent, Store, StoredTrace, TakeView, TakeWork, TraceId};
use crate::tape::{Tape, TapeId};
use crate::threads::Wake;
use crate::units::SampleRate;

/// A take that this window has shown. It stays until the window closes, so that its edits can be undone.
pub(super) struct OpenTake {
    pub(super) work: TakeWork,
    pub(super) origin: TakeOrigin,
}

pub(super) enum TakeOrigin {
    File(FileEntry),
    /// An input or a pipe, with its name. Only its clips are stored.
    Live(Weak<Tape>, String),
}

#[derive(Default)]
pub(crate) struct Workspace {
    pub(super) takes: HashMap<TakeId, OpenTake>,
    tapes: HashMap<TapeId, TakeId>,
    pub(super) traces: BTreeMap<TraceId, StoredTrace>,
    pub(super) history: UndoStack,
    /// How many changes there have been.
    pub(super) revision: u64,
    overview: Overview,
    pub(super) notices: Vec<String>,
    /// Why edits aren't being saved, as last told.
    problem: Option<String>,
    pub(super) last_clip: Option<Instant>,
    pub(super) clips: ClipWriter,
    /// `None` when there is no store that may be written.
    pub(super) disk: Option<Disk>,
}

pub(super) struct Disk {
    pub(super) folder: Folder,
    pub(super) saver: Saver,
    _lock: Option<File>,
}

impl Workspace {
    /// `wake` is called when [`Self::poll`] has news.
    pub(crate) fn open(folder: Option<Folder>, wake: Wake) -> Self {
        let mut workspace = Self::default();
        let Some(folder) = folder else {
            workspace.notices.push(
                "There is no home folder, so annotations and traces last only until Hertzfall ends."
                    .to_owned(),
            );
            return workspace;
        };
        let (mut store, edit_count) = match workspace.read(&folder) {
            Ok(read) => read,
            Err(error) if error.is_lasting() => {
                workspace.notices.push(left_alone(&folder, &error));
                return workspace;
            }
            // The saver tries again, and finds the count different.
            Err(_) => (None, -1),
        };
        // Only now is it sure that no window could undo the deletion of a clip's annotation.
        let sweep = || drop(store.as_mut().map(|store| store.write(&[Write::Sweep(folder.all_clips())])));
        let _lock = folder.join(sweep).ok();
        workspace.disk = Some(Disk { saver: Saver::start(folder.clone(), edit_count, wake), folder, _lock });
        workspace
    }

    fn read(&mut self, folder: &Folder) -> Result<(Option<Store>, i64), StoreError> {
        let Some(store) = Store::existing(folder)?.map(Store::checked).transpose()? else {
            return Ok((None, 0));
        };
        let edit_count = store.edit_count()?;
        self.traces = store.traces()?;
        Ok((Some(store), edit_count))
    }

    pub(super) fn save(&self, write: Write) {
        if let Some(disk) = &self.disk {
            disk.saver.save(write);
        }
    }

    /// Takes in a tape, unless it is known. One with no file is live.
    pub(crate) fn add_take(&mut self, tape: &Arc<Tape>, name: &str, file: Option<&FileIdentity>) {
        if self.tapes.contains_key(&tape.id()) {
            return;
        }
        let take = match file {
            Some(file) => self.recognise(file, name, tape.format().rate),
            None => OpenTake {
                work: TakeWork::new(TakeId::random(), tape.format().rate),
                origin: TakeOrigin::Live(Arc::downgrade(tape), name.to_owned()),
            },
        };
        self.tapes.insert(tape.id(), take.work.id);
        self.takes.entry(take.work.id).or_insert(take);
    }

    fn recognise(&mut self, file: &FileIdentity, name: &str, rate: SampleRate) -> OpenTake {
        let store = self.disk.as_ref().map_or(Ok(None), |disk| Store::existing(&disk.folder));
        let found =
            store.and_then(|store| Store::recognise(store.as_ref(), file, rate)).unwrap_or_else(|error| {
                self.notices.push(format!(
                    "{name}: its annotations can't be read now, because of the workspace: {error}."
                ));
                Recognised {
                    work: TakeWork::new(file.id(), rate),
                    is_new: false,
                    is_clip: false,
                    has_changed: false,
                }
            });
        let Recognised { work, is_new, is_clip, has_changed } = found;
        if has_changed {
            self.notices.push(format!(
                "{name} has changed since it was annotated. Its annotations are kept, and may no longer fit."
            ));
        }
        let entry = FileEntry {
            address: file.address.clone(),
            name: name.to_owned(),
            is_clip,
            modified: file.modified,
        };
        self.save(Write::Take(Box::new(if is_new { work.clone() } else { TakeWork::new(work.id, rate) })));
        // A clip keeps the name that it was given.
        if !is_clip {
            self.save(Write::Opened(work.id, entry.clone()));
        }
        if let Some(disk) = &self.disk {
            disk.saver.watch(work.id);
        }
        OpenTake { work, origin: TakeOrigin::File(entry) }
    }

    pub(crate) fn work_on(&self, tape: TapeId) -> Option<&TakeWork> {
        Some(&self.takes.get(self.tapes.get(&tape)?)?.work)
    }

    /// The oldest first.
    pub(crate) fn traces(&self) -> &BTreeMap<TraceId, StoredTrace> {
        &self.traces
    }

    pub(crate) fn recent(&self) -> &[Recent] {
        &self.overview.recent
    }

    /// Its size on disk, if it is saved at all.
    pub(crate) fn bytes(&self) -> Option<u64> {
        self.disk.as_ref().map(|_| self.overview.bytes)
    }

    /// A number that grows with every change.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// When a clip was last begun.
    pub(crate) fn last_clip(&self) -> Option<Instant> {
        self.last_clip
    }

    /// Whether ending now would lose an edit, even after a last try at saving.
    pub(crate) fn would_lose_edits(&self) -> bool {
        match &self.disk {
            Some(disk) => {
                disk.saver.failure().is_some() && disk.saver.has_unsaved_edits()
                    || self.clips.failure().is_some()
            }
            None => self.history.can_undo(),
        }
    }

    /// Whether [`Self::poll`] has clips to look after.
    pub(crate) fn is_writing_clips(&self) -> bool {
        self.clips.is_busy()
    }

    pub(crate) fn set_view(&mut self, tape: TapeId, view: TakeView) {
        let Some(take) = self.tapes.get(&tape).and_then(|id| self.takes.get_mut(id)) else { return };
        if std::mem::replace(&mut take.work.view, view.clone()) != view
            && matches!(take.origin, TakeOrigin::File(_))
        {
            let id = take.work.id;
            self.save(Write::View(id, view));
        }
    }

    /// Deletes those of these clips that have no annotation.
    pub(super) fn sweep(&mut self, takes: Vec<TakeId>) {
        if takes.is_empty() {
            return;
        }
        let annotations = self.takes.values().flat_map(|take| take.work.annotations.values());
        let in_use: HashSet<_> = annotations.filter_map(|annotation| Some(annotation.clip?.take)).collect();
        self.clips.cancel(|clip| takes.contains(&clip) && !in_use.contains(&clip));
        self.save(Write::Sweep(takes));
    }

    /// Deletes everything that is stored, for good.
    pub(crate) fn clear(&mut self) {
        self.history.clear();
        self.clips.cancel(|_| true);
        self.traces.clear();
        self.revision += 1;
        self.save(Write::Clear);
        self.save(Write::Sweep(self.disk.iter().flat_map(|disk| disk.folder.all_clips()).collect()));
        for id in Vec::from_iter(self.takes.keys().copied()) {
            self.replace(id, None);
        }
    }

    /// Gives an open take what the store holds of it. One that the store has lost starts afresh there.
    fn replace(&mut self, id: TakeId, stored: Option<TakeWork>) {
        let Some(OpenTake { work, origin }) = self.takes.get_mut(&id) else { return };
        let is_lost = stored.is_none();
        let empty = || TakeWork { seconds_before: work.seconds_before, ..TakeWork::new(id, work.rate) };
        *work = TakeWork { view: work.view.clone(), ..stored.unwrap_or_else(empty) };
        if let (true, TakeOrigin::File(entry @ FileEntry { is_clip: false, .. }), Some(disk)) =
            (is_lost, origin, &self.disk)
        {
            disk.saver.save(Write::Take(Box::new(work.clone())));
            disk.saver.save(Write::Opened(id, entry.clone()));
        }
    }

    /// Takes in other windows' edits and looks after the clips. Returns what the user should be told.
    pub(crate) fn poll(&mut self) -> Vec<String> {
        if let Some(Disk { folder, saver, .. }) = &self.disk {
            self.clips.poll(folder);
            let problem = match saver.failure() {
                Some(error) if error.is_lasting() => Some(left_alone(folder, &error)),
                Some(error) => Some(format!(
                    "The workspace {} can't be saved: {error}. Your edits stay on screen, and are saved once that is mended.",
                    folder.store().display()
                )),
                None => self.clips.failure().map(|error| {
                    format!(
                        "A clip isn't kept yet: {error}. It is tried again while its audio is in the history."
                    )
                }),
            };
            if std::mem::replace(&mut self.problem, problem.clone()) != problem {
                self.notices.extend(problem);
            }
            let (reloaded, overview) = saver.take_news();
            if let Some(overview) = overview {
                self.overview = overview;
            }
            if let Some(Reloaded { takes, traces }) = reloaded {
                (self.traces, self.revision) = (traces, self.revision + 1);
                takes.into_iter().for_each(|(id, stored)| self.replace(id, stored));
            }
        }
        std::mem::take(&mut self.notices)
    }
}

impl Drop for Workspace {
    /// Completes the clips, and lets go of those that only undoing could have brought back.
    fn drop(&mut self) {
        self.clips.cancel(|_| true);
        let unused = self.history.clear();
        self.sweep(unused);
    }
}

fn left_alone(folder: &Folder, error: &StoreError) -> String {
    format!(
        "The workspace {} can't be used: {error}. It is left untouched, and edits last only until Hertzfall ends.",
        folder.store().display()
    )
}

//! Making, undoing and redoing edits.

use std::collections::BTreeMap;
use std::time::Instant;

use super::annotation::Clip;
use super::edit::{Change, Diff, Parts};
use super::identity::{Address, TakeId};
use super::open::{OpenTake, TakeOrigin};
use super::store::{FileEntry, Write};
use super::{Annotation, Edit, TakeWork, Workspace, clips};

impl Workspace {
    pub(crate) fn edit(&mut self, edit: Edit) {
        self.record(edit, false);
    }

    /// The same for a keystroke. It is undone together with the others since [`Self::start_typing`].
    pub(crate) fn type_in(&mut self, edit: Edit) {
        self.record(edit, true);
    }

    pub(crate) fn start_typing(&mut self) {
        self.history.stop_typing();
    }

    fn record(&mut self, edit: Edit, is_typed: bool) {
        let Some(change) = self.change_for(edit) else { return };
        self.apply(&change);
        let unused = self.history.push(change, is_typed);
        self.sweep(unused);
    }

    /// `None` if the edit changes nothing.
    fn change_for(&mut self, edit: Edit) -> Option<Change> {
        fn diff<T: Clone + PartialEq>(before: Option<&T>, after: Option<T>) -> Option<Diff<T>> {
            (before != after.as_ref()).then(|| Diff { before: before.cloned(), after })
        }
        Some(match edit {
            Edit::Annotation(take, id, after) => {
                let annotations = &self.takes.get(&take)?.work.annotations;
                let mut diff = diff(annotations.get(&id), after)?;
                if diff.before.is_none() && annotations.len() >= Annotation::MAX_COUNT {
                    self.notices
                        .push("A take can have 1,000,000 annotations, and this one has them.".to_owned());
                    return None;
                }
                if let Some(after) = diff
                    .after
                    .as_mut()
                    .filter(|after| diff.before.as_ref().is_none_or(|before| before.region != after.region))
                {
                    after.clip = self.clip_for(take, after);
                }
                Change::Annotation(take, id, Box::new(diff))
            }
            Edit::Trace(id, after) => Change::Trace(id, diff(self.traces.get(&id), after)?),
            Edit::Calibration(take, channel, after) => {
                let before =
                    self.takes.get(&take)?.work.calibrations.get(&channel).cloned().unwrap_or_default();
                Change::Calibration(take, channel, diff(Some(&before), Some(after))?)
            }
        })
    }

    /// The clip that holds a live annotation's audio: the one that it has if that reaches, or else a new one.
    fn clip_for(&mut self, take: TakeId, annotation: &Annotation) -> Option<Clip> {
        let (TakeOrigin::Live(tape, name), disk) = (&self.takes.get(&take)?.origin, self.disk.as_ref()?)
        else {
            return None;
        };
        let Some(tape) = tape.upgrade() else { return annotation.clip };
        let span = clips::span_for(annotation.region, &tape);
        if annotation.clip.is_some_and(|clip| clip.span.covers(span)) {
            return annotation.clip;
        }
        let clip = Clip { take: TakeId::random(), span };
        let time = jiff::ZonedDateTime::try_from(tape.time_at(annotation.region.span.start));
        let name =
            time.map_or(name.clone(), |time| format!("{name}, {}", time.strftime("%Y-%m-%d %H:%M:%S")));
        let address = Address { path: disk.folder.clip(clip.take).into(), track: 0, raw: None, part: 0 };
        self.save(Write::Take(Box::new(TakeWork::new(clip.take, tape.format().rate))));
        self.save(Write::Opened(clip.take, FileEntry { address, name, is_clip: true, modified: None }));
        self.clips.start(clip, tape, &disk.folder);
        self.last_clip = Some(Instant::now());
        Some(clip)
    }

    fn apply(&mut self, change: &Change) {
        fn update<K: Ord, T: Parts>(all: &mut BTreeMap<K, T>, key: K, diff: &Diff<T>) {
            if let Some(value) = diff.applied_to(all.remove(&key).as_ref()) {
                all.insert(key, value);
            }
        }
        match change {
            Change::Trace(id, diff) => update(&mut self.traces, *id, diff),
            Change::Annotation(take, id, diff) => {
                if let Some(take) = self.takes.get_mut(take) {
                    update(&mut take.work.annotations, *id, diff);
                }
            }
            Change::Calibration(take, channel, diff) => {
                if let Some(take) = self.takes.get_mut(take) {
                    let calibration = take.work.calibrations.entry(*channel).or_default();
                    *calibration = diff.applied_to(Some(calibration)).unwrap_or_default();
                }
            }
        }
        self.revision += 1;
        let Some(disk) = &self.disk else { return };
        for stored in change.stored() {
            match (&stored, change) {
                // A pipe's calibration ends with it.
                (Change::Calibration(take, ..), _)
                    if matches!(
                        self.takes.get(take),
                        Some(OpenTake { origin: TakeOrigin::Live(..), .. })
                    ) =>
                {
                    continue;
                }
                // This window has the clip open too.
                (Change::Annotation(clip, ..), Change::Annotation(take, ..))
                    if clip != take && self.takes.contains_key(clip) =>
                {
                    disk.saver.reload()
                }
                _ => {}
            }
            disk.saver.save(Write::Change(stored));
        }
    }

    pub(crate) fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub(crate) fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub(crate) fn undo(&mut self) {
        if let Some(change) = self.history.undo() {
            self.apply(&change);
        }
    }

    pub(crate) fn redo(&mut self) {
        if let Some(change) = self.history.redo() {
            self.apply(&change);
        }
    }
}

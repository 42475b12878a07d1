//! A timeline's annotations, which belong to its files.
//!
//! Knowing a file for sure takes a hash of much of it. So only those files are looked up that the user annotates, that
//! have cues, or whose path or fingerprint the store has annotations for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, TryRecvError};

use super::annotation::Clip;
use super::edit::{Change, Diff};
use super::error::StoreError;
use super::identity::TakeId;
use super::links::{Found, Link, OpenTimeline};
use super::open::{LOCK_WAIT, has_changed_notice};
use super::store::{Annotated, FileEntry, Recognised, Store, Write};
use super::{Annotation, FileIdentity, Folder, TakeWork, Workspace};
use crate::audio::file;
use crate::audio::record::AnnotatedUntil;
use crate::audio::timeline::{Member, Timeline};
use crate::tape::TapeId;
use crate::threads::spawn;
use crate::units::{Frames, Span};

impl Workspace {
    /// Takes in the files of a take that has been added, or what has changed about them.
    pub(crate) fn set_timeline(&mut self, tape: TapeId, timeline: &Arc<Timeline>) {
        let Some(&take) = self.tapes.get(&tape) else { return };
        let open = self.timelines.entry(take).or_insert_with(|| OpenTimeline {
            timeline: Arc::clone(timeline),
            is_stale: true,
            searches: Vec::new(),
        });
        if !Arc::ptr_eq(&open.timeline, timeline) {
            open.is_stale |=
                timeline.files.len() != open.timeline.files.len() || !timeline.continues(&open.timeline);
            open.timeline = Arc::clone(timeline);
            self.move_links(take, timeline);
        }
    }

    /// Looks up, on another thread, the files that may have annotations and aren't linked yet.
    fn search(&mut self, take: TakeId) {
        let linked: HashSet<_> =
            self.links.iter().filter(|link| link.whole == take).flat_map(|link| &link.file).collect();
        let Some(open) = self.timelines.get_mut(&take) else { return };
        let members = open.timeline.files.iter().map(|file| Arc::clone(&file.member));
        let members: Vec<_> = members.filter(|member| !linked.contains(&member.location.path)).collect();
        open.is_stale = false;
        let ((sender, found), folder) = (mpsc::channel(), self.disk.as_ref().map(|disk| disk.folder.clone()));
        open.searches.push(found);
        spawn("annotations", move || {
            let (store, annotated) = loop {
                match read_annotated(folder.as_ref()) {
                    Err(StoreError::Locked) => {}
                    outcome => break outcome.unwrap_or_default(),
                }
            };
            let is_known_here = |member: &Member| {
                !annotated.paths.is_empty()
                    && member
                        .location
                        .path
                        .canonicalize()
                        .is_ok_and(|path| annotated.paths.contains_key(&path))
            };
            // Of files that are alike, the one that was annotated where it lies comes first.
            let (here, others): (Vec<_>, Vec<_>) =
                members.into_iter().partition(|member| is_known_here(member));
            let likely = others
                .into_iter()
                .filter(|member| member.has_cues || annotated.fingerprints.contains_key(&member.fingerprint));
            here.into_iter()
                .chain(likely)
                .filter_map(|member| look_up(&member, store.as_ref()))
                .try_for_each(|found| sender.send(found).ok())
        });
    }

    pub(super) fn link_found_files(&mut self) {
        let mut all = Vec::new();
        for (&take, open) in &mut self.timelines {
            open.searches.retain(|search| {
                loop {
                    match search.try_recv() {
                        Ok(found) => all.push((take, found)),
                        Err(error) => return error == TryRecvError::Empty,
                    }
                }
            });
        }
        all.into_iter().for_each(|(take, found)| _ = self.link(take, found));
        let due = self.timelines.iter().filter(|(_, open)| open.is_stale && open.searches.is_empty());
        for take in Vec::from_iter(due.map(|(&take, _)| take)) {
            self.search(take);
            self.hand_over(take);
        }
    }

    /// Gives their files the annotations that a timeline has had to keep.
    fn hand_over(&mut self, take: TakeId) {
        let kept = self
            .takes
            .get(&take)
            .into_iter()
            .flat_map(|open| &open.work.annotations)
            .filter(|(_, annotation)| annotation.clip.is_none());
        for (id, before) in Vec::from_iter(kept.map(|(&id, annotation)| (id, annotation.clone()))) {
            let mut after = before.clone();
            self.give_to_file(take, &mut after);
            if after.clip.is_some() {
                self.apply(&Change::Annotation(
                    take,
                    id,
                    Box::new(Diff { before: Some(before), after: Some(after) }),
                ));
            }
        }
    }

    /// Gives a timeline's annotation to the first file that it reaches into, and cuts unrecorded time off its ends.
    /// While that can't be looked up, the timeline keeps it.
    pub(super) fn give_to_file(&mut self, take: TakeId, annotation: &mut Annotation) {
        let Some(open) = self.timelines.get(&take) else { return };
        let (timeline, span) = (&open.timeline, &mut annotation.region.span);
        let index = timeline.index_at(span.start);
        let next = timeline
            .files
            .get(index + 1)
            .filter(|next| span.start >= timeline.files[index].span.end && next.span.start < span.end);
        let first = next.unwrap_or(&timeline.files[index]);
        let mut last = timeline.file_at(span.end - Frames(1)).span.end.max(first.span.end);
        // A folded pause has no true length, so a box ends before it.
        if self.takes.get(&take).is_some_and(|open| open.work.view.timing.is_folded) {
            let mut pairs = timeline.files[timeline.index_at(first.span.start)..].array_windows();
            let paused = pairs.find(|[file, next]| file.span.end >= last || file.span.end < next.span.start);
            last = paused.map_or(last, |[file, _]| file.span.end.min(last));
        }
        *span = Span::new(span.start.clamp(first.span.start, first.span.end), span.end.min(last));
        let member = Arc::clone(&first.member);
        annotation.clip = self.clip_of(take, &member.location.path).or_else(|| {
            let store =
                self.disk.as_ref().map_or(Ok(None), |disk| Store::existing_within(&disk.folder, LOCK_WAIT));
            self.link(take, look_up(&member, store.ok()?.as_ref())?)
        });
    }

    fn clip_of(&self, take: TakeId, path: &Path) -> Option<Clip> {
        self.links
            .iter()
            .find(|link| link.whole == take && link.file.as_deref() == Some(path))
            .map(|link| link.clip)
    }

    fn link(&mut self, take: TakeId, Found { path, identity, recognised }: Found) -> Option<Clip> {
        if let Some(clip) = self.clip_of(take, &path) {
            return Some(clip);
        }
        let files = &self.timelines.get(&take)?.timeline.files;
        let file = files.iter().find(|file| file.member.location.path == path)?;
        let Recognised { mut work, mut is_new, has_changed, .. } = recognised;
        let has_twin =
            files.iter().filter(|other| other.member.fingerprint == file.member.fingerprint).count() > 1;
        let is_taken = self.links.iter().any(|link| link.whole == take && link.clip.take == work.id);
        if work.id == identity.id() && (is_taken || has_twin && (is_new || work.annotations.is_empty())) {
            if !is_new {
                work = TakeWork::new(work.id, work.rate);
                work.import(&identity);
            }
            (work.id, is_new) = (identity.id_by_name(), true);
        }
        if has_changed {
            self.notices.push(has_changed_notice(&identity.name()));
        }
        let clip = Clip { take: work.id, span: Span::onwards(file.span.start) };
        let placed = work.annotations.iter().map(|(&id, annotation)| (id, annotation.placed(clip)));
        self.takes.get_mut(&take)?.work.annotations.extend(placed);
        self.save(Write::Take(Box::new(if is_new { work } else { TakeWork::new(clip.take, work.rate) })));
        self.save(Write::Opened(
            clip.take,
            FileEntry { is_listed: false, ..FileEntry::of(&identity, identity.name()) },
        ));
        if let Some(disk) = &self.disk {
            disk.saver.watch(clip.take);
            // This window may have had edits of the file on their way to the store.
            disk.saver.reload();
        }
        self.links.push(Link { whole: take, clip, file: Some(path) });
        self.revision += 1;
        Some(clip)
    }

    /// Has the annotations follow their files, if those have other places now.
    fn move_links(&mut self, take: TakeId, timeline: &Timeline) {
        let starts: HashMap<_, _> =
            timeline.files.iter().map(|file| (&file.member.location.path, file.span.start)).collect();
        let (mut moves, Some(whole)) = (HashMap::new(), self.takes.get_mut(&take)) else { return };
        self.links.retain_mut(|link| {
            let Some(path) = link.file.as_ref().filter(|_| link.whole == take) else { return true };
            let now = starts.get(path).map(|&start| Clip { span: Span::onwards(start), ..link.clip });
            if now != Some(link.clip) {
                moves.insert(link.clip.take, now);
            }
            link.clip = now.unwrap_or(link.clip);
            now.is_some()
        });
        if moves.is_empty() {
            return;
        }
        whole.work.annotations.retain(|_, annotation| {
            let (file, stored) = annotation.stored(take);
            let Some(now) = moves.get(&file) else { return true };
            now.map(|clip| *annotation = stored.placed(clip)).is_some()
        });
        self.history.forget(take);
        self.revision += 1;
    }

    /// A file that is opened alone after it has changed becomes the take `id`, and so it must in its timelines.
    pub(super) fn relink_changed_file(&mut self, file: &FileIdentity, id: TakeId) {
        let is_earlier = |link: &mut Link| {
            let is_here = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == file.address.path);
            file.address.part == 0
                && !file.is_timeline()
                && link.clip.take != id
                && link.file.as_ref().is_some_and(is_here)
        };
        for link in self.links.iter_mut().filter_map(|link| is_earlier(link).then_some(link)) {
            link.clip.take = id;
            self.history.forget(link.whole);
            if let Some(disk) = &self.disk {
                disk.saver.reload();
            }
        }
    }
}

fn look_up(member: &Member, store: Option<&Store>) -> Option<Found> {
    let identity = FileIdentity::of(&member.location, &*file::open(&member.location).ok()?).ok()?;
    let recognised = Store::recognise(store, &identity, member.format.rate).ok()?;
    Some(Found { path: member.location.path.clone(), identity, recognised })
}

fn read_annotated(folder: Option<&Folder>) -> Result<(Option<Store>, Annotated), StoreError> {
    let store = folder.map(Store::existing).transpose()?.flatten();
    let annotated = store.as_ref().map(Store::annotated).transpose()?;
    Ok((store, annotated.unwrap_or_default()))
}

/// Asks the store in `folder`. While that can't be read, every file may have annotations.
pub(crate) fn annotated_until(folder: Option<Folder>) -> AnnotatedUntil {
    Arc::new(move |path| {
        let Ok((_, Annotated { paths, fingerprints })) = read_annotated(folder.as_ref()) else {
            return Some(0.0);
        };
        let member = Member::read(path.to_owned().into()).ok()?;
        let by_path = path.canonicalize().ok().and_then(|path| paths.get(&path));
        // Live audio may be annotated when its file can no longer be told. Its clip has its time.
        let is_clip = |path: &&PathBuf| folder.as_ref().is_some_and(|folder| folder.clip_at(path).is_some());
        let mut clips =
            paths.keys().filter(is_clip).filter_map(|clip| Member::read(clip.clone().into()).ok());
        let by_clip = || clips.any(|clip| clip.is_at_time_of(&member)).then_some(0.0);
        by_path.or(fingerprints.get(&member.fingerprint)).copied().or_else(by_clip)
    })
}

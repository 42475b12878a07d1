//! Annotations on live audio, which are stored on their clips.

use std::collections::HashSet;
use std::time::Instant;

use super::annotation::Clip;
use super::identity::{Address, TakeId};
use super::links::Link;
use super::open::{TakeOrigin, Workspace};
use super::store::{FileEntry, Write};
use super::{Annotation, TakeWork, Verdict, clips};
use crate::units::Span;

impl Workspace {
    /// Gives a live annotation the clip that holds its audio: the one that it has if that reaches, or else a new one.
    pub(super) fn keep_audio(&mut self, take: TakeId, annotation: &mut Annotation) {
        let (Some(TakeOrigin::Live(tape, name)), Some(disk)) =
            (self.takes.get(&take).map(|take| &take.origin), &self.disk)
        else {
            return;
        };
        if annotation.verdict == Verdict::Rejected {
            return;
        }
        let Span { start, end } = annotation.region.span;
        let tape = tape.upgrade().filter(|tape| annotation.clip.is_none() || tape.span().start <= start);
        let Some(tape) = tape else {
            // Its clip is all that is left of the audio, so it stays inside that.
            if let Some(Clip { span, .. }) = annotation.clip {
                annotation.region.span =
                    Span::new(start.clamp(span.start, span.end), end.clamp(span.start, span.end));
            }
            return;
        };
        if end < tape.span().start {
            let notice = "Audio that has left the history can't be kept, so its annotations last only until Hertzfall ends. Save them as a table.".to_owned();
            self.notices.extend((!self.notices.contains(&notice)).then_some(notice));
            return;
        }
        annotation.region.span.start = start.max(tape.span().start);
        let span = clips::span_for(annotation.region, &tape);
        if annotation.clip.is_some_and(|clip| clip.span.covers(span)) {
            return;
        }
        let clip = Clip { take: TakeId::random(), span };
        let name = tape.clock().map_or(name.clone(), |clock| {
            format!("{}, {name}", clock.at(start).strftime("%Y-%m-%d %H:%M:%S"))
        });
        let address = Address { path: disk.folder.clip(clip.take).into(), track: 0, raw: None, part: 0 };
        self.save(Write::Take(Box::new(TakeWork::new(clip.take, tape.format().rate))));
        self.save(Write::Opened(
            clip.take,
            FileEntry { address, name, is_clip: true, modified: None, fingerprint: None, is_listed: true },
        ));
        disk.saver.watch(clip.take);
        self.links.push(Link { whole: take, clip, file: None });
        self.clips.start(clip, tape, &disk.folder);
        self.last_clip = Some(Instant::now());
        annotation.clip = Some(clip);
    }

    /// Deletes those of these clips that have no annotation. Another window may still undo the deletion of one,
    /// so while any is open they are left for the last window to delete.
    pub(super) fn sweep(&mut self, takes: Vec<TakeId>) {
        if takes.is_empty() || !self.disk.as_ref().is_some_and(|disk| disk.presence.is_alone()) {
            return;
        }
        let annotations = self.takes.values().flat_map(|take| take.work.annotations.values());
        let in_use: HashSet<_> = annotations.filter_map(|annotation| Some(annotation.clip?.take)).collect();
        self.clips.cancel(|clip| takes.contains(&clip) && !in_use.contains(&clip));
        self.save(Write::Sweep(takes));
    }
}

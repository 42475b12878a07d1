//! Opening folders and several files, and keeping their takes as the files are.

use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use super::take::Take;
use super::takes::Takes;
use super::watcher::{Arranged, News, Sources, Watcher};
use crate::clock::Timing;
use crate::tape::TapeId;

impl Takes {
    pub(super) fn open(&mut self, sources: Sources) {
        if let [location] = &sources.locations[..]
            && !location.path.is_dir()
        {
            return self.load(location.clone(), sources.timing);
        }
        let paths = |sources: &Sources| {
            Vec::from_iter(sources.locations.iter().map(|location| location.path.canonicalize().ok()))
        };
        let same = self.watchers.iter_mut().find(|watcher| paths(&watcher.sources) == paths(&sources));
        let open = same
            .as_ref()
            .and_then(|watcher| self.all.iter_mut().find(|take| watcher.tapes.contains(&take.tape.id())));
        match same.zip(open) {
            Some((watcher, take)) => {
                self.openings += 1;
                take.opened = self.openings;
                watcher.arrange(watcher.sources.timing.clone());
            }
            None => self.watchers.push(Watcher::spawn(sources, Arc::clone(&self.wake))),
        }
    }

    /// For a timeline, it holds for all the takes of its files.
    pub(super) fn set_timing(&mut self, tape: TapeId, timing: Timing) {
        if let Some(watcher) = self.watchers.iter_mut().find(|watcher| watcher.tapes.contains(&tape)) {
            watcher.arrange(timing);
        } else if let Some(take) = self.all.iter_mut().find(|take| take.tape.id() == tape && take.is_file) {
            take.tape.set_clock(timing.clock(take.tape.format().rate, take.stamp));
            take.timing = timing;
        }
    }

    /// Returns what the user should be told.
    pub(super) fn poll_watchers(&mut self) -> Vec<String> {
        let mut notices = Vec::new();
        for mut watcher in std::mem::take(&mut self.watchers) {
            let has_ended = loop {
                match watcher.news.try_recv() {
                    Ok(News::Separate(files)) => {
                        files.into_iter().for_each(|file| self.load(file, watcher.sources.timing.clone()))
                    }
                    Ok(News::Arranged(takes)) => self.arrange(&mut watcher.tapes, takes),
                    Ok(News::Quiet) => {
                        watcher.tapes.iter().filter_map(|&id| self.tape(id)).for_each(|tape| tape.finish())
                    }
                    Ok(News::Notice(text)) => notices.push(text),
                    Err(error) => break error == TryRecvError::Disconnected,
                }
            };
            let is_closed =
                !watcher.tapes.is_empty() && watcher.tapes.iter().all(|&id| self.find(id).is_none());
            if !has_ended && !is_closed {
                self.watchers.push(watcher);
            }
        }
        notices
    }

    /// A take whose files keep their places grows. Any other is replaced, unless it was closed.
    fn arrange(&mut self, tapes: &mut Vec<TapeId>, takes: Vec<Arranged>) {
        let is_first = tapes.is_empty();
        let gone = tapes.split_off(takes.len().min(tapes.len()));
        self.all.retain(|take| !gone.contains(&take.tape.id()));
        self.openings += u64::from(is_first);
        for (part, Arranged { name, location, timeline, identity, timing }) in takes.into_iter().enumerate() {
            let place = tapes.get(part).map(|&id| self.all.iter().position(|take| take.tape.id() == id));
            if place == Some(None) {
                continue;
            }
            let earlier = place.flatten().map(|place| &self.all[place]);
            let is_continued =
                |take: &&Take| take.timeline.as_ref().is_some_and(|own| timeline.continues(own));
            let tape = match earlier.filter(is_continued) {
                Some(take) => {
                    take.tape.extend(timeline.audio());
                    Arc::clone(&take.tape)
                }
                None => self.history.open_in_place(timeline.format, timeline.audio()),
            };
            tape.set_clock(timeline.clock.clone());
            let mut take = Take {
                is_file: true,
                timeline: Some(timeline),
                timing,
                opened: earlier
                    .map_or(if is_first && part == 0 { self.openings } else { 0 }, |take| take.opened),
                replaces: earlier.and_then(|take| {
                    if take.tape.id() == tape.id() { take.replaces } else { Some(take.tape.id()) }
                }),
                location: Some(location.clone()),
                ..Take::new(tape, name, location.to_string())
            };
            take.identify(identity, self.cache.as_ref());
            tapes.splice(part..(part + 1).min(tapes.len()), [take.tape.id()]);
            match place.flatten() {
                Some(place) => self.all[place] = take,
                None => self.all.push(take),
            }
        }
    }
}

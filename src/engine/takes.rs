//! The sources that are running, and every take that can still be viewed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::summaries::{self, Summaries};
use crate::audio::file::{
    Location, Tracks, {self},
};
use crate::audio::{AudioError, Feed, Retention, Source, Status};
use crate::cache::DiskCache;
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::HistorySettings;
use crate::tape::{History, Tape, TapeId};
use crate::threads::Wake;
use crate::units::{Frame, Frames};
use crate::workspace::FileIdentity;

/// A file that takes longer than this to open is said to be on its way.
const USUAL_OPENING: Duration = Duration::from_millis(500);

/// A tape, and where it came from.
#[derive(Clone, Debug)]
pub(crate) struct Take {
    pub(crate) tape: Arc<Tape>,
    pub(crate) name: String,
    /// The input's id, or the file's path.
    pub(crate) source: String,
    /// A pipe is like an input while it is arriving, and counts as a file once it has ended.
    pub(crate) is_file: bool,
    /// The length that a file's header gives.
    pub(crate) expected: Option<Frames>,
    /// `None` for an input.
    pub(crate) location: Option<Location>,
    pub(crate) tracks: Tracks,
    /// How the workspace knows it in a later run. An input and a pipe have none.
    pub(crate) identity: Option<Arc<FileIdentity>>,
    pub(crate) summaries: Option<Summaries>,
    /// Greater for a file that was asked for later. Asking for one that is open raises it.
    pub(crate) opened: u64,
    /// Whether loading it has failed on the way.
    is_partial: bool,
}

impl Take {
    /// Whether opening `file` would only give this again.
    fn is_same_file(&self, file: Option<&FileIdentity>) -> bool {
        let is_same = |(own, other): (&FileIdentity, &FileIdentity)| {
            own.version() == other.version() && own.is_at(&other.location())
        };
        self.identity.as_deref().zip(file).is_some_and(is_same)
            && !self.is_partial
            && self.tape.lost_from().is_none()
    }
}

/// A file or a pipe that is being read.
struct Loading {
    feed: Feed,
    location: Location,
    is_pipe: bool,
    started: Instant,
    /// It is set before the first take starts.
    identity: Arc<OnceLock<FileIdentity>>,
    /// The ids of its tapes. It is filling the last.
    tapes: Vec<TapeId>,
}

pub(super) struct Takes {
    wake: Wake,
    pub(super) history: History,
    /// Capture goes on while a file is viewed.
    capture: Option<Feed>,
    /// The id of the take that is being captured.
    captured: Option<TapeId>,
    /// The id of a pipe's take, which is the live one until it ends or an input is chosen.
    piped: Option<TapeId>,
    loading: Vec<Loading>,
    /// How many files and pipes have become takes, or been asked for again.
    openings: u64,
    pub(super) cache: Option<DiskCache>,
    /// The oldest first.
    pub(super) all: Vec<Take>,
}

impl Takes {
    pub(super) fn new(wake: Wake) -> Self {
        let history = History::new(HistorySettings::default());
        let (capture, captured, piped, loading, all) = Default::default();
        Self {
            wake,
            history,
            capture,
            captured,
            piped,
            loading,
            openings: 0,
            cache: summaries::users_cache(),
            all,
        }
    }

    pub(super) fn find(&self, tape: TapeId) -> Option<&Take> {
        self.all.iter().find(|take| take.tape.id() == tape)
    }

    pub(super) fn tape(&self, id: TapeId) -> Option<&Arc<Tape>> {
        Some(&self.find(id)?.tape)
    }

    pub(super) fn live(&self) -> Option<&Take> {
        self.find(self.piped.or(self.captured)?)
    }

    /// `None` until capture has been asked for.
    pub(super) fn status(&self) -> Option<Status> {
        self.capture.as_ref().map(Feed::status)
    }

    /// The name of a pipe that has sent no audio yet, or of a file that is slow to open.
    pub(super) fn awaited(&self) -> Option<String> {
        let is_slow = |loading: &&Loading| loading.is_pipe || loading.started.elapsed() > USUAL_OPENING;
        let silent = self.loading.iter().filter(is_slow).find(|loading| loading.tapes.is_empty());
        silent.map(|loading| loading.location.short_name())
    }

    /// The files that are open.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.all.iter().filter_map(|take| Some(take.location.as_ref()?.path.clone())).collect()
    }

    pub(super) fn capture(
        &mut self,
        open: impl FnOnce() -> Result<Box<dyn Source>, AudioError> + Send + 'static,
    ) {
        let wake = Arc::clone(&self.wake);
        (self.captured, self.piped) = (None, None);
        self.capture = Some(Feed::spawn(open, Retention::History(self.history.clone()), move || wake()));
    }

    /// A pipe may never end, so the history's limits apply to it.
    pub(super) fn load(&mut self, location: Location) {
        let (wake, history, is_pipe) = (Arc::clone(&self.wake), self.history.clone(), location.is_stream());
        let retention = if is_pipe { Retention::History(history) } else { Retention::Whole(history) };
        let (opened, identity) = (location.clone(), Arc::<OnceLock<_>>::default());
        let identified = Arc::clone(&identity);
        let open = move || {
            let source = file::open(&opened)?;
            if !is_pipe && let Ok(identity) = FileIdentity::of(&opened, &*source) {
                identified.get_or_init(|| identity);
            }
            Ok(source)
        };
        let feed = Feed::spawn(open, retention, move || wake());
        self.loading.push(Loading {
            feed,
            location,
            is_pipe,
            started: Instant::now(),
            identity,
            tapes: Vec::new(),
        });
    }

    /// Lets go of a file, and stops loading it.
    pub(super) fn close(&mut self, tape: TapeId) {
        self.all.retain(|take| !take.is_file || take.tape.id() != tape);
        self.loading.retain(|loading| loading.tapes.last() != Some(&tape));
    }

    /// Takes over new takes and drops those that have aged out. Returns what the user should be told.
    pub(super) fn poll(&mut self) -> Vec<String> {
        let mut notices = self.history.new_notices();
        if let Some(feed) = &self.capture {
            for tape in feed.new_takes() {
                self.captured = Some(tape.id());
                let [name, source] = [feed.name(), feed.id()].map(Option::unwrap_or_default);
                self.all.push(Take {
                    tape,
                    name,
                    source,
                    is_file: false,
                    expected: None,
                    location: None,
                    tracks: Tracks::default(),
                    identity: None,
                    summaries: None,
                    opened: 0,
                    is_partial: false,
                });
            }
            notices.extend(feed.new_warnings());
        }
        for loading in std::mem::take(&mut self.loading) {
            let name = loading.location.short_name();
            notices.extend(self.poll_loading(loading).into_iter().map(|notice| format!("{name}: {notice}.")));
        }
        for take in &self.all {
            notices
                .extend(take.tape.new_warnings().iter().map(|warning| format!("{}: {warning}.", take.name)));
        }
        self.all.retain(|take| {
            Some(take.tape.id()) == self.captured || !take.tape.is_finished() || !take.tape.span().is_empty()
        });
        notices
    }

    /// Takes over its new takes, and puts it back unless it has ended.
    fn poll_loading(&mut self, mut loading: Loading) -> Vec<String> {
        let Loading { feed, location, is_pipe, identity, tapes, .. } = &mut loading;
        // The status is read first, so that a source that has ended has shown all its takes.
        let status = feed.status();
        for tape in feed.new_takes() {
            let earlier = tapes.iter().filter_map(|&id| self.tape(id));
            let seconds_before = earlier
                .fold(0.0, |sum, tape| sum + tape.format().rate.seconds_from_frames(tape.span().length()));
            let identity = identity.get().map(|file| Arc::new(file.part(tapes.len(), seconds_before)));
            self.openings += 1;
            if let Some(open) =
                self.all.iter_mut().find(|open| tapes.is_empty() && open.is_same_file(identity.as_deref()))
            {
                open.opened = self.openings;
                return Vec::new();
            }
            let summaries =
                self.cache.clone().zip(identity.as_ref()).map(|(cache, file)| Summaries::new(cache, file));
            if let Some(outline) = summaries.as_ref().and_then(Summaries::outline) {
                tape.set_outline(outline);
            }
            tapes.push(tape.id());
            self.piped = is_pipe.then_some(tape.id()).or(self.piped);
            let expected = feed.expected_length().filter(|_| !*is_pipe);
            let source = location.to_string();
            let (name, location) = (location.short_name(), Some(location.clone()));
            self.all.push(Take {
                tape,
                name,
                source,
                is_file: !*is_pipe,
                expected,
                location,
                tracks: feed.tracks(),
                identity,
                summaries,
                opened: self.openings,
                is_partial: false,
            });
        }
        let mut notices = feed.new_warnings();
        match status {
            Status::Ended => notices.extend(self.settle(tapes)),
            Status::Failed(error) => {
                self.all.iter_mut().for_each(|take| take.is_partial |= tapes.contains(&take.tape.id()));
                notices.extend(self.settle(tapes).into_iter().chain([error.to_string()]))
            }
            _ => self.loading.push(loading),
        }
        notices
    }

    /// Makes files of the tapes of a source that has ended, and says so if one has lost its start.
    fn settle(&mut self, tapes: &[TapeId]) -> Option<String> {
        self.piped.take_if(|piped| tapes.contains(piped));
        self.all.iter_mut().for_each(|take| take.is_file |= tapes.contains(&take.tape.id()));
        let tape = &self.find(*tapes.last()?)?.tape;
        let kept = minutes_and_seconds(tape.format().rate.seconds_from_frames(tape.span().length()), 0);
        (tape.span().start > Frame(0)).then(|| format!("the history has kept only its last {kept}"))
    }
}

//! The sources that are running, and every take that can still be viewed.

use std::sync::Arc;

use super::Wake;
use crate::audio::{AudioError, Feed, Retention, Source, Status, file};
use crate::settings::HistorySettings;
use crate::tape::{History, Tape};
use crate::units::Frames;

/// A tape, and where it came from.
#[derive(Clone, Debug)]
pub(crate) struct Take {
    pub(crate) tape: Arc<Tape>,
    pub(crate) name: String,
    pub(crate) is_file: bool,
    /// The length that a file's header gives.
    pub(crate) expected: Option<Frames>,
}

pub(super) struct Takes {
    wake: Wake,
    pub(super) history: History,
    /// Capture goes on while a file is viewed.
    capture: Option<Feed>,
    /// The id of the take that is being captured.
    live: Option<u64>,
    /// The files that are loading, their names, and the ids of the tapes that they are filling.
    loading: Vec<(Feed, String, Option<u64>)>,
    /// The oldest first.
    pub(super) all: Vec<Take>,
}

impl Takes {
    pub(super) fn new(wake: Wake) -> Self {
        let history = History::new(HistorySettings::default());
        Self { wake, history, capture: None, live: None, loading: Vec::new(), all: Vec::new() }
    }

    pub(super) fn find(&self, tape: u64) -> Option<&Take> {
        self.all.iter().find(|take| take.tape.id() == tape)
    }

    pub(super) fn live(&self) -> Option<&Take> {
        self.find(self.live?)
    }

    /// `None` until capture has been asked for.
    pub(super) fn status(&self) -> Option<Status> {
        self.capture.as_ref().map(Feed::status)
    }

    pub(super) fn capture(
        &mut self,
        open: impl FnOnce() -> Result<Box<dyn Source>, AudioError> + Send + 'static,
    ) {
        let wake = Arc::clone(&self.wake);
        self.live = None;
        self.capture = Some(Feed::spawn(open, Retention::History(self.history.clone()), move || wake()));
    }

    pub(super) fn load(&mut self, location: file::Location) {
        let name = location.short_name();
        let (wake, retention) = (Arc::clone(&self.wake), Retention::Whole(self.history.clone()));
        self.loading.push((
            Feed::spawn(move || file::open(&location), retention, move || wake()),
            name,
            None,
        ));
    }

    /// Lets go of a file, and stops loading it.
    pub(super) fn close(&mut self, tape: u64) {
        self.all.retain(|take| !take.is_file || take.tape.id() != tape);
        self.loading.retain(|(.., filling)| *filling != Some(tape));
    }

    /// Takes over new takes and drops those that have aged out. Returns what the user should be told.
    pub(super) fn poll(&mut self) -> Vec<String> {
        let mut notices = self.history.new_notices();
        if let Some(feed) = &self.capture {
            for tape in feed.new_takes() {
                self.live = Some(tape.id());
                self.all.push(Take {
                    tape,
                    name: feed.name().unwrap_or_default(),
                    is_file: false,
                    expected: None,
                });
            }
            notices.extend(feed.new_warnings());
        }
        self.loading.retain_mut(|(feed, name, filling)| {
            let status = feed.status();
            let take =
                |tape| Take { tape, name: name.clone(), is_file: true, expected: feed.expected_length() };
            let tapes = feed.new_takes();
            *filling = tapes.last().map(|tape| tape.id()).or(*filling);
            self.all.extend(tapes.into_iter().map(take));
            let failure = if let Status::Failed(error) = &status { Some(error.to_string()) } else { None };
            notices.extend(
                feed.new_warnings().into_iter().chain(failure).map(|notice| format!("{name}: {notice}.")),
            );
            !matches!(status, Status::Ended | Status::Failed(_))
        });
        self.all.retain(|take| {
            Some(take.tape.id()) == self.live || !take.tape.is_finished() || !take.tape.span().is_empty()
        });
        notices
    }
}

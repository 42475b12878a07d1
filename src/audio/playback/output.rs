//! An audio output of any layout.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::callback::{Callback, Supply};
use super::card::Card;
use super::playhead::Playhead;
#[cfg(target_os = "linux")]
use super::sink::Sink;
use crate::audio::AudioError;
use crate::audio::input::FormatRequest;
use crate::tape::Format;
use crate::units::SampleRate;

/// How long an output may take no audio before it counts as failed.
const PATIENCE: Duration = Duration::from_secs(5);

pub(in crate::audio) struct Output {
    route: Route,
    name: String,
    format: Format,
}

enum Route {
    #[cfg(target_os = "linux")]
    Sink(Sink),
    Card(Card),
}

impl Output {
    /// The output with this id, and never another in its place, or the default one.
    pub(in crate::audio) fn find(id: Option<&str>, request: FormatRequest) -> Result<Self, String> {
        let found = |name: String, own: Result<Format, AudioError>, route| {
            let format = own.and_then(|own| Ok(request.applied_to(own)?));
            Ok(Self { route, format: format.map_err(|error| failure(&name, error))?, name })
        };
        #[cfg(target_os = "linux")]
        if let Some(sink) = Sink::find(id).map_err(|error| error.to_string())? {
            return found(sink.name(), sink.format(), Route::Sink(sink));
        }
        let card = Card::find(id)?;
        found(card.name(), card.format(), Route::Card(card))
    }

    pub(in crate::audio) fn name(&self) -> &str {
        &self.name
    }

    pub(in crate::audio) fn rate(&self) -> SampleRate {
        self.format.rate
    }

    pub(in crate::audio) fn channels(&self) -> usize {
        self.format.channels
    }

    pub(in crate::audio) fn failure(&self, cause: impl Display) -> String {
        failure(&self.name, cause)
    }

    /// Starts a stream that holds two periods, each of `period` seconds.
    ///
    /// For each attempt, `connect` makes the callback's supply and the caller's end of it.
    pub(in crate::audio) fn start<S: Supply, End>(
        &self,
        period: f64,
        playhead: &Arc<Playhead>,
        connect: impl Fn() -> (S, End),
    ) -> Result<(Stream, End), String> {
        let (fail, failure) = mpsc::sync_channel(1);
        let connect = || {
            let (supply, end) = connect();
            (Callback::new(supply, self.format, Arc::clone(playhead)), end)
        };
        let started: Result<(Box<dyn Any>, End), _> = match &self.route {
            #[cfg(target_os = "linux")]
            Route::Sink(sink) => {
                let (callback, end) = connect();
                sink.start(self.format, period, callback, fail).map(|alive| (Box::new(alive) as _, end))
            }
            Route::Card(card) => card
                .start(self.format, period, connect, &fail)
                .map(|(stream, end)| (Box::new(stream) as _, end)),
        };
        let (_alive, end) = started.map_err(|error| self.failure(error))?;
        let (playhead, moved) = (Arc::clone(playhead), (0, Instant::now()));
        Ok((Stream { _alive, failure, playhead, rate: self.rate(), moved }, end))
    }
}

fn failure(name: &str, cause: impl Display) -> String {
    format!("can't play on \"{name}\": {cause}")
}

/// Says that the output with this id, or a default one, can't be found.
pub(super) fn absence(id: Option<&str>) -> String {
    id.map_or("there is no audio output".to_owned(), |id| format!("the output \"{id}\" is not connected"))
}

/// An output that is running. Dropping it closes it, which may hang.
pub(in crate::audio) struct Stream {
    _alive: Box<dyn Any>,
    failure: Receiver<String>,
    playhead: Arc<Playhead>,
    rate: SampleRate,
    /// Where the playhead last moved to, and when.
    moved: (u64, Instant),
}

impl Stream {
    /// How long a stream should stay open after its end, since a driver may understate its latency.
    pub(in crate::audio) const AFTERMATH: Duration = Duration::from_millis(100);

    /// How many frames have been heard, or why no more will be.
    pub(in crate::audio) fn heard(&mut self) -> Result<u64, String> {
        if let Ok(error) = self.failure.try_recv() {
            return Err(error);
        }
        match self.playhead.heard(self.rate) {
            heard if heard > self.moved.0 => self.moved = (heard, Instant::now()),
            _ if self.moved.1.elapsed() > PATIENCE => return Err("it is not answering".to_owned()),
            _ => {}
        }
        Ok(self.moved.0)
    }
}

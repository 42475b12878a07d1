//! A live input as a [`Source`], which never waits long whatever its driver does.

use std::sync::mpsc::TryRecvError;
use std::thread;
use std::time::{Duration, Instant};

use super::link::{Link, Opened};
use super::moment::Moment;
use super::ring::Reader;
use super::sequencer::{Entry, Sequencer, TICK};
use crate::audio::host::{FormatRequest, InputInfo, InputKind, NOT_ANSWERING};
use crate::audio::{AudioError, Event, Source};
use crate::tape::GapCause;

const OPEN_TIMEOUT: Duration = Duration::from_secs(8);

pub(super) struct Live {
    id: String,
    name: String,
    link: Link,
    /// `None` while the input is not open.
    reader: Option<Reader>,
    sequencer: Sequencer,
    next_tick: Instant,
    /// The samples of the last event.
    samples: Vec<f32>,
}

impl Live {
    pub(super) fn open(input: InputInfo, request: FormatRequest) -> Result<Self, AudioError> {
        let link = Link::spawn(input.clone(), request);
        let no_answer = |_| AudioError::Failed(NOT_ANSWERING.to_owned());
        let opened = link.reports.recv_timeout(OPEN_TIMEOUT).map_err(no_answer)??;
        let pause = if input.kind == InputKind::Application { GapCause::Idle } else { GapCause::Stalled };
        let mut live = Self {
            sequencer: Sequencer::new(input.name.clone(), pause, opened.format, Moment::now()),
            id: input.id,
            name: input.name,
            link,
            reader: None,
            next_tick: Instant::now() + TICK,
            samples: Vec::new(),
        };
        live.adopt(opened);
        Ok(live)
    }

    fn adopt(&mut self, opened: Opened) {
        self.sequencer.reopen(opened.format, opened.cycle, Moment::now());
        if let Some(warning) = opened.warning {
            self.sequencer.warn(warning);
        }
        self.reader = Some(opened.reader);
    }

    /// Gives the sequencer what has happened, or waits for something to.
    fn listen(&mut self) -> Result<(), AudioError> {
        // These are looked at before the ring, which then has every block that came before them.
        let report = self.link.reports.try_recv();
        let is_paused = self.reader.as_ref().is_some_and(Reader::is_paused);
        let mut has_read = false;
        while let Some(block) = self.reader.as_mut().and_then(Reader::read) {
            self.sequencer.receive(block);
            has_read = true;
        }
        match report {
            Ok(Ok(opened)) => self.adopt(opened),
            Ok(Err(error)) => {
                self.reader = None;
                self.sequencer.interrupt(GapCause::Disconnected, error.to_string());
            }
            Err(TryRecvError::Disconnected) => {
                return Err(AudioError::Failed(format!("the driver of {} crashed", self.name)));
            }
            Err(TryRecvError::Empty) if is_paused && !has_read => self.sequencer.pause(),
            Err(TryRecvError::Empty) => {}
        }

        let now = Instant::now();
        if now >= self.next_tick {
            self.sequencer.tick(Moment::now());
            self.next_tick = now + TICK;
        } else if !self.sequencer.has_entries() {
            thread::park_timeout(self.next_tick - now);
        }
        Ok(())
    }
}

impl Source for Live {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn id(&self) -> String {
        self.id.clone()
    }

    fn is_live(&self) -> bool {
        true
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        if !self.sequencer.has_entries() {
            self.listen()?;
        }
        Ok(match self.sequencer.pop() {
            Some(Entry::Frames { samples, arrived }) => {
                self.samples = samples;
                Event::Frames { samples: &self.samples, arrived }
            }
            Some(Entry::Clock(seconds)) => Event::Clock(Moment::wall_clock_at(seconds)),
            Some(Entry::Other(event)) => event,
            None => Event::Idle,
        })
    }
}

//! A live input as a [`Source`], which never waits long whatever its driver does.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::link::{self, Message};
use super::tap::not_answering;
use super::timeline::{Entry, Timeline};
use super::{FormatRequest, InputInfo};
use crate::audio::{AudioError, Event, Source};
use crate::tape::GapCause;

/// How often a gap grows.
const TICK: Duration = Duration::from_millis(50);
const OPEN_PATIENCE: Duration = Duration::from_secs(8);

pub(super) struct Live {
    id: String,
    name: String,
    link: Receiver<Message>,
    timeline: Timeline,
    next_tick: Instant,
    /// The samples of the last event.
    samples: Vec<f32>,
}

impl Live {
    pub(super) fn open(input: InputInfo, request: FormatRequest) -> Result<Self, AudioError> {
        let (id, name) = (input.id.clone(), input.name.clone());
        let link = link::spawn(input, request);
        let format = match link.recv_timeout(OPEN_PATIENCE) {
            Ok(Message::Opened(format)) => format,
            Ok(Message::Closed(error)) => return Err(error),
            _ => return Err(not_answering()),
        };
        let now = Instant::now();
        let timeline = Timeline::new(name.clone(), format, now);
        Ok(Self { id, name, link, timeline, next_tick: now + TICK, samples: Vec::new() })
    }

    /// Gives the timeline the next message or, once they are all read, the next tick.
    fn listen(&mut self) -> Result<(), AudioError> {
        match self.link.recv_timeout(self.next_tick.saturating_duration_since(Instant::now())) {
            Ok(Message::Opened(format)) => self.timeline.reopen(format, Instant::now()),
            Ok(Message::Block(block)) => self.timeline.receive(block),
            Ok(Message::Closed(error)) => self.timeline.interrupt(GapCause::Disconnected, error.to_string()),
            Ok(Message::Nothing) => {}
            Err(RecvTimeoutError::Timeout) => {
                let now = Instant::now();
                self.timeline.tick(now);
                self.next_tick = now + TICK;
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(AudioError::Failed(format!("the driver of {} crashed", self.name)));
            }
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
        if !self.timeline.has_entries() {
            self.listen()?;
        }
        Ok(match self.timeline.pop() {
            Some(Entry::Frames { samples, arrived }) => {
                self.samples = samples;
                Event::Frames { samples: &self.samples, arrived }
            }
            Some(Entry::Other(event)) => event,
            None => Event::Idle,
        })
    }
}

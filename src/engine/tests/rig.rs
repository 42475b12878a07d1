//! An engine whose audio a test hands over block by block.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::{Engine, Snapshot};
use crate::audio::{AudioError, Event, Source};
use crate::engine::command::Command;
use crate::engine::request::FrameRequest;
use crate::tape::{Format, GapCause};
use crate::units::{Frame, Frames};

/// How long a test waits before it takes the engine to have hung.
const TIMEOUT: Duration = Duration::from_secs(120);

enum Block {
    Samples(Vec<f32>),
    Gap(Frames),
    Format(Format),
}

struct Handed {
    format: Option<Format>,
    blocks: Receiver<Block>,
    samples: Vec<f32>,
}

impl Source for Handed {
    fn name(&self) -> String {
        "Test input".to_owned()
    }

    fn is_live(&self) -> bool {
        true
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        if let Some(format) = self.format.take() {
            return Ok(Event::Format(format));
        }
        Ok(match self.blocks.recv() {
            Ok(Block::Samples(samples)) => {
                self.samples = samples;
                Event::Frames { samples: &self.samples, arrived: Instant::now() }
            }
            Ok(Block::Gap(lost)) => Event::Gap { lost, cause: GapCause::Overrun },
            Ok(Block::Format(format)) => Event::Format(format),
            Err(_) => Event::End,
        })
    }
}

pub(crate) struct Rig {
    pub(crate) engine: Engine,
    channels: usize,
    blocks: Sender<Block>,
    end: Frame,
}

impl Rig {
    /// An engine with an empty take at 48 kHz.
    pub(crate) fn new(channels: usize) -> Self {
        let (blocks, received) = mpsc::channel();
        let source =
            Handed { format: Some(Format::float(48_000, channels)), blocks: received, samples: Vec::new() };
        let mut engine = Engine::new(Arc::new(|| {}));
        engine.play(move || Ok(Box::new(source)));
        let mut rig = Self { engine, channels, blocks, end: Frame(0) };
        rig.settle();
        rig
    }

    pub(crate) fn want(&mut self, request: FrameRequest) {
        self.engine.apply(Command::Want(Box::new(request)));
    }

    pub(crate) fn play(&mut self, samples: &[f32]) -> Snapshot {
        self.end += Frames::of(samples.len() / self.channels);
        self.blocks.send(Block::Samples(samples.to_vec())).unwrap();
        self.settle()
    }

    /// Starts a new take in another format.
    pub(crate) fn change_format(&mut self, format: Format) {
        (self.channels, self.end) = (format.channels, Frame(0));
        self.blocks.send(Block::Format(format)).unwrap();
        self.step_until(|snapshot| snapshot.take.as_ref().is_some_and(|take| take.tape.format() == format));
    }

    /// Ends the rig's own source, for a test that has started another.
    pub(crate) fn hang_up(&mut self) {
        (self.blocks, self.end) = (mpsc::channel().0, Frame(0));
    }

    pub(crate) fn lose(&mut self, lost: Frames) -> Snapshot {
        self.end += lost;
        self.blocks.send(Block::Gap(lost)).unwrap();
        self.settle()
    }

    /// Steps until all the audio has arrived and nothing is left to do.
    pub(crate) fn settle(&mut self) -> Snapshot {
        let end = self.end;
        self.step_until(|snapshot| snapshot.take.as_ref().is_some_and(|take| take.tape.span().end >= end));
        while self.engine.step() {}
        self.engine.snapshot()
    }

    pub(crate) fn step_until(&mut self, is_done: impl Fn(&Snapshot) -> bool) -> Snapshot {
        let started = Instant::now();
        loop {
            self.engine.step();
            let snapshot = self.engine.snapshot();
            if is_done(&snapshot) {
                return snapshot;
            }
            assert!(started.elapsed() < TIMEOUT, "the engine hung");
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

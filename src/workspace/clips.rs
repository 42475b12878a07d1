//! Writes the live audio around annotations to files, and tries again while that fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::annotation::Clip;
use super::identity::TakeId;
use super::{Folder, Region};
use crate::audio::record::{Recorder, Recording};
use crate::pending::WriteError;
use crate::tape::{Hold, Tape};
use crate::units::Span;

/// The audio that is kept on each side of an annotation, in seconds.
const MARGIN: f64 = 5.0;
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct ClipWriter {
    jobs: Vec<ClipJob>,
}

struct ClipJob {
    clip: Clip,
    tape: Arc<Tape>,
    /// Keeps the audio for another try.
    _hold: Hold,
    recorder: Option<Recorder>,
    failure: Option<(Instant, WriteError)>,
}

/// The audio to keep for an annotation, as far as the tape still has it.
pub(super) fn span_for(region: Region, tape: &Tape) -> Span {
    let margin = tape.format().rate.frames_from_seconds(MARGIN);
    Span::new((region.span.start - margin).max(tape.span().start), region.span.end + margin)
}

impl ClipWriter {
    pub(super) fn start(&mut self, clip: Clip, tape: Arc<Tape>, folder: &Folder) {
        self.jobs.push(ClipJob {
            clip,
            _hold: tape.hold(clip.span.start),
            tape,
            recorder: None,
            failure: None,
        });
        self.poll(folder);
    }

    pub(super) fn poll(&mut self, folder: &Folder) {
        self.jobs.retain_mut(|job| job.goes_on(folder));
    }

    pub(super) fn cancel(&mut self, is_unwanted: impl Fn(TakeId) -> bool) {
        self.jobs.retain(|job| !is_unwanted(job.clip.take));
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub(super) fn failure(&self) -> Option<&WriteError> {
        self.jobs.iter().find_map(|job| Some(&job.failure.as_ref()?.1))
    }
}

impl ClipJob {
    fn goes_on(&mut self, folder: &Folder) -> bool {
        let outcome = match &self.recorder {
            Some(recorder) => recorder.progress().outcome,
            None if self.failure.as_ref().is_some_and(|(at, _)| at.elapsed() < RETRY_INTERVAL) => None,
            // Another try would replace what was written with zeros.
            None if self.tape.span().start > self.clip.span.start && self.failure.is_some() => return false,
            None => {
                let path = folder.clip(self.clip.take);
                let start = |_| Recording::of(&self.tape, self.clip.span).grow(&path, true, || {});
                let started = folder
                    .create_private(&path)
                    .and_then(start)
                    .map(|recorder| self.recorder = Some(recorder));
                started.err().map(|error| Err(WriteError::new(&path, error)))
            }
        };
        match outcome {
            Some(Ok(())) => return false,
            Some(Err(error)) => (self.recorder, self.failure) = (None, Some((Instant::now(), error))),
            None => {}
        }
        true
    }
}

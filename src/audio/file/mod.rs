//! Audio files, read through symphonia. A file's content decides its format, never its name.

mod container;
mod location;
mod raw;
mod track;

use std::collections::VecDeque;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::Instant;

use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;

pub(crate) use self::location::Location;
pub(crate) use self::raw::RawFormat;
use self::track::Track;
use super::{AudioError, Event, Source};
use crate::tape::{Format, GapCause};
use crate::units::Frames;

/// The endings of audio files' names, whether or not their formats can be read.
const EXTENSIONS: [&str; 23] = [
    "aac", "aif", "aifc", "aiff", "ape", "au", "bwf", "caf", "flac", "m4a", "m4b", "mka", "mp1", "mp2",
    "mp3", "oga", "ogg", "opus", "rf64", "w64", "wav", "wma", "wv",
];
/// The power of a sample beyond this may overflow a single-precision transform.
const HUGE: f32 = 1e15;
const NOT_FINITE_WARNING: &str = "some samples are NaN or infinite, and are read as 0";
const HUGE_WARNING: &str =
    "some samples lie over 300 dB above full scale, where only f64 precision is reliable";

/// Opens the file's first audio track. Messages leave the path to the caller.
pub(crate) fn open(location: &Location) -> Result<Box<dyn Source>, AudioError> {
    without_panics(|| {
        let container = container::open(&location.path)?;
        let track = Track::of(container.as_ref())?;
        Ok(Box::new(FileSource {
            name: location.path.display().to_string(),
            container,
            track,
            format: None,
            lost: Frames(0),
            samples: Vec::new(),
            queue: VecDeque::new(),
            warned: Vec::new(),
        }) as Box<dyn Source>)
    })
}

/// Whether a file in a folder is meant as audio, by its name or else by its content.
pub(crate) fn is_audio(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || open(&path.to_owned().into()).is_ok()
}

struct FileSource {
    name: String,
    container: Box<dyn FormatReader>,
    track: Track,
    /// The format of the last frames, once there have been some.
    format: Option<Format>,
    /// Frames lost since the last ones that could be decoded.
    lost: Frames,
    /// The samples of the last packet.
    samples: Vec<f32>,
    queue: VecDeque<Event<'static>>,
    warned: Vec<&'static str>,
}

impl Source for FileSource {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn is_live(&self) -> bool {
        false
    }

    fn expected_length(&self) -> Option<Frames> {
        self.track.declared_length()
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        if self.queue.is_empty() {
            without_panics(|| self.read_packet())?;
        }
        Ok(match self.queue.pop_front() {
            Some(Event::Frames { arrived, .. }) => Event::Frames { samples: &self.samples, arrived },
            other => other.unwrap_or(Event::Idle),
        })
    }
}

impl FileSource {
    /// Reads one packet, and queues whatever follows from it.
    fn read_packet(&mut self) -> Result<(), AudioError> {
        let packet = match self.container.next_packet() {
            Ok(Some(packet)) => packet,
            Ok(None) => return self.end(),
            Err(error) if container::is_end_of_file(&error) => return self.end(),
            // The next stream of a chained Ogg file begins.
            Err(Error::ResetRequired) => {
                self.track = Track::of(self.container.as_ref())?;
                return Ok(());
            }
            Err(error) => return Err(container::describe(&error)),
        };
        let decoded = self.track.decode(packet, &mut self.samples)?;
        self.lost = self.lost + decoded.lost;
        let Some(format) = decoded.format else { return Ok(()) };
        if self.format.is_none_or(|old| (old.rate, old.channels) != (format.rate, format.channels)) {
            self.format = Some(format);
            self.queue.push_back(Event::Format(format));
        }
        self.report_loss();
        self.check_samples();
        // An event can't borrow from its own source, so `next` fills the samples in.
        self.queue.push_back(Event::Frames { samples: &[], arrived: Instant::now() });
        Ok(())
    }

    fn end(&mut self) -> Result<(), AudioError> {
        if self.format.is_none() {
            return Err(failed(match self.lost {
                Frames(0) => "the file has no audio frames, or its header says that it has none",
                _ => "none of the file's audio can be decoded",
            }));
        }
        self.report_loss();
        self.queue.extend(self.track.shortfall().map(Event::Warning));
        self.queue.push_back(Event::End);
        Ok(())
    }

    fn report_loss(&mut self) {
        if self.lost > Frames(0) {
            self.queue.push_back(Event::Gap { lost: mem::take(&mut self.lost), cause: GapCause::Damaged });
        }
    }

    /// Replaces samples that aren't finite, and warns of those and of huge ones.
    fn check_samples(&mut self) {
        // With no early exit, this test of the usual case vectorises.
        if self.samples.iter().fold(true, |all, sample| all & (sample.abs() < HUGE)) {
            return;
        }
        if self.samples.iter().any(|sample| !sample.is_finite()) {
            self.samples.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
            self.warn_once(NOT_FINITE_WARNING);
        }
        if self.samples.iter().any(|sample| sample.abs() >= HUGE) {
            self.warn_once(HUGE_WARNING);
        }
    }

    fn warn_once(&mut self, warning: &'static str) {
        if !self.warned.contains(&warning) {
            self.warned.push(warning);
            self.queue.push_back(Event::Warning(warning.to_owned()));
        }
    }
}

fn failed(message: impl Into<String>) -> AudioError {
    AudioError::Failed(message.into())
}

/// Turns a decoder's panic over a malformed file into an error, so that its reader isn't left waiting.
fn without_panics<T>(read: impl FnOnce() -> Result<T, AudioError>) -> Result<T, AudioError> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(failed("the file is malformed in a way that stopped its decoder")))
}

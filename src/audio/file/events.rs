//! Turning what a decoder finds into a source's events.

use std::collections::VecDeque;
use std::mem;
use std::time::Instant;

use super::decoder::{Decoded, Decoder, without_panics};
use super::refusal::failed;
use super::wav::cues::Marks;
use super::{Location, Tracks, sample};
use crate::audio::cue::Cue;
use crate::audio::source::Access;
use crate::audio::tags::Tags;
use crate::audio::{AudioError, Event, Source};
use crate::clock::{Clock, Timing};
use crate::tape::{Encoding, Format, GapCause, Layout, StoredTake};
use crate::units::Frames;

pub(super) struct FileSource {
    location: Location,
    decoder: Box<dyn Decoder>,
    /// What the container states, in place of the decoder's layout.
    pub(super) layout: Option<Layout>,
    pub(super) tags: Tags,
    /// Those that the decoder doesn't know of.
    pub(super) marks: Marks,
    pub(super) timing: Timing,
    /// The format of the last frames, once there have been some.
    format: Option<Format>,
    /// Frames lost that have yet to be reported, which they can't be before the format is known.
    lost: Frames,
    /// The samples decoded last.
    samples: Vec<f32>,
    queue: VecDeque<Event<'static>>,
    warned: Vec<&'static str>,
}

impl Source for FileSource {
    fn name(&self) -> String {
        self.location.to_string()
    }

    fn is_live(&self) -> bool {
        false
    }

    fn expected_length(&self) -> Option<Frames> {
        self.decoder.length().filter(|&length| length > Frames(0))
    }

    fn cues(&self) -> Vec<Cue> {
        [self.decoder.cues(), self.marks.cues.clone()].concat()
    }

    fn tags(&self) -> Tags {
        self.tags.clone()
    }

    fn clock(&self, format: Format) -> Option<Clock> {
        self.timing.clock(format.rate, self.tags.stamp)
    }

    fn tracks(&self) -> Tracks {
        self.decoder.tracks()
    }

    fn in_place(&self, format: Format, access: Access) -> Option<StoredTake> {
        super::in_place::open(&self.location, format, self.decoder.codec(), &self.marks.gaps, access)
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        if self.queue.is_empty() {
            self.samples.clear();
            let decoded = without_panics(|| self.decoder.read(&mut self.samples))?;
            self.queue_events(decoded)?;
        }
        Ok(match self.queue.pop_front() {
            Some(Event::Frames { arrived, .. }) => Event::Frames { samples: &self.samples, arrived },
            other => other.unwrap_or(Event::Idle),
        })
    }
}

impl FileSource {
    pub(super) fn new(location: Location, decoder: Box<dyn Decoder>) -> Self {
        let (samples, queue, warned) = Default::default();
        Self {
            location,
            tags: decoder.tags(),
            marks: Marks::default(),
            timing: Timing::default(),
            decoder,
            layout: None,
            format: None,
            lost: Frames(0),
            samples,
            queue,
            warned,
        }
    }

    pub(super) fn with_warning(mut self, warning: Option<String>) -> Self {
        self.queue.extend(warning.map(Event::Warning));
        self
    }

    fn queue_events(&mut self, decoded: Decoded) -> Result<(), AudioError> {
        self.queue.extend(decoded.warning.map(Event::Warning));
        let is_new =
            |new: &Format| self.format.is_none_or(|old| (old.rate, old.channels) != (new.rate, new.channels));
        let is_empty = self.samples.is_empty() && decoded.cause == GapCause::Damaged;
        if let Some(format) = decoded.format.filter(|format| !is_empty && is_new(format)) {
            // A lossy codec has an order of its own, which its decoder undoes.
            let stated = self
                .layout
                .filter(|&layout| layout == Layout::AUX || !matches!(format.encoding, Encoding::Lossy(_)));
            let format = format.with_layout(stated.or(format.layout));
            self.format = Some(format);
            self.queue.push_back(Event::Format(format));
        }
        self.lost = self.lost + decoded.lost;
        if self.lost > Frames(0) && self.format.is_some() {
            self.queue.push_back(Event::Gap { lost: mem::take(&mut self.lost), cause: decoded.cause });
        }
        if !self.samples.is_empty() {
            sample::mend(&mut self.samples).into_iter().for_each(|warning| self.warn_once(warning));
            // An event can't borrow from its own source, so `next` fills the samples in.
            self.queue.push_back(Event::Frames { samples: &[], arrived: Instant::now() });
        }
        match (decoded.is_end, self.format, self.lost) {
            (false, ..) => {}
            (true, None, Frames(0)) => return Err(failed("the file has no audio frames")),
            (true, None, _) => return Err(failed("none of the file's audio can be decoded")),
            (true, Some(_), _) => self.queue.push_back(Event::End),
        }
        Ok(())
    }

    fn warn_once(&mut self, warning: &'static str) {
        if !self.warned.contains(&warning) {
            self.warned.push(warning);
            self.queue.push_back(Event::Warning(warning.to_owned()));
        }
    }
}

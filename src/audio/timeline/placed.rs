//! Files that have their places on one clock.

use std::sync::Arc;

use super::member::Member;
use crate::audio::{Access, AudioError, Event, Source, Tags};
use crate::clock::Clock;
use crate::tape::{Faults, Format, Gap, Splice, StoredTake};
use crate::units::{Frame, Frames, Span};

#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub(crate) span: Span,
    pub(crate) member: Arc<Member>,
}

#[derive(Debug)]
pub(crate) struct Timeline {
    pub(crate) format: Format,
    /// In order, and never empty.
    pub(crate) files: Vec<Placed>,
    pub(crate) clock: Option<Clock>,
}

impl Timeline {
    pub(crate) fn length(&self) -> Frames {
        self.files.last().map_or(Frames(0), |file| file.span.end - Frame(0))
    }

    /// The number of the file that has `frame`, or else of the last one before it.
    pub(crate) fn index_at(&self, frame: Frame) -> usize {
        self.files.partition_point(|file| file.span.start <= frame).saturating_sub(1)
    }

    pub(crate) fn file_at(&self, frame: Frame) -> &Placed {
        &self.files[self.index_at(frame)]
    }

    /// The calibrations that its files carry, if they all carry the same.
    pub(crate) fn tags(&self) -> Tags {
        let calibrations = &self.files[0].member.tags.calibrations;
        let are_alike = self.files.iter().all(|file| file.member.tags.calibrations == *calibrations);
        Tags { calibrations: if are_alike { calibrations.clone() } else { Vec::new() }, ..Tags::default() }
    }

    pub(crate) fn audio(&self) -> StoredTake {
        let gaps_of = |file: &Placed| {
            let moved = |gap: &Gap| Gap::of(gap.span().moved(file.span.start - Frame(0)), gap.cause);
            file.member.gaps.iter().map(moved).collect::<Vec<_>>()
        };
        let faults = Faults { gaps: self.files.iter().flat_map(gaps_of).collect(), warnings: Vec::new() };
        let splice = |file: &Placed| Splice { span: file.span, store: file.member.clone(), from: Frame(0) };
        StoredTake::spliced(self.files.iter().map(splice).collect(), self.length(), faults)
    }

    /// Whether it has all the audio of `earlier` in the same places, with perhaps more after it.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        let is_kept = |(now, before): (&Placed, &Placed)| {
            let is_recorded_on = now.member.length > before.member.length
                || now.member.tags.sequence.is_some()
                    && now.member.tags == before.member.tags
                    && now.span == before.span;
            let is_same = Arc::ptr_eq(&now.member, &before.member)
                || now.member.location == before.member.location && is_recorded_on;
            is_same && now.span.start == before.span.start
        };
        let mut all_but_last = self.files.iter().zip(&earlier.files).take(earlier.files.len() - 1);
        self.format == earlier.format
            && self.files.len() >= earlier.files.len()
            && self.files.iter().zip(&earlier.files).all(is_kept)
            && all_but_last.all(|(now, before)| now.span == before.span)
    }

    pub(crate) fn source(self: &Arc<Self>, name: String) -> Box<dyn Source> {
        Box::new(TimelineSource { timeline: Arc::clone(self), name, has_begun: false })
    }
}

/// It is only ever read in place.
struct TimelineSource {
    timeline: Arc<Timeline>,
    name: String,
    has_begun: bool,
}

impl Source for TimelineSource {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn is_live(&self) -> bool {
        false
    }

    fn tags(&self) -> Tags {
        self.timeline.tags()
    }

    fn clock(&self, _: Format) -> Option<Clock> {
        self.timeline.clock.clone()
    }

    fn in_place(&self, _: Format, _: Access) -> Option<StoredTake> {
        Some(self.timeline.audio())
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        Ok(if std::mem::replace(&mut self.has_begun, true) {
            Event::End
        } else {
            Event::Format(self.timeline.format)
        })
    }
}

//! A labelled instant or box on a take.

use super::identity::TakeId;
use crate::audio::Cue;
use crate::measure::events::{Event, EventKind, Region};
use crate::units::{Frame, Span};

/// It is random, so that two windows never give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AnnotationId(pub(super) i64);

impl AnnotationId {
    /// That of what a search has found there, which stays while the search goes on.
    pub(crate) fn of_event(event: &Event, salt: u64) -> Self {
        Self(crate::cache::digest((
            salt,
            event.region.span.start,
            event.region.band.map(|[low, _]| low.0.to_bits()),
            event.kind as u8,
        )) as i64)
    }

    pub(crate) fn new() -> Self {
        Self(fastrand::i64(..))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Annotation {
    pub(crate) region: Region,
    pub(crate) label: String,
    pub(crate) note: String,
    pub(crate) kind: EventKind,
    pub(crate) score: Option<f32>,
    pub(crate) verdict: Verdict,
    /// The take that it is stored on, if that is a live take's clip or a timeline's file. The workspace sets this.
    pub(crate) clip: Option<Clip>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Verdict {
    /// A search has found it, and the user has yet to say. The workspace has none of these.
    Proposed,
    /// Drawn, imported or confirmed.
    #[default]
    Confirmed,
    /// It is kept only so that searches don't bring it back, and can learn from it.
    Rejected,
}

/// A stretch of a take that is also a take of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Clip {
    pub(super) take: TakeId,
    /// On the longer take's clock.
    pub(super) span: Span,
}

impl Annotation {
    /// The most that a take may have.
    pub(crate) const MAX_COUNT: usize = 1_000_000;
    /// The characters that can be typed.
    pub(crate) const LONGEST_LABEL: usize = 200;
    pub(crate) const LONGEST_NOTE: usize = 10_000;

    pub(crate) fn new(region: Region, label: String) -> Self {
        Self {
            region,
            label,
            note: String::new(),
            kind: EventKind::User,
            score: None,
            verdict: Verdict::Confirmed,
            clip: None,
        }
    }

    pub(crate) fn proposed(event: &Event, label: &str) -> Self {
        Self {
            kind: event.kind,
            score: event.score,
            verdict: Verdict::Proposed,
            ..Self::new(event.region, label.to_owned())
        }
    }

    /// Its label, or else what a search took it for.
    pub(crate) fn name(&self) -> String {
        if self.label.is_empty() && self.kind != EventKind::User {
            self.kind.to_string()
        } else {
            self.label.clone()
        }
    }

    pub(crate) fn cue(&self) -> Cue {
        let Region { span, band, channel } = self.region;
        Cue { span, band, channel, label: self.label.clone(), note: self.note.clone() }
    }

    /// This annotation of a clip, as it lies on the longer take.
    pub(super) fn placed(&self, clip: Clip) -> Self {
        let span = self.region.span.moved(clip.span.start - Frame(0));
        Self { region: Region { span, ..self.region }, clip: Some(clip), ..self.clone() }
    }

    /// This annotation as it is stored: on its clip if it has one, and otherwise on `take`.
    pub(super) fn stored(&self, take: TakeId) -> (TakeId, Self) {
        let Some(clip) = self.clip else { return (take, self.clone()) };
        let span = self.region.span.moved(Frame(0) - clip.span.start);
        (clip.take, Self { region: Region { span, ..self.region }, clip: None, ..self.clone() })
    }
}

impl From<Cue> for Annotation {
    fn from(Cue { span, band, channel, label, note }: Cue) -> Self {
        Self { note, ..Self::new(Region { span, band, channel }, label) }
    }
}

//! A labelled instant or box on a take.

use serde::{Deserialize, Serialize};

use super::identity::TakeId;
use crate::audio::Cue;
use crate::settings::Channel;
use crate::units::{Frame, Hz, Span};

/// It is random, so that two windows never give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AnnotationId(pub(super) i64);

impl AnnotationId {
    pub(crate) fn new() -> Self {
        Self(fastrand::i64(..))
    }
}

/// A part of a take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Region {
    /// An instant has no length.
    pub(crate) span: Span,
    /// `None` is every frequency.
    pub(crate) band: Option<[Hz; 2]>,
    pub(crate) channel: Channel,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Annotation {
    pub(crate) region: Region,
    pub(crate) label: String,
    pub(crate) note: String,
    /// The take that it is stored on, if that is a live take's clip or a timeline's file. The workspace sets this.
    pub(crate) clip: Option<Clip>,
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
        Self { region, label, note: String::new(), clip: None }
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
        Self { region: Region { span, band, channel }, label, note, clip: None }
    }
}

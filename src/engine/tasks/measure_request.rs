//! A request for any kind of gauge, so that the engine names none of them.

use std::any::Any;
use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::backend::Compute;
use crate::measure::Gauge;
use crate::tape::{Format, Tape, TapeId};
use crate::units::{Frame, Span};

/// The live readings come before either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Priority {
    Visible,
    /// It gets the time that is left over.
    Background,
}

/// What a gauge is to measure.
#[derive(Clone, Debug)]
pub(crate) struct MeasureRequest {
    pub(crate) tape: TapeId,
    pub(crate) from: Frame,
    /// `None` follows the tape to its end.
    pub(crate) until: Option<Frame>,
    /// Whether it takes in the audio as the playhead passes it, as if that were live.
    pub(super) follows_playhead: bool,
    pub(super) priority: Priority,
    settings: Arc<dyn AnySettings>,
}

impl MeasureRequest {
    /// A request for all of a tape.
    pub(crate) fn new<G: Gauge>(tape: TapeId, settings: G::Settings) -> Self {
        Self {
            tape,
            from: Frame(0),
            until: None,
            follows_playhead: false,
            priority: Priority::Visible,
            settings: Arc::new(SettingsOf::<G>(settings)),
        }
    }

    pub(crate) fn within(self, span: Span) -> Self {
        Self { from: span.start, until: Some(span.end), ..self }
    }

    pub(crate) fn up_to_playhead(self) -> Self {
        Self { follows_playhead: true, ..self }
    }

    pub(crate) fn in_background(self) -> Self {
        Self { priority: Priority::Background, ..self }
    }

    pub(super) fn start(&self, format: Format, start: Frame) -> Box<dyn AnyGauge> {
        self.settings.start(format, start)
    }
}

impl PartialEq for MeasureRequest {
    fn eq(&self, other: &Self) -> bool {
        (self.tape, self.from, self.until, self.follows_playhead, self.priority)
            == (other.tape, other.from, other.until, other.follows_playhead, other.priority)
            && self.settings.equals(&*other.settings)
    }
}

/// What a gauge has found.
pub(crate) struct Reading<R: ?Sized> {
    pub(crate) result: Option<Arc<R>>,
    /// How much of the audio has been measured, while there is much left.
    pub(crate) progress: Option<f32>,
}

impl<R: ?Sized> Default for Reading<R> {
    fn default() -> Self {
        Self { result: None, progress: None }
    }
}

impl<R: ?Sized> Clone for Reading<R> {
    fn clone(&self) -> Self {
        Self { result: self.result.clone(), progress: self.progress }
    }
}

trait AnySettings: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn start(&self, format: Format, start: Frame) -> Box<dyn AnyGauge>;
}

struct SettingsOf<G: Gauge>(G::Settings);

impl<G: Gauge> Debug for SettingsOf<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<G: Gauge> AnySettings for SettingsOf<G> {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.0 == self.0)
    }

    fn start(&self, format: Format, start: Frame) -> Box<dyn AnyGauge> {
        Box::new(G::start(&self.0, format, start))
    }
}

/// A running [`Gauge`] of any kind.
pub(super) trait AnyGauge {
    /// Takes in the audio up to `end`, and returns the first frame that it still needs.
    fn advance(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> Frame;
    fn result_so_far(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> Arc<dyn Any + Send + Sync>;
    fn into_result(self: Box<Self>, compute: &Compute, tape: &Tape, end: Frame)
    -> Arc<dyn Any + Send + Sync>;
}

impl<G: Gauge> AnyGauge for G {
    fn advance(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> Frame {
        self.add(compute, tape, end);
        self.needed_from()
    }

    fn result_so_far(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> Arc<dyn Any + Send + Sync> {
        Arc::new(self.read(compute, tape, end))
    }

    fn into_result(
        self: Box<Self>,
        compute: &Compute,
        tape: &Tape,
        end: Frame,
    ) -> Arc<dyn Any + Send + Sync> {
        Arc::new((*self).finish(compute, tape, end))
    }
}

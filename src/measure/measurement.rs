//! What every measurement has in common.

use std::fmt::Debug;

use crate::backend::Compute;
use crate::tape::{Format, Tape};
use crate::threads::side_by_side;
use crate::units::{Frame, Frames};

/// With fewer frames to add, starting threads would cost more than it gains.
const WORTH_THREADS: Frames = Frames(1 << 19);
const MOST_THREADS: usize = 8;

/// Has several measurements, which still need the audio `from` a frame on, take it in up to `end`.
pub(crate) fn add_side_by_side<M: Send>(
    measurements: &mut [M],
    [from, end]: [Frame; 2],
    add: impl Fn(&mut M) + Sync,
) {
    side_by_side(measurements, if end > from + WORTH_THREADS { MOST_THREADS } else { 1 }, add);
}

/// Something that is measured of a span, batch by batch and in bounded memory.
///
/// For audio that is all there, call [`Self::finish`] alone. For a stream, call [`Self::add`] as it arrives.
pub(crate) trait Measurement {
    type Result;

    /// Takes in the audio up to `end`.
    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame);

    /// The first frame that the tape must still keep.
    fn needed_from(&self) -> Frame;

    /// How much audio beyond the span's end it draws on, where there is any.
    fn margin(&self) -> Frames {
        Frames(0)
    }

    /// Whether more audio would be of no use, since its result is already an error.
    fn has_failed(&self) -> bool {
        false
    }

    /// The result for the span that ends at `end`.
    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> Self::Result;
}

/// A measurement that the window follows: live, through a selection or through a file.
pub(crate) trait Gauge: Measurement<Result: Send + Sync> + Send + 'static {
    /// Everything but the audio that its result depends on. A change starts it afresh.
    type Settings: Clone + Debug + PartialEq + Send + Sync;

    /// A gauge for the audio from `start` on.
    fn start(settings: &Self::Settings, format: Format, start: Frame) -> Self;

    /// The result so far, once the audio up to `end` has been added.
    fn read(&mut self, compute: &Compute, tape: &Tape, end: Frame) -> Self::Result;
}

/// A [`Measurement`] of any kind whose result is an `R`, so that one list can hold several kinds.
pub(crate) trait DynMeasurement<R> {
    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame);
    fn needed_from(&self) -> Frame;
    fn has_failed(&self) -> bool;
    fn finish(self: Box<Self>, compute: &Compute, tape: &Tape, end: Frame) -> R;
}

pub(crate) type Boxed<R> = Box<dyn DynMeasurement<R> + Send>;

/// `measurement`, with `then` applied to its result.
pub(crate) fn boxed<M: Measurement + Send + 'static, R>(
    measurement: M,
    then: impl FnOnce(M::Result) -> R + Send + 'static,
) -> Boxed<R> {
    Box::new((measurement, then))
}

impl<M: Measurement, R, F: FnOnce(M::Result) -> R> DynMeasurement<R> for (M, F) {
    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.0.add(compute, tape, end);
    }

    fn needed_from(&self) -> Frame {
        self.0.needed_from()
    }

    fn has_failed(&self) -> bool {
        self.0.has_failed()
    }

    fn finish(self: Box<Self>, compute: &Compute, tape: &Tape, end: Frame) -> R {
        (self.1)(self.0.finish(compute, tape, end))
    }
}

impl<R> Measurement for Box<dyn DynMeasurement<R>> {
    type Result = R;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        (**self).add(compute, tape, end);
    }

    fn needed_from(&self) -> Frame {
        (**self).needed_from()
    }

    fn has_failed(&self) -> bool {
        (**self).has_failed()
    }

    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> R {
        DynMeasurement::finish(self, compute, tape, end)
    }
}

/// Several measurements share one pass through the audio, side by side.
impl<R> Measurement for Vec<Boxed<R>> {
    type Result = Vec<R>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        let from = Measurement::needed_from(self).min(end);
        add_side_by_side(self, [from, end], |one| one.add(compute, tape, end));
    }

    fn needed_from(&self) -> Frame {
        self.iter().map(|one| one.needed_from()).fold(Frame(i64::MAX), Frame::min)
    }

    fn has_failed(&self) -> bool {
        self.iter().any(|one| one.has_failed())
    }

    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> Vec<R> {
        self.into_iter().map(|one| one.finish(compute, tape, end)).collect()
    }
}

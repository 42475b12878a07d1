//! Loudness against time, in bounded memory.

use crate::units::{Db, Frame, Frames, Span};

/// When there would be more points than this, each two become one.
pub(super) const MOST_POINTS: usize = 2048;

/// The greatest loudness in one stretch of time. It has none in a gap, or before its window has filled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) momentary: Option<Db>,
    pub(crate) short_term: Option<Db>,
}

impl Point {
    pub(crate) fn max(self, other: Self) -> Self {
        let max = |one: Option<Db>, other| if one > other { one } else { other };
        Self {
            momentary: max(self.momentary, other.momentary),
            short_term: max(self.short_term, other.short_term),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct History {
    start: Frame,
    /// The length of each point's stretch.
    step: Frames,
    pub(crate) points: Vec<Point>,
}

impl History {
    pub(super) fn new(start: Frame, step: Frames) -> Self {
        Self { start, step: step.max(Frames(1)), points: Vec::new() }
    }

    /// The frames that the points cover.
    pub(crate) fn span(&self) -> Span {
        Span::at(self.start, self.step * self.points.len() as i64)
    }

    /// Adds the loudness of the audio that ends at `end`.
    pub(super) fn add(&mut self, end: Frame, point: Point) {
        while end > self.start + self.step * MOST_POINTS as i64 {
            let merge = |pair: &[Point]| pair.iter().copied().fold(Point::default(), Point::max);
            (self.points, self.step) = (self.points.chunks(2).map(merge).collect(), self.step * 2);
        }
        self.points.resize((end - self.start).count().div_ceil(self.step.count()), Point::default());
        if let Some(last) = self.points.last_mut() {
            *last = last.max(point);
        }
    }
}

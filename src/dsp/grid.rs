//! Where windows lie on a take's clock.

use std::ops::Range;

use crate::units::{Frame, Frames, Span};

/// Windows of one size at a fixed hop. Window `k` is centred on frame `k · hop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub(crate) size: Frames,
    pub(crate) hop: Frames,
}

/// A run of evenly spaced windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Windows {
    /// The first frame of the first window.
    pub(crate) start: Frame,
    pub(crate) hop: Frames,
    pub(crate) count: usize,
}

impl Grid {
    pub(crate) fn centre(self, index: i64) -> Frame {
        Frame(index * self.hop.0)
    }

    /// The frames that window `index` reads.
    pub(crate) fn span(self, index: i64) -> Span {
        Span::at(self.centre(index) - Frames(self.size.0 / 2), self.size)
    }

    pub(crate) fn windows(self, indices: Range<i64>) -> Windows {
        let count = (indices.end - indices.start).max(0) as usize;
        Windows { start: self.span(indices.start).start, hop: self.hop, count }
    }

    /// The windows of finished audio: those whose centre lies in it or on its end.
    pub(crate) fn centred_in(self, audio: Span) -> Range<i64> {
        self.first_from(audio.start)..self.first_from(audio.end + Frames(1))
    }

    /// The windows that lie wholly inside `audio`.
    pub(crate) fn inside(self, audio: Span) -> Range<i64> {
        let (before, after) = self.reach();
        let first = self.first_from(audio.start + before);
        first..self.first_from(audio.end - after + Frames(1)).max(first)
    }

    /// The windows that read any frame of `audio`.
    pub(crate) fn overlapping(self, audio: Span) -> Range<i64> {
        let (before, after) = self.reach();
        self.first_from(audio.start - after + Frames(1))..self.first_from(audio.end + before)
    }

    /// The first window whose centre is at or after `frame`.
    pub(crate) fn first_from(self, frame: Frame) -> i64 {
        (frame.0 + self.hop.0 - 1).div_euclid(self.hop.0)
    }

    /// How far a window extends before and after its centre.
    fn reach(self) -> (Frames, Frames) {
        (Frames(self.size.0 / 2), Frames(self.size.0 - self.size.0 / 2))
    }
}

impl Windows {
    /// The windows numbered `indices` within this run.
    pub(crate) fn part(self, indices: Range<usize>) -> Self {
        let count = indices.end.min(self.count).saturating_sub(indices.start);
        Self { start: self.start + self.hop * indices.start as i64, hop: self.hop, count }
    }

    /// This run with `extra` more windows at each end.
    pub(crate) fn widened(self, extra: usize) -> Self {
        Self { start: self.start - self.hop * extra as i64, count: self.count + 2 * extra, ..self }
    }

    /// The frames from the start of the first window to the end of the last.
    pub(crate) fn span(self, size: usize) -> Span {
        match self.count {
            0 => Span::at(self.start, Frames(0)),
            count => Span::at(self.start, self.hop * (count as i64 - 1) + Frames::of(size)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_of_windows_agree_with_their_definitions() {
        for (size, hop, start, end) in [(8, 2, 0, 21), (9, 4, 3, 40), (16, 20, -7, 100), (32, 8, 5, 9)] {
            let grid = Grid { size: Frames(size), hop: Frames(hop) };
            let audio = Span::new(Frame(start), Frame(end));
            let such = |test: &dyn Fn(Span) -> bool| (-99..99).filter(|&k| test(grid.span(k))).collect();
            let inside: Vec<i64> = such(&|window| audio.covers(window));
            let overlapping: Vec<i64> = such(&|window| !audio.intersect(window).is_empty());
            assert_eq!(grid.inside(audio).collect::<Vec<_>>(), inside);
            assert_eq!(grid.overlapping(audio).collect::<Vec<_>>(), overlapping);
        }
    }

    #[test]
    fn finished_audio_has_one_more_window_than_whole_hops() {
        let grid = Grid { size: Frames(4096), hop: Frames(1024) };
        assert_eq!(grid.centred_in(Span::new(Frame(0), Frame(48_000))), 0..47);
        assert_eq!(grid.centred_in(Span::new(Frame(0), Frame(2048))), 0..3);
    }
}

//! The pitch of one voice or instrument, at a point every 10 ms.
//!
//! A point depends only on the audio around it, so it is the same live, in a file and at every zoom.

mod contour;
mod periods;

pub(crate) use self::contour::Contour;
use self::periods::{Candidate, PeriodFinder};
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Grid, Window, Windows};
use crate::settings::{FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frames, Hz, SampleRate};

/// The lowest and highest pitch: G1 and C7, with room to be out of tune.
const RANGE: [Hz; 2] = [Hz(47.5), Hz(2160.0)];
/// Three of the longest periods.
const WINDOW_SECONDS: f64 = 0.064;
const HOP_SECONDS: f64 = 0.01;
/// How many windows on each side of a point have a say in it.
const NEIGHBOURS: usize = 3;
const VOTERS: usize = 2 * NEIGHBOURS + 1;
/// Candidates of neighbouring windows are the same note if they lie within this many octaves.
const SAME_NOTE: f64 = 0.125;
/// The least strengths of a pitch.
const VOICED: f64 = 0.6;
const VOICED_WHITENED: f64 = 0.5;
/// The most powers that one job may give, which bounds its memory.
const VALUES_PER_JOB: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pitch {
    pub(crate) hz: Hz,
    /// The share of the sound's power that repeats at this pitch, up to 1.
    pub(crate) confidence: f64,
}

pub(crate) struct Tracker {
    transform: Transform,
    grid: Grid,
    finder: PeriodFinder,
    values: Values,
}

impl Tracker {
    pub(crate) fn new(rate: SampleRate) -> Self {
        let size = rate.frames_from_seconds(WINDOW_SECONDS).count().max(FftSize::MIN);
        let length = (size + size / 3).next_power_of_two();
        let transform = Transform { length, ..Transform::plain(size, Window::Hann) };
        let hop = rate.frames_from_seconds(HOP_SECONDS).max(Frames(1));
        let grid = Grid { size: Frames::of(size) + hop * (2 * NEIGHBOURS as i64), hop };
        Self { transform, grid, finder: PeriodFinder::new(transform, rate), values: Values::default() }
    }

    /// Where the points lie. Each of its windows is all the audio that one point depends on.
    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// The grid with about a point for each pixel. Its points are among those of every finer one.
    pub(crate) fn grid_for(&self, frames_per_pixel: f64) -> Grid {
        let stride = 1 << ((frames_per_pixel / self.grid.hop.0 as f64) as i64).max(1).ilog2();
        Grid { hop: self.grid.hop * stride, ..self.grid }
    }

    /// The pitch at each of `points`, which are windows of one of this tracker's grids. `signal` is of `tape`.
    pub(crate) fn track(
        &mut self,
        compute: &mut Compute,
        tape: &Tape,
        signal: Signal<'_>,
        points: Windows,
    ) -> Vec<Option<Pitch>> {
        let hop = self.grid.hop;
        let stride = (points.hop.0 / hop.0) as usize;
        if points.count == 0 {
            return Vec::new();
        }
        // Points that lie close together share their windows.
        if stride < VOTERS {
            let windows = Windows { hop, count: (points.count - 1) * stride + VOTERS, ..points };
            let found = self.candidates(compute, tape, signal, windows);
            let point = |index: usize| elect(std::array::from_fn(|voter| &found[index * stride + voter][..]));
            return (0..points.count).map(point).collect();
        }
        let found: [_; VOTERS] = std::array::from_fn(|voter| {
            let windows = Windows { start: points.start + hop * voter as i64, ..points };
            self.candidates(compute, tape, signal, windows)
        });
        (0..points.count).map(|index| elect(found.each_ref().map(|voter| &voter[index][..]))).collect()
    }

    /// A window that touches a gap or an end of the audio has no candidates.
    fn candidates(
        &mut self,
        compute: &mut Compute,
        tape: &Tape,
        signal: Signal<'_>,
        windows: Windows,
    ) -> Vec<Vec<Candidate>> {
        let (mut found, most) = (Vec::new(), VALUES_PER_JOB / self.transform.bin_count());
        for first in (0..windows.count).step_by(most) {
            let part = windows.part(first..first + most);
            compute.run(&Job::new(self.transform, signal, part), &mut self.values);
            found.extend((0..part.count).map(|index| {
                let span = part.part(index..index + 1).span(self.transform.size);
                match signal.span().covers(span) && !tape.has_gap_in(span) {
                    true => self.finder.candidates(&self.values.convert_column(index, |power| power)),
                    false => Vec::new(),
                }
            }));
        }
        found
    }
}

/// The middle window's candidate that most of the windows support best, if that is a pitch.
///
/// The neighbours choose among the candidates and move none, so vibrato keeps its depth.
fn elect(voters: [&[Candidate]; VOTERS]) -> Option<Pitch> {
    let support = |candidate: &Candidate, measure: fn(Candidate) -> f64| {
        let agrees = |other: &&Candidate| (other.hz.0 / candidate.hz.0).log2().abs() < SAME_NOTE;
        let mut votes = voters.map(|voter| voter.iter().find(agrees).copied().map_or(0.0, measure));
        votes.sort_by(f64::total_cmp);
        votes[NEIGHBOURS]
    };
    let ranked = voters[NEIGHBOURS].iter().map(|candidate| (support(candidate, Candidate::merit), candidate));
    let (_, best) = ranked.min_by(|a, b| b.0.total_cmp(&a.0))?;
    // A note above the range wins too, so that it isn't taken for one an octave down.
    let is_pitch = best.hz <= RANGE[1]
        && support(best, |vote| vote.strength).min(best.strength) >= VOICED
        && support(best, |vote| vote.whitened_strength) >= VOICED_WHITENED;
    is_pitch.then_some(Pitch { hz: best.hz, confidence: best.strength })
}

#[cfg(test)]
mod tests;

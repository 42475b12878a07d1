//! The pitch by one length of window. A long one reaches deeper, and a short one follows vibrato.

use super::Pitch;
use super::periods::{Candidate, PeriodFinder};
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Window, Windows};
use crate::settings::{FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frames, Hz, SampleRate};

/// The highest pitch: C8, with room to be out of tune.
const HIGHEST: Hz = Hz(4310.0);
/// A window holds this many of the longest periods.
const PERIODS: f64 = 3.04;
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

pub(super) struct Register {
    transform: Transform,
    hop: Frames,
    finder: PeriodFinder,
    /// One for each channel.
    values: Vec<Values>,
}

impl Register {
    /// It finds pitches from `lowest` up, by their harmonics below `bandwidth`.
    pub(super) fn new([lowest, bandwidth]: [Hz; 2], rate: SampleRate, hop: Frames) -> Self {
        let size = rate.frames_from_seconds(PERIODS / lowest.0).count().max(FftSize::MIN);
        let length = (size + size / 3).next_power_of_two();
        let transform = Transform { length, ..Transform::plain(size, Window::Hann) };
        Self {
            transform,
            hop,
            finder: PeriodFinder::new(transform, rate, [lowest, bandwidth]),
            values: Vec::new(),
        }
    }

    /// All the audio that one point depends on.
    pub(super) fn length(&self) -> Frames {
        Frames::of(self.transform.size) + self.hop * (2 * NEIGHBOURS as i64)
    }

    /// The pitch at each of `points`, which are windows of [`Self::length`]. `signal` is of `tape`.
    pub(super) fn track(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        signal: Signal<'_>,
        points: Windows,
    ) -> Vec<Option<Pitch>> {
        let hop = self.hop;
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

    /// A window that touches a gap or an end of the audio has no candidates. Of several channels, it takes the strongest.
    fn candidates(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        signal: Signal<'_>,
        windows: Windows,
    ) -> Vec<Vec<Candidate>> {
        let (mut found, signals) = (Vec::new(), signal.parts());
        let most = (VALUES_PER_JOB / self.transform.bin_count() / signals.len()).max(1);
        self.values.resize_with(signals.len(), Values::default);
        for first in (0..windows.count).step_by(most) {
            let part = windows.part(first..first + most);
            for (&signal, values) in signals.iter().zip(&mut self.values) {
                compute.run(&Job::new(self.transform, signal, part), values);
            }
            found.extend((0..part.count).map(|index| {
                let span = part.part(index..index + 1).span(self.transform.size);
                let columns = self.values.iter().map(|values| values.convert_column(index, |power| power));
                let strongest = columns.min_by(|a, b| self.finder.sound(b).total_cmp(&self.finder.sound(a)));
                let whole = strongest.filter(|_| signal.span().covers(span) && !tape.has_gap_in(span));
                whole.map_or(Vec::new(), |powers| self.finder.candidates(&powers))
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
    let is_pitch = best.hz <= HIGHEST
        && support(best, |vote| vote.strength).min(best.strength) >= VOICED
        && support(best, |vote| vote.whitened_strength) >= VOICED_WHITENED;
    is_pitch.then_some(Pitch { hz: best.hz, confidence: best.strength })
}

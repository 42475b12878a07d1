//! Feedback: a pure tone that holds its frequency and gains about as many decibels every moment.

use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};

use super::lobe::Lobe;
use crate::dsp::Row;
use crate::measure::octaves::nominal_third;
use crate::units::{Db, Hz, Power};

/// The most tones that are followed, and the most rings that are remembered.
const MOST: usize = 6;
/// How far below the strongest bin a tone is still followed: 30 dB.
const RANGE: f64 = 1e-3;
/// The least ratio of a tone to the bins beside its lobe: 15 dB.
const PROMINENCE: f64 = 32.0;
/// A tone with a relative above this share of its power is a note: −20 dB.
const RELATIVE: f64 = 0.01;
/// Where a note's other partials lie, as ratios to any one of the first few.
const RELATIVES: [f64; 6] = [2.0, 3.0, 1.5, 1.0 / 2.0, 1.0 / 3.0, 2.0 / 3.0];
/// A rise is judged in four parts. These are their lengths in windows, and the least step between two in dB.
const RISES: [(usize, f64); 6] = [(1, 5.0), (2, 2.0), (3, 2.0), (4, 2.0), (6, 1.5), (8, 1.5)];
/// How many times the smallest of a rise's steps the largest may be. A note's attack is less even.
const EVENNESS: f64 = 2.0;
/// How far a tone may stray and remain the same, in bins whose noise differs.
const DRIFT: f64 = 0.5;
/// A ring has stopped when it is this many dB below its highest level.
const FALL: f64 = 6.0;

/// A tone that has grown as feedback does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ring {
    pub(crate) hz: Hz,
    /// The highest that it reached, uncalibrated.
    level: Db,
    /// In dB a second.
    pub(crate) growth: f64,
    /// When it last rang, in seconds from the take's start.
    pub(crate) seconds: f64,
    pub(crate) is_ringing: bool,
}

/// The nominal frequency of the nearest slider on a third-octave equalizer.
pub(crate) fn slider(hz: Hz) -> Hz {
    nominal_third((10.0 * hz.0.log10()).round().clamp(13.0, 43.0) as u32)
}

struct GrowingTone {
    /// Its mean position, in bins.
    home: f64,
    /// In dB, the latest last.
    levels: VecDeque<f64>,
    /// The columns since it last had no other partials. Speech lends it some, and so does the limit that it reaches.
    impure_for: usize,
    ring: Option<Ring>,
}

/// Follows the strongest tones from column to column.
pub(super) struct Listener {
    spacing: Hz,
    column_seconds: f64,
    columns_per_window: usize,
    /// For how many seconds a ring is remembered. `None` is for ever.
    memory: Option<f64>,
    tracks: Vec<GrowingTone>,
    /// One for each slider, the latest to begin first.
    pub(super) rings: Vec<Ring>,
}

impl Listener {
    pub(super) fn new(spacing: Hz, column_seconds: f64, window_seconds: f64, memory: Option<f64>) -> Self {
        let columns_per_window = ((window_seconds / column_seconds).round() as usize).max(1);
        Self { spacing, column_seconds, columns_per_window, memory, tracks: Vec::new(), rings: Vec::new() }
    }

    pub(super) fn interrupt(&mut self) {
        self.tracks.clear();
    }

    /// Takes in the tones of the column that ends at `seconds`.
    pub(super) fn add(&mut self, tones: &[NarrowPeak], lobe: &Lobe, seconds: f64) {
        self.rings.retain(|ring| self.memory.is_none_or(|memory| seconds < ring.seconds + memory));
        self.rings.iter_mut().for_each(|ring| ring.is_ringing = false);
        let mut earlier = std::mem::take(&mut self.tracks);
        for &NarrowPeak { position, power, is_note } in tones {
            let known =
                earlier.iter().position(|track| (track.home - position).abs() < DRIFT * lobe.stride as f64);
            let fresh = || GrowingTone {
                home: position,
                levels: VecDeque::new(),
                impure_for: usize::MAX,
                ring: None,
            };
            let mut track = known.map_or_else(fresh, |index| earlier.swap_remove(index));
            let level = Power(power).db().0;
            track.follow(position, level, 4 * RISES[RISES.len() - 1].0 * self.columns_per_window);
            let (hz, level) = (Hz(position * self.spacing.0), Db(level));
            if track.ring.is_none() {
                track.impure_for = if is_note { track.impure_for.saturating_add(1) } else { 0 };
                track.ring =
                    self.growth(&track).map(|growth| Ring { hz, level, growth, seconds, is_ringing: true });
            }
            if let Some(ring) = track.ring.as_mut().filter(|ring| level.0 > ring.level.0 - FALL) {
                if level > ring.level {
                    (ring.hz, ring.level) = (hz, level);
                }
                self.note(Ring { seconds, ..*ring });
            } else {
                track.ring = None;
            }
            self.tracks.push(track);
        }
    }

    /// In dB a second, if the track has been rising evenly, and was pure at some moment of that.
    fn growth(&self, track: &GrowingTone) -> Option<f64> {
        RISES.into_iter().find_map(|(windows, least)| {
            let part = windows * self.columns_per_window;
            let first = track.levels.len().checked_sub(4 * part).filter(|_| track.impure_for < 3 * part)?;
            let mean =
                |index| track.levels.range(first + index * part..).take(part).sum::<f64>() / part as f64;
            let means = [0, 1, 2, 3].map(mean);
            let steps = [0, 1, 2].map(|index| means[index + 1] - means[index]);
            let smallest = steps.into_iter().fold(f64::INFINITY, f64::min);
            let is_even = smallest >= least && steps.iter().all(|&step| step <= EVENNESS * smallest);
            is_even.then(|| (means[3] - means[0]) / (3.0 * part as f64 * self.column_seconds))
        })
    }

    fn note(&mut self, ring: Ring) {
        match self.rings.iter_mut().find(|known| slider(known.hz) == slider(ring.hz)) {
            Some(known) if known.is_ringing => {}
            Some(known) => *known = ring,
            None => {
                self.rings.insert(0, ring);
                self.rings.truncate(MOST);
            }
        }
    }
}

impl GrowingTone {
    fn follow(&mut self, position: f64, level: f64, longest: usize) {
        if self.levels.len() == longest {
            self.levels.pop_front();
        }
        self.levels.push_back(level);
        self.home += (position - self.home) / self.levels.len() as f64;
    }
}

/// A tone in one column.
pub(super) struct NarrowPeak {
    /// In bins.
    position: f64,
    power: f64,
    is_note: bool,
}

/// The strongest narrow peaks, strongest first.
pub(super) fn prominent(powers: &[f64], lobe: &Lobe) -> Vec<NarrowPeak> {
    let strongest = Row::Max { first: 0, last: powers.len() - 1 }.power(powers);
    let [near, far] = [1, 2].map(|steps| lobe.reach + steps * lobe.stride);
    let is_top = |&bin: &usize| {
        powers[bin] > strongest * RANGE && powers[bin] > powers[bin - 1] && powers[bin] >= powers[bin + 1]
    };
    let mut bins: Vec<usize> = dispatch!(Level::new(), _ => narrow_bins(powers, near, far));
    bins.retain(|bin| (1..powers.len() - 1).contains(bin) && is_top(bin));
    bins.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
    let peak = |(position, power)| NarrowPeak { position, power, is_note: is_note(powers, lobe, position) };
    bins.into_iter().take(MOST).filter_map(|bin| lobe.fit(powers, bin, 0.0)).map(peak).collect()
}

/// The bins that stand far above those at these distances on either side. A voice's harmonic, or a second ring,
/// may lie on the other.
#[inline(always)]
fn narrow_bins(powers: &[f64], near: usize, far: usize) -> Vec<usize> {
    const BLOCK: usize = 32;
    let (mut bins, count) = (Vec::new(), powers.len().saturating_sub(far));
    for (first, [one, other]) in [(far, [far - near, 0]), (0, [near, far])] {
        for start in (0..count).step_by(BLOCK) {
            let [own, one, other] =
                [first, one, other].map(|offset| &powers[offset + start..][..BLOCK.min(count - start)]);
            let are_narrow = || {
                own.iter()
                    .zip(one)
                    .zip(other)
                    .map(|((own, one), other)| (one + other) * (PROMINENCE / 2.0) < *own)
            };
            // With no early exit, this test of the usual case vectorises.
            if are_narrow().fold(false, |any, is_narrow| any | is_narrow) {
                bins.extend(
                    (first + start..)
                        .zip(are_narrow())
                        .filter(|&(_, is_narrow)| is_narrow)
                        .map(|(bin, _)| bin),
                );
            }
        }
    }
    bins.sort_unstable();
    bins.dedup();
    bins
}

/// Whether the tone at `position` has other partials.
fn is_note(powers: &[f64], lobe: &Lobe, position: f64) -> bool {
    let power_at = |position: f64| powers.get(position.round() as usize).copied().unwrap_or(0.0);
    let relatives = RELATIVES.iter().map(|ratio| ratio * position);
    let mut apart = relatives.filter(|relative| (relative - position).abs() > lobe.reach as f64);
    apart.any(|relative| power_at(relative) > RELATIVE * power_at(position))
}

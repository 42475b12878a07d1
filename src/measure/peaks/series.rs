//! Harmonic series, and the one that the mains makes.

use crate::settings::Channel;
use crate::units::{Db, Hz};

/// The frequencies of the world's grids.
const GRIDS: [u32; 2] = [50, 60];
/// How far a grid strays, as a ratio: the 1% that EN 50160 allows. The nearest notes, G1 and B1, are 2% and 3% away.
const GRID_TOLERANCE: f64 = 0.0105;
/// A tone above this level whose harmonics lie this many dB lower is a test tone, if nothing is louder.
const TEST_TONE: [f64; 2] = [-26.0, 30.0];
/// How far a test tone strays from its round frequency between two sound cards' clocks, as a ratio.
const CLOCK_TOLERANCE: f64 = 0.0003;
/// How far a harmonic may lie from its place, as a ratio of its frequency and of the fundamental.
const TOLERANCES: [f64; 2] = [0.004, 0.03];
/// The greatest step from one order that is present to the next. Anything lies near some high harmonic.
const LONGEST_STEP: u32 = 4;
/// The same for hum, which often has only a few odd harmonics.
const LONGEST_MAINS_STEP: u32 = 8;
/// How far a fundamental may lie below its harmonics, in dB.
const WEAKEST_FUNDAMENTAL: f64 = 30.0;

/// A peak's place in a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Harmonic {
    /// 1 for the fundamental.
    pub(crate) order: u32,
    pub(crate) fundamental: Hz,
    /// 50 or 60, if the series is the hum of such a grid.
    pub(crate) mains: Option<u32>,
}

/// Gives each peak that belongs to a series its place in it.
pub(super) fn group(peaks: &mut [Peak]) {
    exempt_test_tone(peaks);
    let mut ascending: Vec<&mut Peak> = peaks.iter_mut().collect();
    ascending.sort_by(|a, b| a.hz.0.total_cmp(&b.hz.0));
    // A motor that turns at just under half the grid's frequency must not pass for the hum's fundamental.
    for yields_to_hum in [true, false] {
        (0..ascending.len()).for_each(|first| group_above(&mut ascending[first..], yields_to_hum));
    }
}

/// A loud, pure tone at a round frequency is no hum, and nor are its faint harmonics. Hum that loud always has strong ones.
fn exempt_test_tone(peaks: &mut [Peak]) {
    let loudest = peaks.iter().copied().max_by(|a, b| a.level.0.total_cmp(&b.level.0));
    let Some(tone) = loudest.filter(|tone| tone.level.0 > TEST_TONE[0]) else { return };
    let is_round =
        |place: &Harmonic| (place.fundamental.0 / place.fundamental.0.round() - 1.0).abs() < CLOCK_TOLERANCE;
    let Some(Harmonic { fundamental, .. }) = mains_place(&tone).filter(is_round) else { return };
    let is_multiple =
        |peak: &Peak, of: Hz| (peak.hz.0 / of.0 - (peak.hz.0 / of.0).round()).abs() < TOLERANCES[1];
    let is_strong =
        |peak: &&Peak| is_multiple(peak, fundamental) && peak.level.0 > tone.level.0 - TEST_TONE[1];
    if peaks.iter().filter(is_strong).count() == 1 {
        peaks.iter_mut().filter(|peak| is_multiple(peak, tone.hz)).for_each(|peak| peak.may_be_hum = false);
    }
}

/// Marks the series, if there is one, that begins with the first of `ascending`.
fn group_above(ascending: &mut [&mut Peak], yields_to_hum: bool) {
    let lowest = *ascending[0];
    if lowest.harmonic.is_some() {
        return;
    }
    let place = mains_place(&lowest).unwrap_or(Harmonic { order: 1, fundamental: lowest.hz, mains: None });
    let mut members = members(ascending, place);
    if place.mains.is_none() {
        let is_stronger_hum = |peak: &Peak| mains_place(peak).is_some() && peak.level > lowest.level;
        if yields_to_hum && members.iter().any(|&(index, _)| is_stronger_hum(ascending[index])) {
            return;
        }
        members.retain(|&(index, _)| ascending[index].level.0 < lowest.level.0 + WEAKEST_FUNDAMENTAL);
    }
    // A rectifier hums at twice the grid's frequency, often with nothing else.
    if members.len() > 1 || place.mains.is_some() && place.order <= 2 {
        for (index, order) in members {
            ascending[index].harmonic = Some(Harmonic { order, ..place });
        }
    }
}

/// The place of `peak`, if it could be the lowest tone of a hum.
fn mains_place(peak: &Peak) -> Option<Harmonic> {
    GRIDS.into_iter().filter(|_| peak.may_be_hum).find_map(|grid| {
        let order = (peak.hz.0 / f64::from(grid)).round();
        let fundamental = Hz(peak.hz.0 / order);
        let fits = order <= 3.0 && (fundamental.0 / f64::from(grid) - 1.0).abs() < GRID_TOLERANCE;
        fits.then_some(Harmonic { order: order as u32, fundamental, mains: Some(grid) })
    })
}

/// The index and the order of each peak in the series that begins with the first, whose place is `lowest`.
fn members(ascending: &[&mut Peak], lowest: Harmonic) -> Vec<(usize, u32)> {
    let step = if lowest.mains.is_some() { LONGEST_MAINS_STEP } else { LONGEST_STEP };
    let (mut members, mut last) = (vec![(0, lowest.order)], lowest.order);
    for (index, peak) in ascending.iter().enumerate().filter(|(_, peak)| peak.harmonic.is_none()) {
        let ratio = peak.hz.0 / lowest.fundamental.0;
        let (order, error) = (ratio.round() as u32, (ratio - ratio.round()).abs());
        if (last + 1..=last + step).contains(&order) && error < (TOLERANCES[0] * ratio).min(TOLERANCES[1]) {
            members.push((index, order));
            last = order;
        }
    }
    members
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Peak {
    pub(super) channel: Channel,
    pub(super) hz: Hz,
    pub(super) level: Db,
    /// Above the floor around it, in dB.
    pub(super) height: f64,
    pub(super) may_be_hum: bool,
    pub(super) harmonic: Option<Harmonic>,
}

impl Peak {
    pub(super) fn mains(&self) -> Option<u32> {
        self.harmonic?.mains
    }
}

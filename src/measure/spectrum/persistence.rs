//! How often each level occurs at each frequency, with older windows fading.

use std::sync::Arc;

use crate::backend::{Compute, Job, Values};
use crate::dsp::{FrequencyAxis, Grid, Pool, RowMap};
use crate::settings::{Channel, LevelRange, Transform};
use crate::tape::{Signal, Tape, TapeId};
use crate::units::{Frame, Span};

/// The time in which a window's weight falls to 1/e, in seconds of audio.
const FADE: f64 = 2.0;
/// After this many of those, a window can no longer be seen.
const FADES_TO_DARK: f64 = 6.0;
/// The most samples that one step transforms, and the most values that it counts.
const STEP_WORK: usize = 1 << 20;

/// Everything that the counts depend on, apart from the moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PersistenceKey {
    pub(crate) tape: TapeId,
    pub(crate) channel: Channel,
    pub(crate) transform: Transform,
    pub(crate) grid: Grid,
    pub(crate) axis: FrequencyAxis,
    pub(crate) rows: usize,
    pub(crate) range: LevelRange,
}

impl PersistenceKey {
    /// The steps that the level range is cut into.
    pub(crate) const LEVELS: usize = 160;
}

/// The share of recent windows that had each level, for one row after another from the lowest frequency up.
#[derive(Clone, Debug)]
pub(crate) struct PersistenceImage {
    pub(crate) key: PersistenceKey,
    pub(crate) shares: Arc<[f32]>,
}

/// Counts every window up to some moment.
pub(crate) struct Persistence {
    pub(crate) key: PersistenceKey,
    map: RowMap,
    /// The weights that each cell has gathered. The newest window weighs 1.
    counts: Vec<f32>,
    total: f32,
    next_window: i64,
    image: Option<PersistenceImage>,
    values: Values,
}

impl Persistence {
    pub(crate) fn new(key: PersistenceKey, tape: &Tape) -> Self {
        let PersistenceKey { transform, axis, rows, .. } = key;
        let map = RowMap::pixels(transform.bins(tape.format().rate), axis, rows, Pool::Max);
        let (counts, values) = (vec![0.0; rows * PersistenceKey::LEVELS], Values::default());
        Self { key, map, counts, total: 0.0, next_window: i64::MIN, image: None, values }
    }

    /// Takes in some more of the windows up to `moment`. Returns whether more are waiting.
    pub(crate) fn advance(&mut self, tape: &Tape, moment: Frame, compute: &Compute) -> bool {
        let (PersistenceKey { channel, transform, grid, rows, .. }, rate) = (self.key, tape.format().rate);
        let inside = grid.inside(tape.span());
        let end = inside.end.min(grid.first_from(moment.min(tape.span().end)) + 1).max(inside.start);
        let windows_per_fade = FADE * rate.hz() / grid.hop.0 as f64;
        let oldest = (end - (FADES_TO_DARK * windows_per_fade).ceil() as i64).max(inside.start);
        if !(oldest..=end).contains(&self.next_window) {
            self.counts.fill(0.0);
            (self.total, self.next_window) = (0.0, oldest);
        }
        let most = (STEP_WORK / transform.length.max(rows)).max(1) as i64;
        let indices = self.next_window..end.min(self.next_window + most);
        if indices.is_empty() {
            return false;
        }
        let job = Job::new(transform, Signal::from_tape(tape, channel), grid.windows(indices.clone()));
        compute.run(&job.reduced_to(&self.map).in_decibels(), &mut self.values);

        let weight = |age: i64| (-age as f64 / windows_per_fade).exp() as f32;
        self.fade(weight(indices.end - indices.start));
        for (column, index) in indices.clone().enumerate() {
            self.count(column, weight(indices.end - 1 - index), tape, grid.span(index));
        }
        self.next_window = indices.end;
        if indices.end == end {
            let scale = 1.0 / self.total.max(f32::MIN_POSITIVE);
            self.image = Some(PersistenceImage {
                key: self.key,
                shares: self.counts.iter().map(|count| count * scale).collect(),
            });
        }
        indices.end < end
    }

    pub(crate) fn image(&self) -> Option<PersistenceImage> {
        self.image.clone()
    }

    fn fade(&mut self, factor: f32) {
        // The floor keeps old counts away from subnormal numbers, which are slow.
        self.counts.iter_mut().for_each(|count| *count = if *count > 1e-9 { *count * factor } else { 0.0 });
        self.total *= factor;
    }

    /// Adds one window's trace. A row's weight is shared among the levels that the trace passes on its way through.
    fn count(&mut self, column: usize, weight: f32, tape: &Tape, read: Span) {
        self.total += weight;
        if tape.has_gap_in(read) {
            return;
        }
        let [low, high] = self.key.range.get().map(|db| db as f32);
        let places = self
            .values
            .convert_column(column, |db| (db - low) / (high - low) * PersistenceKey::LEVELS as f32);
        for (row, counts) in self.counts.chunks_exact_mut(PersistenceKey::LEVELS).enumerate() {
            let (place, top) = (places[row], PersistenceKey::LEVELS - 1);
            let halfway = |other: Option<&f32>| place.midpoint(*other.unwrap_or(&place));
            let (below, above) = (halfway(places.get(row.wrapping_sub(1))), halfway(places.get(row + 1)));
            // A tone in one row is a peak, and its level keeps the whole weight.
            let is_slope = (below < place) != (above < place);
            let [from, to] = if is_slope { [below.min(above), below.max(above)] } else { [place; 2] };
            if to >= 0.0 {
                let passed = &mut counts[(from as usize).min(top)..=(to as usize).min(top)];
                let share = weight / passed.len() as f32;
                passed.iter_mut().for_each(|count| *count += share);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::dsp::{Scale, Window};
    use crate::units::{Frames, Hz};

    /// 8 s of a tone at −60.2 dBFS, under noise 20 dB louder in its bin that is on for 0.3 s in every 0.5 s.
    fn tone_under_bursts() -> Tape {
        let mut random = fastrand::Rng::with_seed(2);
        let sample = |n: u32| {
            let burst = if n % 24_000 < 14_400 { 0.5 * (random.f32() - 0.5) } else { 0.0 };
            burst + (10_f64.powf(-60.2 / 20.0) * (TAU * 3000.0 * f64::from(n) / 48_000.0).sin()) as f32
        };
        Tape::of(48_000, 1, &(0..384_000).map(sample).collect::<Vec<_>>())
    }

    /// The shares of the row at 3 kHz, in steps of 1 dB from −160, after visiting each of `moments`.
    fn shares_after(tape: &Tape, moments: impl IntoIterator<Item = i64>) -> Vec<f32> {
        let key = PersistenceKey {
            tape: tape.id(),
            channel: Channel::Mix,
            transform: Transform::plain(1024, Window::Hann),
            grid: Grid { size: Frames(1024), hop: Frames(256) },
            axis: FrequencyAxis { scale: Scale::Linear, low: Hz(100.0), high: Hz(20_100.0) },
            rows: 100,
            range: "-160,0".parse().unwrap(),
        };
        let mut persistence = Persistence::new(key, tape);
        for moment in moments {
            while persistence.advance(tape, Frame(moment), &Compute::cpu()) {}
        }
        persistence.image().unwrap().shares[14 * PersistenceKey::LEVELS..][..PersistenceKey::LEVELS].to_vec()
    }

    #[test]
    fn a_quiet_steady_tone_is_the_commonest_level_under_loud_bursts() {
        let shares = shares_after(&tone_under_bursts(), [384_000]);
        // Whole windows fit into 179 ms of each pause, and those are the newest of each half second.
        let expected = (1.0 - (-0.179 / FADE).exp()) / (1.0 - (-0.5 / FADE).exp());
        assert!((f64::from(shares[99]) - expected).abs() < 0.02, "{}", shares[99]);
        assert!(shares.iter().all(|&share| share == shares[99] || share < shares[99] / 3.0));
    }

    #[test]
    fn every_window_counts_however_often_it_is_looked_at() {
        let tape = tone_under_bursts();
        let once = shares_after(&tape, [300_000]);
        for moments in [(1..=300).map(|step| step * 1000).collect(), vec![384_000, 300_000]] {
            assert!(shares_after(&tape, moments).iter().zip(&once).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}

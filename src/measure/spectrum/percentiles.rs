//! Each bin's percentiles over time, from an even sample of the windows.

use std::collections::VecDeque;

use crate::backend::{Compute, Ranked, Runs};

const SHARES: [f64; 3] = [0.1, 0.5, 0.9];
/// The most powers that are kept, which is 16 windows of the longest transform.
const MOST_KEPT: usize = 16 * (1 << 19 | 1);
/// The most windows that are kept of the recent past, and of all time.
const MOST_WINDOWS: [usize; 2] = [256, 512];
/// However long a window is, the recent past holds this many.
const LEAST_DEPTH: usize = 16;
/// The most powers in one sort.
const BATCH: usize = 1 << 20;
/// How many powers are sorted for each second of audio, which takes a few percent of a core.
const SORTED_PER_SECOND: f64 = 1.2e6;
/// The least time between sorts, in seconds.
const LEAST_REST: f64 = 0.25;

pub(super) struct Percentiles {
    /// Every `stride`th window, the oldest first.
    kept: VecDeque<Vec<f32>>,
    stride: usize,
    capacity: usize,
    /// Whether room is made by dropping every other window, and not the oldest.
    is_endless: bool,
    count: usize,
    bins: usize,
}

impl Percentiles {
    /// For the last `depth` windows, or else for all.
    pub(super) fn new(bins: usize, depth: Option<usize>) -> Self {
        let [recent, endless] = MOST_WINDOWS.map(|most| most.min(MOST_KEPT / bins) / 2 * 2);
        let (stride, capacity) = depth.map(|depth| depth.max(LEAST_DEPTH)).map_or((1, endless), |depth| {
            let stride = depth.div_ceil(recent);
            (stride, depth.div_ceil(stride))
        });
        Self { kept: VecDeque::new(), stride, capacity, is_endless: depth.is_none(), count: 0, bins }
    }

    pub(super) fn add(&mut self, powers: &[f64]) {
        if self.count.is_multiple_of(self.stride) {
            if self.kept.len() == self.capacity && self.is_endless {
                self.kept = self.kept.drain(..).step_by(2).collect();
                self.stride *= 2;
            } else if self.kept.len() == self.capacity {
                self.kept.pop_front();
            }
            self.kept.push_back(powers.iter().map(|&power| power as f32).collect());
        }
        self.count += 1;
    }

    /// The seconds of audio that should pass before the next sort.
    pub(super) fn rest(&self) -> f64 {
        ((self.kept.len() * self.bins) as f64 / SORTED_PER_SECOND).max(LEAST_REST)
    }

    /// The 10th, 50th and 90th percentile of each bin, once a window has been added.
    pub(super) fn sort(&self, compute: &Compute) -> [Vec<f64>; 3] {
        let length = self.kept.len().max(1);
        let (mut found, mut values, mut sorted) = (<[Vec<f64>; 3]>::default(), Vec::new(), Vec::new());
        for first in (0..self.bins).step_by(BATCH / length) {
            values.clear();
            for bin in first..self.bins.min(first + BATCH / length) {
                values.extend(self.kept.iter().map(|window| window[bin]));
            }
            compute.sort(Runs { values: &values, length }, &mut sorted);
            for (powers, share) in found.iter_mut().zip(SHARES) {
                powers.extend(sorted.chunks(length).map(|run| percentile(run, share)));
            }
        }
        found
    }
}

/// The value `share` of the way from a sorted run's first to its last.
fn percentile(run: &[Ranked], share: f64) -> f64 {
    let place = share * (run.len() - 1) as f64;
    let [below, above] = [place.floor(), place.ceil()].map(|index| f64::from(run[index as usize].value()));
    below + (above - below) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_even_and_bounded() {
        // The percentiles of a ramp lie that far along it.
        for (depth, from) in [(None, 0.0), (Some(40_000), 60_000.0)] {
            let mut percentiles = Percentiles::new(1, depth);
            (0..100_000).for_each(|step| percentiles.add(&[f64::from(step)]));
            assert!((250..=512).contains(&percentiles.kept.len()));
            for (found, share) in percentiles.sort(&Compute::cpu()).iter().zip(SHARES) {
                assert!(((found[0] - from) / (100_000.0 - from) - share).abs() < 0.005, "{found:?}");
            }
            assert_eq!(Percentiles::new(524_289, depth).capacity, 16);
        }
    }
}

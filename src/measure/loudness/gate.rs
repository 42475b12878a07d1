//! The gated mean and range of any number of blocks, in fixed memory.

use super::reading::{ABSOLUTE_GATE, lufs_from_power};

/// The width of a class, in LU.
const CLASS: f64 = 0.02;
/// Enough to reach +30 LUFS. The last class also holds anything louder.
const CLASSES: usize = 5000;
/// Blocks below this part of the mean power are left out: −10 LU.
const RELATIVE_GATE: f64 = 0.1;
/// The same for the range, −20 LU, and the shares of the blocks that lie below its ends (EBU Tech 3342).
const RANGE_GATE: f64 = 0.01;
const RANGE_ENDS: [f64; 2] = [0.1, 0.95];

/// The number of blocks in each class of loudness, and the sum of their powers.
///
/// Counts alone would put a steady tone up to half a class off.
pub(super) struct Gate(Vec<(f64, f64)>);

impl Gate {
    pub(super) fn new() -> Self {
        Self(vec![(0.0, 0.0); CLASSES])
    }

    pub(super) fn add(&mut self, power: f64) {
        let height = lufs_from_power(power).0 - ABSOLUTE_GATE;
        if height >= 0.0 {
            let (count, sum) = &mut self.0[((height / CLASS) as usize).min(CLASSES - 1)];
            (*count, *sum) = (*count + 1.0, *sum + power);
        }
    }

    /// The mean power of the blocks that pass both gates.
    pub(super) fn mean(&self) -> Option<f64> {
        self.mean_above(RELATIVE_GATE * self.mean_above(0.0)?)
    }

    /// In LU.
    pub(super) fn range(&self) -> Option<f64> {
        let least = RANGE_GATE * self.mean_above(0.0)?;
        let total: f64 = self.above(least).map(|(count, _)| count).sum();
        let [low, high] = RANGE_ENDS.map(|share| {
            let mut seen = 0.0;
            let (count, sum) = self.above(least).find(|(count, _)| {
                seen += count;
                seen > (share * (total - 1.0)).round()
            })?;
            Some(lufs_from_power(sum / count).0)
        });
        Some(high? - low?)
    }

    fn above(&self, least: f64) -> impl Iterator<Item = (f64, f64)> {
        self.0.iter().copied().filter(move |(count, sum)| *sum > count * least)
    }

    fn mean_above(&self, least: f64) -> Option<f64> {
        let (count, sum) =
            self.above(least).fold((0.0, 0.0), |all, class| (all.0 + class.0, all.1 + class.1));
        (count > 0.0).then(|| sum / count)
    }
}

//! The gated mean of any number of blocks, in fixed memory.

use super::reading::{ABSOLUTE_GATE, lufs_from_power};

/// The width of a class, in LU.
const CLASS: f64 = 0.02;
/// Enough to reach +30 LUFS. The last class also holds anything louder.
const CLASSES: usize = 5000;
/// Blocks below this part of the mean power are left out: −10 LU.
const RELATIVE_GATE: f64 = 0.1;

/// The number of blocks in each class of loudness, and the sum of their powers.
///
/// The histogram in `ebur128` keeps counts alone, which puts a steady tone up to 0.05 LU off, and its exact
/// mode grows without end.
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

    fn mean_above(&self, least: f64) -> Option<f64> {
        let classes = self.0.iter().filter(|(count, sum)| *sum > count * least);
        let (count, sum) = classes.fold((0.0, 0.0), |all, class| (all.0 + class.0, all.1 + class.1));
        (count > 0.0).then(|| sum / count)
    }
}

//! Sorted values with their indices, for percentiles and ranks.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// Values to sort, in runs of one length that are each sorted on their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Runs<'a> {
    /// A whole number of runs.
    pub(crate) values: &'a [f32],
    pub(crate) length: usize,
}

/// A value and its index within its run. The order is [`f32::total_cmp`]'s, and among equals the indices'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Ranked(u64);

impl Ranked {
    fn new(value: f32, index: usize) -> Self {
        // Flipping the sign, and every bit of a negative number, puts floats in the order of their bits.
        let bits = value.to_bits();
        let key = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        Self(u64::from(key) << 32 | index as u64)
    }

    pub(crate) fn value(self) -> f32 {
        let key = (self.0 >> 32) as u32;
        f32::from_bits(key ^ ((!key.cast_signed() >> 31).cast_unsigned() | 1 << 31))
    }

    pub(crate) fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The fewest values that are worth waking another core for.
const MIN_SHARED: usize = 1 << 14;

/// The CPU's twin of `kernels/sort.cl`.
pub(super) fn sort_on_cpu(Runs { values, length }: Runs<'_>, out: &mut Vec<Ranked>) {
    out.resize(values.len(), Ranked::default());
    let sort = |(values, out): (&[f32], &mut [Ranked])| {
        out.iter_mut()
            .zip(values)
            .enumerate()
            .for_each(|(index, (slot, &value))| *slot = Ranked::new(value, index));
        if length < 16 * MIN_SHARED { out.sort_unstable() } else { out.par_sort_unstable() }
    };
    let length = length.max(1);
    if values.len() < 2 * MIN_SHARED {
        values.chunks(length).zip(out.chunks_mut(length)).for_each(sort);
    } else {
        values
            .par_chunks(length)
            .zip(out.par_chunks_mut(length))
            .with_min_len(MIN_SHARED.div_ceil(length))
            .for_each(sort);
    }
}

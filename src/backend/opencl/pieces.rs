//! Copies that all cores share. One core alone can't keep up with the bus.

use rayon::prelude::*;

use crate::tape::Signal;
use crate::units::{Frame, Frames};

/// The values that one core copies at a time.
pub(super) const PIECE: usize = 1 << 15;
/// The fewest values that are worth waking other cores for.
const MIN_SHARED: usize = 1 << 18;

/// Copies between slices of one length.
pub(super) fn copy_in_pieces<T: Copy + Send + Sync>(from: &[T], to: &mut [T]) {
    in_pieces(to, PIECE, |offset, piece| piece.copy_from_slice(&from[offset..][..piece.len()]));
}

/// Fills `out` with the signal's samples from `start` on.
pub(super) fn read_in_pieces(signal: Signal<'_>, start: Frame, out: &mut [f32]) {
    in_pieces(out, PIECE, |offset, piece| signal.read(start + Frames::of(offset), piece));
}

/// Has `fill` write each piece of `values`, given its offset, on all cores when there is much to write.
pub(super) fn in_pieces<T: Send>(values: &mut [T], length: usize, fill: impl Fn(usize, &mut [T]) + Sync) {
    let fill = |(number, piece): (usize, &mut [T])| fill(number * length, piece);
    if values.len() < MIN_SHARED {
        values.chunks_mut(length).enumerate().for_each(fill);
    } else {
        values.par_chunks_mut(length).enumerate().with_max_len(PIECE.div_ceil(length)).for_each(fill);
    }
}

//! Analysis that waits for its result, for pictures that must hold no draft.

use std::ops::Range;

use super::Wanted;
use super::tiler::Tiler;
use crate::backend::Compute;
use crate::plot::{Layer, LayerKey, Part, TimeAxis};
use crate::tape::Tape;

/// The layers for a picture of `key` along `time`, with every window analysed that `tape` holds now.
pub(crate) fn analyse_whole(tape: &Tape, key: LayerKey, time: TimeAxis, compute: &mut Compute) -> Vec<Layer> {
    let layers = |part: Part| analyse_columns(tape, part.key, part.key.columns_for(time), compute);
    key.parts(time).into_iter().flat_map(layers).collect()
}

/// The layers that hold those of `columns` that `tape` completes now.
pub(super) fn analyse_columns(
    tape: &Tape,
    key: LayerKey,
    columns: Range<i64>,
    compute: &mut Compute,
) -> Vec<Layer> {
    let end = columns.end.min(key.complete_columns(tape).end).max(columns.start);
    let mut tiler = Tiler::without_drafts();
    tiler.want(vec![Wanted { key, columns: columns.start..end }]);
    while tiler.step(tape, compute) {}
    tiler.layers()
}

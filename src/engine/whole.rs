//! Analysis that waits for its result, for pictures that must hold no draft.

use super::Wanted;
use super::tiler::Tiler;
use crate::backend::Compute;
use crate::plot::{Layer, LayerKey, TimeAxis};
use crate::tape::Tape;

/// The layers for a picture of `key` along `time`, with every window analysed that `tape` holds now.
pub(crate) fn analyse_whole(tape: &Tape, key: LayerKey, time: TimeAxis, compute: &mut Compute) -> Vec<Layer> {
    let (shown, complete) = (key.columns_for(time), key.complete_columns(tape));
    let mut tiler = Tiler::without_drafts();
    tiler.want(vec![Wanted { key, columns: shown.start..shown.end.min(complete.end).max(shown.start) }]);
    while tiler.step(tape, compute) {}
    tiler.layers()
}

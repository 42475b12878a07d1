//! Follows passing audio for one layer of a figure: a lane, or one window length of a lane.

use std::ops::Range;

use super::strip::Strip;
use crate::backend::Compute;
use crate::plot::TimeAxis;
use crate::spectrogram::blend::Part;
use crate::spectrogram::layer::{Layer, LayerKey};
use crate::spectrogram::tiler::analyse_columns;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};

/// The most frames in a column that is analysed in one piece, which bounds the tape that is kept.
const PIECE_FRAMES: i64 = 1 << 17;
/// The most levels that are analysed before they go into the strip.
const LEVELS_AT_ONCE: usize = 1 << 20;

/// The picture, as far as it is known.
#[derive(Clone, Copy)]
pub(super) struct Progress<'a> {
    pub(super) tape: &'a Tape,
    pub(super) span: Span,
    pub(super) time: TimeAxis,
    /// The most columns to keep.
    pub(super) capacity: usize,
}

pub(super) struct PartBuilder {
    /// It has the hop that was asked for.
    part: Part,
    /// `None` until there is audio.
    strip: Option<Strip>,
    /// The windows centred before this frame have been analysed.
    next: Frame,
}

impl PartBuilder {
    pub(super) fn new(mut part: Part, start: Frame) -> Self {
        // Reassigned cells as long as an odd hop would show as blocks.
        if part.key.mode.is_sharp() {
            part.key = part.key.halvable();
        }
        Self { next: start - outreach(part.key) + Frames(1), part, strip: None }
    }

    /// The frames before this one may be forgotten.
    pub(super) fn needed_from(&self) -> Frame {
        self.next - self.margin()
    }

    /// How much audio beyond its end the picture draws on, where there is any.
    pub(super) fn margin(&self) -> Frames {
        self.part.key.grid().size + outreach(self.part.key)
    }

    /// Analyses the windows that later audio can't change.
    pub(super) fn add(&mut self, progress: Progress<'_>, compute: &mut Compute) {
        let key = self.fit(progress);
        // Stopping where any longer hop has a window leaves no hole when the hop is doubled.
        let step = piece_of(key).max(self.part.key.hop.0 / key.hop.0);
        let ready = key.grid().first_from(progress.span.end - self.margin());
        self.analyse_before(key, ready - ready.rem_euclid(step), progress.tape, compute);
    }

    /// Analyses the last windows.
    pub(super) fn finish(&mut self, progress: Progress<'_>, compute: &mut Compute) {
        let key = self.fit(progress);
        self.analyse_before(
            key,
            key.grid().first_from(progress.span.end + outreach(key)),
            progress.tape,
            compute,
        );
    }

    /// The layer for a picture along `time`, and its place in that picture.
    pub(super) fn into_layer(self, time: TimeAxis) -> Option<(Part, Layer)> {
        self.strip.map(|strip| (Part { key: strip.key(), ..self.part }, strip.into_layer(time)))
    }

    /// Gives the strip the hop and group that suit the audio so far, and returns its key.
    fn fit(&mut self, Progress { span, time, capacity, .. }: Progress<'_>) -> LayerKey {
        let asked = self.part.key;
        // Only a hop that divides the one that was asked for can be doubled back to it.
        let halvings = (asked.hop.0 / asked.fitted_to(time).hop.0).ilog2();
        let hop = Frames(asked.hop.0 >> halvings.min(asked.hop.0.trailing_zeros()));
        let group = (span.length().count() / hop.count()).div_ceil(capacity).next_power_of_two();
        let key = LayerKey { hop, group, ..asked };
        let strip = self.strip.get_or_insert_with(|| {
            self.next = (span.start - outreach(key) + Frames(1)).max(Frame(0));
            // A few columns reach beyond the ends.
            Strip::new(key, key.rows.count(), key.grid().first_from(self.next), capacity + 4)
        });
        strip.coarsen_to(key);
        key
    }

    /// Analyses the windows of `key` that are still to do, up to number `end`.
    fn analyse_before(&mut self, key: LayerKey, end: i64, tape: &Tape, compute: &mut Compute) {
        let (mut next, most) = (key.grid().first_from(self.next), LEVELS_AT_ONCE / key.rows.count());
        while next < end {
            // Smaller pieces lead up to the first whole one, and finish off after the last.
            let piece = piece_of(key);
            let group = 1 << piece.ilog2().min(next.trailing_zeros()).min((end - next).ilog2());
            let count = if group == piece { ((end - next) / group).min(most as i64) } else { 1 };
            self.analyse(
                LayerKey { group: group as usize, ..key },
                next / group..next / group + count,
                tape,
                compute,
            );
            next += count * group;
            self.next = key.grid().centre(next);
        }
    }

    fn analyse(&mut self, key: LayerKey, columns: Range<i64>, tape: &Tape, compute: &mut Compute) {
        let layers = analyse_columns(tape, key, columns.clone(), compute);
        let (Some(strip), Some(layer)) = (&mut self.strip, layers.iter().find(|layer| layer.key == key))
        else {
            return;
        };
        for (index, column) in columns.filter_map(|index| Some((index, layer.column(index)?))) {
            strip.add(key.windows_of(index..index + 1), &column.levels);
        }
    }
}

/// How many windows are pooled as they are analysed: a power of two that divides the key's group.
fn piece_of(key: LayerKey) -> i64 {
    (key.group as i64).min(1 << (PIECE_FRAMES / key.hop.0).max(1).ilog2())
}

/// A window counts if it is centred less than this far outside the picture, since edge pixels lean on it.
fn outreach(key: LayerKey) -> Frames {
    key.hop.min(key.grid().size)
}

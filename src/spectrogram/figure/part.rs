//! Follows passing audio for one layer of a figure: a lane, or one window length of a lane.

use std::ops::Range;

use super::strip::Strip;
use crate::backend::{Compute, Values};
use crate::plot::TimeAxis;
use crate::spectrogram::blend::Part;
use crate::spectrogram::layer::{Layer, LayerKey, Level, Reduction};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};

/// The most frames in a column that is analysed in one piece, which bounds the tape that is kept.
const PIECE_FRAMES: i64 = 1 << 17;
/// The most levels that are analysed before they go into the strip.
const LEVELS_AT_ONCE: usize = 1 << 20;

/// The picture, as far as it is known.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) span: Span,
    /// In pixels.
    pub(super) width: usize,
    /// The most columns to keep.
    pub(super) capacity: usize,
}

impl Progress {
    pub(super) fn time(self) -> TimeAxis {
        TimeAxis::ending_at(self.span.end.0 as f64, self.span.length().max(Frames(1)).0 as f64, self.width)
    }

    fn until(self, end: Frame) -> Self {
        Self { span: Span::new(self.span.start, end), ..self }
    }
}

pub(super) struct PartBuilder {
    /// It has the hop that was asked for.
    part: Part,
    /// `None` until there is audio.
    strip: Option<Strip>,
    /// The windows centred before this frame have been analysed.
    next: Frame,
    reduction: Option<Reduction>,
    values: Values,
}

impl PartBuilder {
    pub(super) fn new(mut part: Part, start: Frame) -> Self {
        // Reassigned cells as long as an odd hop would show as blocks.
        if part.key.mode.is_sharp() {
            part.key = part.key.halvable();
        }
        Self {
            next: start - outreach(part.key) + Frames(1),
            part,
            strip: None,
            reduction: None,
            values: Values::default(),
        }
    }

    /// The frames before this one may be forgotten.
    pub(super) fn needed_from(&self) -> Frame {
        self.next - self.margin()
    }

    /// How much audio beyond its end the picture draws on, where there is any.
    pub(super) fn margin(&self) -> Frames {
        self.part.key.grid().size + outreach(self.part.key)
    }

    /// Analyses the windows that later audio can't change. The columns that suit the audio up to `stage_end` serve
    /// for all before it. From there, they widen at just the lengths that call for it.
    pub(super) fn add(&mut self, progress: Progress, mut stage_end: Frame, tape: &Tape, compute: &Compute) {
        while stage_end <= progress.span.end {
            let key = self.fit(progress.until(stage_end));
            let mut beyond = progress.span.end + Frames(1);
            while beyond > stage_end + Frames(1) {
                let middle = Frame(stage_end.0.midpoint(beyond.0));
                if self.key_for(progress.until(middle)) == key { stage_end = middle } else { beyond = middle }
            }
            // Stopping where any longer hop has a window leaves no hole when the hop is doubled.
            let step = piece_of(key).max(self.part.key.hop.0 / key.hop.0);
            let ready = key.grid().first_from(stage_end - self.margin());
            self.analyse_before(key, ready - ready.rem_euclid(step), tape, compute);
            stage_end = beyond;
        }
    }

    /// Analyses the last windows.
    pub(super) fn finish(&mut self, progress: Progress, tape: &Tape, compute: &Compute) {
        let key = self.fit(progress);
        self.analyse_before(key, key.grid().first_from(progress.span.end + outreach(key)), tape, compute);
    }

    /// The layer for a picture along `time`, and its place in that picture.
    pub(super) fn into_layer(self, time: TimeAxis) -> Option<(Part, Layer)> {
        self.strip.map(|strip| (Part { key: strip.key(), ..self.part }, strip.into_layer(time)))
    }

    /// The key with the hop and group that suit the audio so far.
    fn key_for(&self, progress: Progress) -> LayerKey {
        let asked = self.part.key;
        // Only a hop that divides the one that was asked for can be doubled back to it.
        let halvings = (asked.hop.0 / asked.fitted_to(progress.time()).hop.0).ilog2();
        let hop = Frames(asked.hop.0 >> halvings.min(asked.hop.0.trailing_zeros()));
        let group =
            (progress.span.length().count() / hop.count()).div_ceil(progress.capacity).next_power_of_two();
        LayerKey { hop, group, ..asked }
    }

    /// Gives the strip that key, and returns it.
    fn fit(&mut self, progress @ Progress { span, capacity, .. }: Progress) -> LayerKey {
        let key = self.key_for(progress);
        let strip = self.strip.get_or_insert_with(|| {
            self.next = (span.start - outreach(key) + Frames(1)).max(Frame(0));
            // A few columns reach beyond the ends.
            Strip::new(key, key.rows.count(), key.grid().first_from(self.next), capacity + 4)
        });
        strip.coarsen_to(key);
        key
    }

    /// Analyses the windows of `key` that are still to do, up to number `end`.
    fn analyse_before(&mut self, key: LayerKey, end: i64, tape: &Tape, compute: &Compute) {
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

    fn analyse(&mut self, key: LayerKey, columns: Range<i64>, tape: &Tape, compute: &Compute) {
        let columns = columns.start..columns.end.min(key.complete_columns(tape).end);
        let Some(strip) = self.strip.as_mut().filter(|_| !columns.is_empty()) else { return };
        let reduction = self.reduction.get_or_insert_with(|| key.reduction(tape.format().rate));
        let job = key.job(reduction, columns.clone(), tape).pooled(key.group, key.pool).in_decibels();
        compute.run(&job, &mut self.values);
        for (index, levels) in columns.zip(Level::of_columns(&self.values)) {
            strip.add(key.windows_of(index..index + 1), &levels);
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

//! A figure of audio that passes by once, and whose length is known only at its end.
//!
//! The columns always suit the length so far. So a file and a pipe give the same picture, and a header that
//! is wrong about the length does no harm.

use std::io::Write;
use std::ops::Range;

use super::layout::Layout;
use super::strip::Strip;
use super::{Figure, Margins};
use crate::backend::Compute;
use crate::engine::whole::analyse_columns;
use crate::plot::{LayerKey, TimeAxis};
use crate::units::{Frame, Frames, Span};

/// The most frames in a column that is analysed in one piece, which bounds the tape that is kept.
const PIECE_FRAMES: i64 = 1 << 17;
/// The most levels that are analysed before they go into a strip.
const LEVELS_AT_ONCE: usize = 1 << 20;
/// A larger picture keeps up to two columns a pixel, and not four.
const LARGE_PIXELS: usize = 1 << 22;

pub(crate) struct Exposure {
    figure: Figure,
    layout: Layout,
    /// Each lane's key, with the hop that was asked for.
    keys: Vec<LayerKey>,
    /// The audio so far.
    span: Span,
    /// One for each lane, once there is audio.
    strips: Vec<Strip>,
    /// The windows centred before this frame have been analysed.
    next: Frame,
}

impl Exposure {
    /// Begins at `start`. The audio that is added takes the place of the figure's `frames`.
    pub(crate) fn new(figure: Figure, margins: Margins, start: Frame) -> anyhow::Result<Self> {
        let layout = figure.layout(margins)?;
        let lanes = figure.lanes.iter().zip(&layout.lanes);
        let keys: Vec<_> = lanes.map(|(&channel, rows)| figure.key(channel, rows.len())).collect();
        let next = start - outreach(keys[0]) + Frames(1);
        Ok(Self { figure, layout, keys, span: Span::at(start, Frames(0)), strips: Vec::new(), next })
    }

    /// The frames before this one may be forgotten.
    pub(crate) fn needed_from(&self) -> Frame {
        self.next - self.keys[0].grid().size
    }

    /// How much audio beyond its end the picture draws on, where there is any.
    pub(crate) fn margin(&self) -> Frames {
        self.keys[0].grid().size + outreach(self.keys[0])
    }

    /// Takes in the audio up to `end`.
    pub(crate) fn add(&mut self, end: Frame, compute: &mut Compute) {
        self.span.end = end;
        let key = self.fit();
        let (ready, piece) = (key.grid().first_from(end - self.margin()), piece_of(key));
        self.analyse_before(key, ready - ready.rem_euclid(piece), compute);
    }

    /// Analyses the last windows. The tape must have ended, or hold the [`Self::margin`].
    pub(crate) fn finish(&mut self, compute: &mut Compute) {
        let key = self.fit();
        self.analyse_before(key, key.grid().first_from(self.span.end + outreach(key)), compute);
    }

    /// Writes the picture as a PNG.
    pub(crate) fn write(mut self, out: impl Write) -> anyhow::Result<()> {
        let time = self.time();
        self.figure.frames = [self.span.start, self.span.end].map(|frame| frame.0 as f64);
        // The samples and strips are freed before the image takes its memory.
        self.figure.tape.forget_before(self.span.end);
        let lanes: Vec<_> =
            self.strips.into_iter().map(|strip| (strip.key(), vec![strip.into_layer(time)])).collect();
        self.figure.write(&self.layout, time, self.span, lanes.into_iter(), out)
    }

    fn time(&self) -> TimeAxis {
        let length = self.span.length().max(Frames(1));
        TimeAxis::ending_at(self.span.end.0 as f64, length.0 as f64, self.layout.plot_x.len())
    }

    /// Gives the strips the hop and group that suit the audio so far, and returns the first lane's key.
    fn fit(&mut self) -> LayerKey {
        let (asked, [width, height]) = (self.keys[0], self.figure.size);
        // Only a hop that divides the one that was asked for can be doubled back to it.
        let halvings = (asked.hop.0 / asked.fitted_to(self.time()).hop.0).ilog2();
        let hop = Frames(asked.hop.0 >> halvings.min(asked.hop.0.trailing_zeros()));
        let capacity = self.layout.plot_x.len() * if width * height > LARGE_PIXELS { 2 } else { 4 };
        let group = (self.span.length().count() / hop.count()).div_ceil(capacity).next_power_of_two();
        let fitted = |key: &LayerKey| LayerKey { hop, group, ..*key };
        if self.strips.is_empty() {
            let key = fitted(&asked);
            self.next = (self.span.start - outreach(key) + Frames(1)).max(Frame(0));
            let first = key.grid().first_from(self.next);
            // A few columns reach beyond the ends.
            let strip =
                |(key, rows): (_, &Range<i32>)| Strip::new(fitted(key), rows.len(), first, capacity + 4);
            self.strips = self.keys.iter().zip(&self.layout.lanes).map(strip).collect();
        }
        self.strips.iter_mut().zip(&self.keys).for_each(|(strip, key)| strip.coarsen_to(fitted(key)));
        fitted(&asked)
    }

    /// Analyses the windows of `key` that are still to do, up to number `end`.
    fn analyse_before(&mut self, key: LayerKey, end: i64, compute: &mut Compute) {
        let (mut next, most) =
            (key.grid().first_from(self.next), LEVELS_AT_ONCE / self.layout.lanes[0].len());
        while next < end {
            // Smaller pieces lead up to the first whole one, and finish off after the last.
            let piece = piece_of(key);
            let group = 1 << piece.ilog2().min(next.trailing_zeros()).min((end - next).ilog2());
            let count = if group == piece { ((end - next) / group).min(most as i64) } else { 1 };
            self.analyse(group as usize, next / group..next / group + count, compute);
            next += count * group;
            self.next = key.grid().centre(next);
        }
    }

    fn analyse(&mut self, group: usize, columns: Range<i64>, compute: &mut Compute) {
        for strip in &mut self.strips {
            let key = LayerKey { group, ..strip.key() };
            let layers = analyse_columns(&self.figure.tape, key, columns.clone(), compute);
            let Some(layer) = layers.iter().find(|layer| layer.key == key) else { continue };
            for (index, column) in columns.clone().filter_map(|index| Some((index, layer.column(index)?))) {
                strip.add(key.windows_of(index..index + 1), &column.levels);
            }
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

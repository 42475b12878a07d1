//! A figure of audio that passes by once, and whose length is known only at its end.
//!
//! The columns always suit the length so far. So a file and a pipe give the same picture, and a header that
//! is wrong about the length does no harm.

use std::io::Write;

use super::layout::Layout;
use super::pitch::PitchLine;
use super::track::{SoFar, Track};
use super::{Figure, Lane, Margins};
use crate::backend::Compute;
use crate::plot::{LayerKey, TimeAxis};
use crate::units::{Frame, Frames, Span};

/// A larger picture keeps up to two columns a pixel, and not four.
const LARGE_PIXELS: usize = 1 << 22;

pub(crate) struct Exposure {
    figure: Figure,
    layout: Layout,
    /// Each lane's key, and a track for each of its parts.
    lanes: Vec<(LayerKey, Vec<Track>)>,
    /// One for each lane, if the pitch is shown.
    lines: Vec<PitchLine>,
    /// The audio so far.
    span: Span,
}

impl Exposure {
    /// Begins at `start`. The audio that is added takes the place of the figure's `frames`.
    pub(crate) fn new(figure: Figure, margins: Margins, start: Frame) -> anyhow::Result<Self> {
        let layout = figure.layout(margins)?;
        let keys =
            figure.lanes.iter().zip(&layout.lanes).map(|(&channel, rows)| figure.key(channel, rows.len()));
        let tracks =
            |key: LayerKey| key.unfitted_parts().into_iter().map(|part| Track::new(part, start)).collect();
        let lanes = keys.map(|key| (key, tracks(key))).collect();
        let line = |&channel| PitchLine::new(figure.tape.format().rate, channel, start);
        let lines = figure.lanes.iter().filter(|_| figure.display.pitch).map(line).collect();
        Ok(Self { figure, layout, lanes, lines, span: Span::at(start, Frames(0)) })
    }

    /// The frames before this one may be forgotten.
    pub(crate) fn needed_from(&self) -> Frame {
        let lines = self.lines.iter().map(PitchLine::needed_from);
        self.tracks().map(Track::needed_from).chain(lines).fold(self.span.end, Frame::min)
    }

    /// How much audio beyond its end the picture draws on, where there is any.
    pub(crate) fn margin(&self) -> Frames {
        self.tracks()
            .map(Track::margin)
            .chain(self.lines.iter().map(PitchLine::margin))
            .fold(Frames(0), Frames::max)
    }

    /// Takes in the audio up to `end`.
    pub(crate) fn add(&mut self, end: Frame, compute: &mut Compute) {
        self.span.end = end;
        self.for_each_track(|track, so_far| track.add(so_far, compute));
        let time = self.time();
        for line in &mut self.lines {
            line.extend_to(end - line.margin(), time, &self.figure.tape, compute);
        }
    }

    /// Analyses the last windows. The tape must have ended, or hold the [`Self::margin`].
    pub(crate) fn finish(&mut self, compute: &mut Compute) {
        self.for_each_track(|track, so_far| track.finish(so_far, compute));
        let time = self.time();
        for line in &mut self.lines {
            line.extend_to(self.span.end + Frames(1), time, &self.figure.tape, compute);
        }
    }

    /// Writes the picture as a PNG.
    pub(crate) fn write(mut self, out: impl Write) -> anyhow::Result<()> {
        let time = self.time();
        self.figure.frames = [self.span.start, self.span.end].map(|frame| frame.0 as f64);
        // The samples and strips are freed before the image takes its memory.
        self.figure.tape.forget_before(self.span.end);
        let mut lines = self.lines.into_iter();
        let lane = |(key, tracks): (LayerKey, Vec<Track>)| {
            let (parts, layers) = tracks.into_iter().filter_map(|track| track.into_layer(time)).unzip();
            Lane { key, parts, layers, pitch: lines.next() }
        };
        let lanes: Vec<_> = self.lanes.into_iter().map(lane).collect();
        self.figure.write(&self.layout, time, self.span, &lanes, out)
    }

    fn time(&self) -> TimeAxis {
        let length = self.span.length().max(Frames(1));
        TimeAxis::ending_at(self.span.end.0 as f64, length.0 as f64, self.layout.plot_x.len())
    }

    fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.lanes.iter().flat_map(|(_, tracks)| tracks)
    }

    fn for_each_track(&mut self, mut visit: impl FnMut(&mut Track, SoFar<'_>)) {
        let ([width, height], time) = (self.figure.size, self.time());
        let capacity = time.width * if width * height > LARGE_PIXELS { 2 } else { 4 };
        let so_far = SoFar { tape: &self.figure.tape, span: self.span, time, capacity };
        self.lanes.iter_mut().flat_map(|(_, tracks)| tracks).for_each(|track| visit(track, so_far));
    }
}

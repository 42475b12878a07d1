//! A view of a take, or a whole source, as a PNG.

mod canvas;
mod exposure;
mod labels;
mod layout;
mod pitch;
mod strip;
mod track;

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use self::canvas::Canvas;
pub(crate) use self::exposure::Exposure;
use self::labels::Labeller;
use self::layout::Layout;
pub(crate) use self::layout::Margins;
use self::pitch::PitchLine;
use super::whole::analyse_whole;
use crate::backend::Compute;
use crate::pending::PendingFile;
use crate::plot::look::GROUND;
use crate::plot::{AutoRange, ColourMap, Layer, LayerKey, Part, Picture, Rgba, TimeAxis};
use crate::settings::calibration::Calibration;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings};
use crate::tape::Tape;
use crate::units::Span;

/// What a picture shows.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub(crate) tape: Arc<Tape>,
    pub(crate) title: String,
    /// Stacked from the top, on one time axis. They take the place of the channel in `analysis`.
    pub(crate) lanes: Vec<Channel>,
    /// One for each lane, or none at all.
    pub(crate) calibrations: Vec<Calibration>,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    /// The frames at the left and right edge, which may lie beyond the audio.
    pub(crate) frames: [f64; 2],
    /// The width and height of the whole image, in pixels.
    pub(crate) size: [usize; 2],
}

/// What one lane is drawn from.
struct Lane {
    key: LayerKey,
    parts: Vec<Part>,
    layers: Vec<Layer>,
    pitch: Option<PitchLine>,
}

/// Analyses every window in view and writes the picture. A file at `path` is replaced once that has worked.
pub(crate) fn save(figure: &Figure, compute: &mut Compute, path: &Path) -> anyhow::Result<()> {
    let layout = figure.layout(Margins::Labelled)?;
    let [from, to] = figure.frames;
    ensure!(from < to && (to - from).is_finite(), "the view covers no time");
    let cannot_write = || format!("can't write {}", path.display());
    let file = PendingFile::create(path).with_context(cannot_write)?;

    let time = TimeAxis::ending_at(to, to - from, layout.plot_x.len());
    let lanes = figure.lanes.iter().zip(&layout.lanes).map(|(&channel, rows)| {
        let key = figure.key(channel, rows.len()).fitted_to(time);
        let pitch = figure.display.pitch.then(|| PitchLine::whole(&figure.tape, channel, time, compute));
        Lane { key, parts: key.parts(time), layers: analyse_whole(&figure.tape, key, time, compute), pitch }
    });
    let lanes: Vec<_> = lanes.collect();
    figure.write(&layout, time, figure.tape.span(), &lanes, file.writer()?).with_context(cannot_write)?;
    file.commit(true).with_context(cannot_write)
}

/// Refuses a size that is above the limit, or too small for even one lane.
pub(crate) fn check_size(size: [usize; 2], margins: Margins) -> anyhow::Result<()> {
    Layout::new(size, 1, margins).map(drop)
}

impl Figure {
    /// Checks that the figure can be drawn, and places its parts.
    fn layout(&self, margins: Margins) -> anyhow::Result<Layout> {
        self.analysis.check()?;
        self.lanes.iter().try_for_each(|lane| lane.check(self.tape.format().channels))?;
        Layout::new(self.size, self.lanes.len(), margins)
    }

    /// The key of a lane that is `height` pixels high, with a column for each window.
    fn key(&self, channel: Channel, height: usize) -> LayerKey {
        LayerKey::of_picture(
            &self.tape,
            &AnalysisSettings { channel, ..self.analysis },
            &self.display,
            height,
        )
    }

    /// Draws each lane, blank outside `audio`, and writes the PNG.
    fn write(
        &self,
        layout: &Layout,
        time: TimeAxis,
        audio: Span,
        lanes: &[Lane],
        out: impl Write,
    ) -> anyhow::Result<()> {
        let mut canvas = Canvas::new(self.size, GROUND)?;
        let gaps = self.tape.gaps_in(audio);
        let pictures = lanes.iter().enumerate().map(|(lane, Lane { key, parts, layers, .. })| {
            let response = self.calibrations.get(lane).and_then(|calibration| calibration.response.as_ref());
            Picture::of_parts(*key, parts.clone(), time, layers, audio, &gaps)
                .lifted(self.display.tilt, response)
        });
        let pictures: Vec<_> = pictures.collect();
        let fitting = self.display.auto_range.then(|| AutoRange::of(&pictures).range(None)).flatten();
        let display = DisplaySettings { range: fitting.unwrap_or(self.display.range), ..self.display };
        let colours = ColourMap::new(display.palette, display.range);
        let axis = display.axis(self.tape.format().rate);
        for ((picture, lane), rows) in pictures.iter().zip(lanes).zip(&layout.lanes) {
            paint(picture, time, &colours, [&layout.plot_x, rows], &mut canvas);
            lane.pitch.iter().for_each(|line| line.draw(time, axis, [&layout.plot_x, rows], &mut canvas));
        }
        if layout.margins == Margins::Labelled {
            Labeller { figure: &Self { display, ..self.clone() }, layout, canvas: &mut canvas }.draw();
        }
        Ok(canvas.write_png(out)?)
    }
}

fn paint(
    picture: &Picture<'_>,
    time: TimeAxis,
    colours: &ColourMap,
    [xs, ys]: [&Range<i32>; 2],
    canvas: &mut Canvas,
) {
    let (mut scratch, mut column) = (Vec::new(), vec![Rgba::default(); ys.len()]);
    for (x, pixel) in xs.clone().zip(time.pixels()) {
        picture.paint(pixel, &picture.recipe(pixel), colours, &mut scratch, &mut column);
        for (y, &[colour @ .., alpha]) in ys.clone().rev().zip(&column) {
            if alpha > 0 {
                canvas.set(x, y, colour);
            }
        }
    }
}

#[cfg(test)]
mod tests;

//! A view of a take, or a whole source, as a PNG.

mod canvas;
mod exposure;
mod labels;
mod layout;
mod strip;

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
use super::whole::analyse_whole;
use crate::backend::Compute;
use crate::pending::PendingFile;
use crate::plot::look::GROUND;
use crate::plot::{ColourMap, Layer, LayerKey, Picture, Rgba, Rows, TimeAxis};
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
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    /// The frames at the left and right edge, which may lie beyond the audio.
    pub(crate) frames: [f64; 2],
    /// The width and height of the whole image, in pixels.
    pub(crate) size: [usize; 2],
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
        (key, analyse_whole(&figure.tape, key, time, compute))
    });
    figure.write(&layout, time, figure.tape.span(), lanes, file.writer()?).with_context(cannot_write)?;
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
        let rows = Rows::Pixels { axis: self.display.axis(self.tape.format().rate), height };
        LayerKey::new(&self.tape, &AnalysisSettings { channel, ..self.analysis }, self.display.pool, rows)
    }

    /// Draws each lane from its key and layers, blank outside `audio`, and writes the PNG.
    fn write(
        &self,
        layout: &Layout,
        time: TimeAxis,
        audio: Span,
        lanes: impl Iterator<Item = (LayerKey, Vec<Layer>)>,
        out: impl Write,
    ) -> anyhow::Result<()> {
        let mut canvas = Canvas::new(self.size, GROUND)?;
        let colours = ColourMap::new(self.display.palette, self.display.range);
        for ((key, layers), rows) in lanes.zip(&layout.lanes) {
            let gaps = self.tape.gaps_in(audio);
            let picture = Picture::new(key, time, &layers, audio, &gaps);
            paint(&picture, time, &colours, [&layout.plot_x, rows], &mut canvas);
        }
        if layout.margins == Margins::Labelled {
            Labeller { figure: self, layout, canvas: &mut canvas }.draw();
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

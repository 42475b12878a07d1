//! A view of a take as a PNG, with axes.

mod canvas;
mod labels;
mod layout;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use self::canvas::Canvas;
use self::labels::{GROUND, Labeller};
use self::layout::Layout;
use super::whole::analyse_whole;
use crate::backend::Compute;
use crate::pending::PendingFile;
use crate::plot::{ColourMap, LayerKey, Picture, Rgba, Rows, TimeAxis};
use crate::settings::{AnalysisSettings, Channel, DisplaySettings};
use crate::tape::Tape;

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
    let layout = Layout::new(figure.size, figure.lanes.len())?;
    let [from, to] = figure.frames;
    ensure!(from < to && (to - from).is_finite(), "the view covers no time");
    figure.analysis.check()?;
    figure.lanes.iter().try_for_each(|lane| lane.check(figure.tape.format().channels))?;
    let cannot_write = || format!("can't write {}", path.display());
    let file = PendingFile::create(path).with_context(cannot_write)?;

    let time = TimeAxis::ending_at(to, to - from, layout.plot_x.len());
    let mut canvas = Canvas::new(figure.size, GROUND)?;
    for (&channel, rows) in figure.lanes.iter().zip(&layout.lanes) {
        figure.paint_lane(channel, time, [&layout.plot_x, rows], compute, &mut canvas);
    }
    Labeller { figure, layout: &layout, canvas: &mut canvas }.draw(time);

    canvas.write_png(file.writer()?).with_context(cannot_write)?;
    file.commit(true).with_context(cannot_write)
}

impl Figure {
    fn paint_lane(
        &self,
        channel: Channel,
        time: TimeAxis,
        [xs, ys]: [&Range<i32>; 2],
        compute: &mut Compute,
        canvas: &mut Canvas,
    ) {
        let Self { tape, display, .. } = self;
        let rows = Rows::Pixels { axis: display.axis(tape.format().rate), height: ys.len() };
        let analysis = AnalysisSettings { channel, ..self.analysis };
        let key = LayerKey::new(tape, &analysis, display.pool, rows).fitted_to(time);
        let layers = analyse_whole(tape, key, time, compute);

        let (gaps, colours) = (tape.gaps(), ColourMap::new(display.palette, display.range));
        let picture = Picture::new(key, time, &layers, tape.span(), &gaps);
        let (mut scratch, mut column) = (Vec::new(), vec![Rgba::default(); ys.len()]);
        for (x, pixel) in xs.clone().zip(time.pixels()) {
            picture.paint(pixel, &picture.recipe(pixel), &colours, &mut scratch, &mut column);
            for (y, &[colour @ .., alpha]) in ys.clone().rev().zip(&column) {
                canvas.blend(x, y, colour, f32::from(alpha) / 255.0);
            }
        }
    }
}

#[cfg(test)]
mod tests;

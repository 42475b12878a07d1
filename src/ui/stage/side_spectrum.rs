//! The spectrum of what is metered, on the spectrogram's frequency axis.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Stroke, pos2};

use super::view::View;
use crate::dsp::{Bins, Pool, Row, RowMap};
use crate::measure::spectrum::Spectrum;
use crate::plot::ticks;
use crate::settings::LevelRange;
use crate::spectrogram::Rows;
use crate::ui::paint::{labels_below, outline, ribbon};
use crate::ui::scene::Scene;
use crate::ui::theme;

#[derive(Default)]
pub(super) struct SideSpectrum {
    map: Option<((Bins, Rows, Pool), RowMap)>,
}

impl SideSpectrum {
    /// How each of the view's pixel rows is made from `bins`.
    pub(super) fn rows(&mut self, view: &View<'_>, bins: Bins) -> &[Row] {
        let key = (bins, view.key.rows, view.key.pool);
        self.map.take_if(|(old, _)| *old != key);
        self.map
            .get_or_insert_with(|| (key, RowMap::pixels(bins, view.axis, view.height, view.key.pool)))
            .1
            .rows()
    }

    pub(super) fn ui(
        &mut self,
        painter: &Painter,
        rect: Rect,
        view: &View<'_>,
        spectrum: &Spectrum,
        range: LevelRange,
    ) {
        let rows = self.rows(view, spectrum.bins);
        let trace = |powers: &[f64]| -> Vec<Pos2> {
            let point = |(index, row): (usize, &Row)| {
                let level = range.position_from_db(view.level_of_row(index, row.power(powers)).0);
                rect.lerp_inside([level as f32, 1.0 - (index as f32 + 0.5) / rows.len() as f32])
            };
            rows.iter().enumerate().map(point).collect()
        };
        let (painter, now) = (painter.with_clip_rect(rect), trace(&spectrum.powers));
        let fill = theme::ACCENT.gamma_multiply(0.22);
        painter.add(ribbon(now.iter().map(|&point| ([pos2(rect.left(), point.y), point], fill))));
        if let Some(held) = &spectrum.held {
            painter.add(line(&trace(held), 1.0, theme::DIM.gamma_multiply(0.8)));
        }
        painter.add(line(&now, 1.2, theme::ACCENT));
    }
}

/// The picture's levels, unless those are not in dBFS.
pub(super) fn range(scene: &Scene<'_>) -> LevelRange {
    if scene.settings.display.subtract_background {
        scene.settings.display.range
    } else {
        scene.display().range
    }
}

pub(super) fn grid_ui(painter: &Painter, rect: Rect, range: LevelRange, has_labels: bool) {
    let margin = f64::from(16.0 / rect.width());
    let mut ticks = ticks::levels(range, (36.0 / rect.width()).into());
    ticks.retain(|tick| tick.position > margin);
    for tick in &ticks {
        let x = painter.round_to_pixel_center(rect.left() + rect.width() * tick.position as f32);
        painter.vline(x, rect.y_range(), Stroke::new(1.0, theme::BAR));
    }
    if has_labels {
        labels_below(painter, rect, &ticks);
    }
    outline(painter, rect);
}

/// A trace with a point for every pixel row. It is a ribbon, since mitred joints would overshoot its sharp peaks.
fn line(points: &[Pos2], width: f32, colour: Color32) -> Mesh {
    ribbon(points.iter().enumerate().map(|(index, point)| {
        let halfway = |neighbour: Option<&Pos2>| (point.x + neighbour.unwrap_or(point).x) / 2.0;
        let (below, above) = (halfway(points.get(index.wrapping_sub(1))), halfway(points.get(index + 1)));
        let edges =
            [point.x.min(below).min(above) - width / 2.0, point.x.max(below).max(above) + width / 2.0];
        (edges.map(|x| pos2(x, point.y)), colour)
    }))
}

//! The spectrum that the peaks were found in, with each one marked.

use egui::{Align2, Rect, Stroke, Ui, pos2, vec2};

use super::table::alert;
use crate::dsp::{Pool, RowMap};
use crate::measure::peaks::PeakRow;
use crate::measure::spectrum::Spectrum;
use crate::plot::ticks::typeset;
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::dock::tab::Subject;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Db, Power};

/// The ranks that are written beside their marks.
const NUMBERED: usize = 5;

#[derive(Default)]
pub(super) struct Plot(Zoom);

impl Plot {
    /// `pointed` is the rank to single out.
    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        area: Rect,
        scene: &Scene<'_>,
        spectrum: &Spectrum,
        rows: &[PeakRow],
        pointed: Option<usize>,
    ) {
        let (display, calibration, rate) = (scene.settings.display, scene.calibration(), spectrum.bins.rate);
        let (offset, unit) = (calibration.offset(), calibration.unit());
        let across = Axis::Frequency(display.axis(rate), rate);
        let (axis, width) = self.0.shown(ui, area, across);
        let pixels = RowMap::pixels(spectrum.bins, axis, width, Pool::Max);
        let levels: Vec<f64> = pixels
            .rows()
            .iter()
            .map(|row| Power(row.power(&spectrum.powers)).db().raised(offset).0)
            .collect();
        let up = self.0.fitted(
            ui,
            levels.iter().copied(),
            20.0,
            [offset - 120.0, offset],
            Subject::is_live(scene),
        );
        let chart = Chart::new(ui, area, "Spectrum with peaks", ["Hz", unit], [across, up], &mut self.0);
        chart.fill_ui(&levels, theme::ACCENT.gamma_multiply(0.5));
        chart.trace_ui(&levels, 1.2, |_| theme::ACCENT.gamma_multiply(0.75));

        for (index, row) in rows.iter().enumerate() {
            let (rank, colour) = (index + 1, alert(row).unwrap_or(theme::TEXT));
            let at = pos2(chart.x_from_value(row.hz.0), chart.y_from_value(row.level().0));
            let is_pointed = pointed == Some(rank);
            if is_pointed {
                chart.painter.vline(at.x, chart.rect.y_range(), Stroke::new(1.0, colour.gamma_multiply(0.5)));
            }
            chart.painter.circle(
                at,
                if is_pointed { 4.5 } else { 2.8 },
                colour,
                Stroke::new(1.0, theme::GROUND),
            );
            if rank <= NUMBERED || is_pointed {
                chart.label_ui(at + vec2(5.0, -6.0), Align2::LEFT_CENTER, rank, colour);
            }
        }
        if let Some((position, hz)) = chart.pointer()
            && let Some(&level) = levels.get((position * levels.len() as f64) as usize)
        {
            let level = Db(level);
            chart.cursor_ui(&typeset(format!("{hz:.1} Hz, {level} {unit}")));
        }
    }
}

//! Momentary and short-term loudness against time, with the target.

use egui::{Rect, Shape, Stroke, Ui, pos2};

use crate::measure::loudness::{History, Point};
use crate::plot::ticks::{minutes_and_seconds, typeset};
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::theme;
use crate::units::{Db, Frame, SampleRate};

/// A live plot grows by this many seconds at a time, so that it stands still in between.
const GROWTH: f64 = 30.0;
/// How far below the loudest moment the axis reaches at most, in LU.
const DEPTH: f64 = 45.0;

pub(super) struct Plot<'a> {
    pub(super) history: &'a History,
    pub(super) rate: SampleRate,
    pub(super) target: f64,
    pub(super) is_live: bool,
}

impl Plot<'_> {
    pub(super) fn ui(&self, ui: &Ui, area: Rect, zoom: &mut Zoom) {
        let axes = self.axes(ui, zoom);
        let chart = Chart::new(ui, area, "Loudness history", ["", "LUFS"], axes, zoom);
        let time = |pixel: usize| chart.axes[0].value_at(pixel as f64 / chart.width() as f64);
        let points: Vec<_> =
            (0..chart.width()).map(|pixel| self.between(time(pixel), time(pixel + 1))).collect();
        let levels = |level: fn(&Point) -> Option<Db>| -> Vec<f64> {
            points.iter().map(|point| level(point).map_or(f64::NAN, |level| level.0)).collect()
        };
        chart.band_ui(
            &vec![f64::MIN; points.len()],
            &levels(|point| point.momentary),
            theme::DIM.gamma_multiply(0.18),
        );
        let y = chart.painter.round_to_pixel_center(chart.y_from_value(self.target));
        let ends = [pos2(chart.rect.left(), y), pos2(chart.rect.right(), y)];
        chart.painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, theme::GOOD), 6.0, 4.0));
        chart.trace_ui(&levels(|point| point.short_term), 1.6, |_| theme::ACCENT);
        chart.legend_ui(
            ui,
            [("Momentary", theme::DIM), ("Short-term", theme::ACCENT), ("Target", theme::GOOD)].into_iter(),
        );
        if let Some((_, seconds)) = chart.pointer() {
            let point = self.between(seconds, seconds);
            let levels = [("M", point.momentary), ("S", point.short_term)].into_iter();
            let levels: Vec<_> =
                levels.filter_map(|(name, level)| Some(format!("{name} {}", typeset(level?)))).collect();
            let time = minutes_and_seconds(seconds, 1);
            chart.cursor_ui(&if levels.is_empty() {
                time
            } else {
                format!("{time}, {} LUFS", levels.join(", "))
            });
        }
    }

    /// The start and the length of the history, in seconds.
    fn extent(&self) -> [f64; 2] {
        let span = self.history.span();
        [span.start - Frame(0), span.length()].map(|frames| self.rate.seconds_from_frames(frames))
    }

    fn axes(&self, ui: &Ui, zoom: &mut Zoom) -> [Axis; 2] {
        let ([start, length], target) = (self.extent(), self.target);
        let shown = if self.is_live { GROWTH * (length / GROWTH).ceil().max(1.0) } else { length.max(0.4) };
        let levels = || self.history.points.iter().filter_map(|point| point.momentary).map(|level| level.0);
        let floor = (levels().fold(f64::MIN, f64::max) - DEPTH).max(-70.0);
        let heard: Vec<f64> = levels().filter(|&level| level > floor).collect();
        // The target weighs enough to stay on the axis.
        let with_target = heard.iter().copied().chain(std::iter::repeat_n(target, 1 + heard.len() / 10));
        [Axis::Time([start, start + shown]), zoom.fitted(ui, with_target, 10.0, [-50.0, 0.0], self.is_live)]
    }

    /// The greatest of the points that cover these two times and those between.
    fn between(&self, from: f64, to: f64) -> Point {
        let ([start, length], points) = (self.extent(), &self.history.points);
        let [first, last] = [from, to].map(|time| (time - start) / length * points.len() as f64);
        let covered = points.iter().take((last + 1.0) as usize).skip(first as usize);
        covered.copied().fold(Point::default(), Point::max)
    }
}

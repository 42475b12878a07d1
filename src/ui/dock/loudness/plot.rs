//! Momentary and short-term loudness against time, with the target.

use egui::accesskit::Role;
use egui::{Align2, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::analysis::loudness::{History, Point};
use crate::plot::ticks::{self, minutes_and_seconds, typeset};
use crate::settings::LevelRange;
use crate::ui::dock::chart::level_grid_ui;
use crate::ui::stage::axes;
use crate::ui::theme;
use crate::units::{Db, Frame, SampleRate};

/// The room for labels on the left, above and below.
const MARGINS: [f32; 3] = [42.0, 18.0, 22.0];
/// A live plot grows by this many seconds at a time, so that it stands still in between.
const GROWTH: f64 = 30.0;
/// The least that is shown below and above the target, in LU.
const AROUND_TARGET: [f64; 2] = [24.0, 9.0];

struct Plot<'a> {
    rect: Rect,
    points: &'a [Point],
    /// The times at the two sides, and the length of a point, in seconds.
    times: [f64; 2],
    step: f64,
    range: LevelRange,
}

pub(super) fn ui(ui: &Ui, area: Rect, history: &History, rate: SampleRate, target: f64, is_live: bool) {
    let min = area.min + vec2(MARGINS[0], MARGINS[1]);
    let rect = Rect::from_min_max(min, (area.max - vec2(0.0, MARGINS[2])).max(min + vec2(8.0, 8.0)));
    let [start, length] = [history.span().start - Frame(0), history.span().length()]
        .map(|frames| rate.seconds_from_frames(frames));
    let shown = if is_live { GROWTH * (length / GROWTH).ceil().max(1.0) } else { length.max(0.4) };
    let loudest = history.points.iter().copied().fold(Point::default(), Point::max).momentary;
    let loudest =
        loudest.filter(|level| level.0 > -70.0).map_or(target, |level| 3.0 * (level.0 / 3.0).ceil());
    let range = [(target - AROUND_TARGET[0]).min(loudest - 15.0), (target + AROUND_TARGET[1]).max(loudest)];
    let plot = Plot {
        rect,
        points: &history.points,
        times: [start, start + shown],
        step: length / history.points.len().max(1) as f64,
        range: range.try_into().unwrap_or_default(),
    };
    plot.axes_ui(ui.painter());
    let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
    plot.traces_ui(&painter, target);

    let response = ui.interact(rect, ui.scope_id().with("history"), Sense::hover());
    let reading = response.hover_pos().and_then(|pointer| plot.cursor_ui(&painter, pointer.x));
    let label = reading.map_or("Loudness history".to_owned(), |reading| format!("Cursor: {reading}"));
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &label));
}

impl Plot<'_> {
    /// The width of a point.
    fn pitch(&self) -> f32 {
        self.rect.width() * (self.step / (self.times[1] - self.times[0])) as f32
    }

    fn y(&self, lufs: f64) -> f32 {
        self.rect.bottom() - self.rect.height() * self.range.position_from_db(lufs) as f32
    }

    fn axes_ui(&self, painter: &Painter) {
        let rect = self.rect;
        level_grid_ui(painter, rect, self.range);
        let gap = f64::from(70.0 / rect.width()).min(0.5);
        for tick in ticks::times(self.times[0], self.times[1], gap, minutes_and_seconds) {
            axes::label_below(painter, rect, tick);
        }
        axes::outline(painter, rect);
        painter.text(
            rect.left_top() - vec2(7.0, 7.0),
            Align2::RIGHT_BOTTOM,
            "LUFS",
            theme::bold(11.5),
            theme::DIM,
        );
        let mut at = rect.right_top() - vec2(0.0, 5.0);
        for (name, colour) in
            [("Target", theme::GOOD), ("Short-term", theme::ACCENT), ("Momentary", theme::DIM)]
        {
            at.x = painter.text(at, Align2::RIGHT_BOTTOM, name, theme::small(), colour).left() - 12.0;
        }
    }

    fn traces_ui(&self, painter: &Painter, target: f64) {
        for run in self.runs(|point| point.momentary) {
            let fill = theme::DIM.gamma_multiply(0.18);
            painter
                .add(axes::ribbon(run.into_iter().map(|top| ([top, pos2(top.x, self.rect.bottom())], fill))));
        }
        let y = painter.round_to_pixel_center(self.y(target));
        let ends = [pos2(self.rect.left(), y), pos2(self.rect.right(), y)];
        painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, theme::GOOD), 6.0, 4.0));
        for run in self.runs(|point| point.short_term) {
            painter.line(run, Stroke::new(1.6, theme::ACCENT));
        }
    }

    /// The unbroken parts of a trace. Points that share a pixel show their greatest.
    fn runs(&self, level: impl Fn(Point) -> Option<Db>) -> Vec<Vec<Pos2>> {
        let together = (1.0 / self.pitch()).ceil().clamp(1.0, 1e4) as usize;
        let place = |(index, points): (usize, &[Point])| {
            let level = level(points.iter().copied().fold(Point::default(), Point::max))?;
            let x = self.rect.left() + self.pitch() * (index * together + points.len()) as f32;
            Some(pos2(x, self.y(level.0)))
        };
        let places: Vec<_> = self.points.chunks(together).enumerate().map(place).collect();
        let runs = places.split(Option::is_none).filter(|run| run.len() > 1);
        runs.map(|run| run.iter().flatten().copied().collect()).collect()
    }

    /// Marks the point at `x`, and returns its reading.
    fn cursor_ui(&self, painter: &Painter, x: f32) -> Option<String> {
        let index = ((x - self.rect.left()) / self.pitch()) as usize;
        let point = self.points.get(index)?;
        let levels = [("M", point.momentary), ("S", point.short_term)].into_iter();
        let levels: Vec<_> =
            levels.filter_map(|(name, level)| Some(format!("{name} {}", typeset(level?)))).collect();
        let time = minutes_and_seconds(self.times[0] + (index + 1) as f64 * self.step, 1);
        let reading = if levels.is_empty() { time } else { format!("{time}, {} LUFS", levels.join(", ")) };
        let hair = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5));
        painter.vline(painter.round_to_pixel_center(x), self.rect.y_range(), hair);
        let anchor = if x < self.rect.center().x { Align2::RIGHT_BOTTOM } else { Align2::LEFT_BOTTOM };
        axes::badge(painter, anchor.pos_in_rect(&self.rect.shrink(4.0)), anchor, &reading, theme::TEXT);
        Some(reading)
    }
}

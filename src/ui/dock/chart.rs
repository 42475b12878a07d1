//! A plot on any two axes, with zoom and a cursor.

use egui::accesskit::Role;
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::axis::Axis;
use crate::plot::Move;
use crate::ui::paint::{badge, label_below, outline};
use crate::ui::theme;

/// The room for labels on the left, above and below.
const MARGINS: [f32; 3] = [44.0, 18.0, 22.0];
/// The points of scrolling that magnify e times.
const SCROLL_PER_ZOOM: f32 = 160.0;
/// The room that a legend leaves for the axis's unit.
const UNIT_ROOM: f32 = 50.0;

/// The part of `area` that its labels leave.
pub(super) fn plot_within(area: Rect) -> Rect {
    let min = area.min + vec2(MARGINS[0], MARGINS[1]);
    Rect::from_min_max(min, (area.max - vec2(0.0, MARGINS[2])).max(min + vec2(8.0, 8.0)))
}

/// Where the user has zoomed and panned to. Other axes forget it.
#[derive(Default)]
pub(super) struct Zoom(Option<[[Axis; 2]; 2]>);

/// A chart whose grid has been drawn.
pub(super) struct Chart {
    pub(super) rect: Rect,
    /// Across and up.
    pub(super) axes: [Axis; 2],
    /// It is clipped to the plot.
    pub(super) painter: Painter,
    response: Response,
}

impl Chart {
    /// Fills `area`. The wheel zooms across, or on the left axis up, a drag pans, and a double click undoes both.
    pub(super) fn new(
        ui: &Ui,
        area: Rect,
        name: &str,
        units: [&str; 2],
        whole: [Axis; 2],
        zoom: &mut Zoom,
    ) -> Self {
        let rect = plot_within(area);
        let response = ui.interact(area, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
        let axes = zoom.follow(ui, &response, rect, whole);
        let chart = Self {
            rect,
            axes,
            painter: ui.painter().with_clip_rect(rect.intersect(ui.clip_rect())),
            response,
        };
        chart.grid_ui(ui.painter(), units);
        chart
    }

    fn grid_ui(&self, painter: &Painter, [across, up]: [&str; 2]) {
        let (rect, grid) = (self.rect, Stroke::new(1.0, theme::BAR));
        for tick in self.axes[0].ticks(f64::from(64.0 / rect.width()).min(0.4)) {
            painter.vline(
                painter.round_to_pixel_center(rect.lerp_inside([tick.position as f32, 0.0]).x),
                rect.y_range(),
                grid,
            );
            label_below(painter, rect, tick);
        }
        for tick in self.axes[1].ticks(f64::from(23.0 / rect.height()).min(0.6)) {
            let y = painter.round_to_pixel_center(rect.bottom() - rect.height() * tick.position as f32);
            painter.hline(rect.x_range(), y, grid);
            painter.text(
                pos2(rect.left() - 7.0, y),
                Align2::RIGHT_CENTER,
                tick.label,
                theme::small(),
                theme::DIM,
            );
        }
        outline(painter, rect);
        let units = [
            (up, rect.left_top() - vec2(MARGINS[0], 7.0), Align2::LEFT_BOTTOM),
            (across, rect.left_bottom() + vec2(-MARGINS[0], 7.0), Align2::LEFT_TOP),
        ];
        for (unit, at, anchor) in units {
            painter.text(at, anchor, unit, theme::bold(11.5), theme::DIM);
        }
    }

    /// Writes names in their colours above the plot's right end.
    pub(super) fn legend_ui<'a>(&self, ui: &Ui, names: impl DoubleEndedIterator<Item = (&'a str, Color32)>) {
        let clip = ui.clip_rect().with_min_x(self.rect.left() + UNIT_ROOM);
        let (painter, mut right) = (ui.painter().with_clip_rect(clip), self.rect.right());
        for (name, colour) in names.rev() {
            let at = pos2(right, self.rect.top() - 4.0);
            right = painter.text(at, Align2::RIGHT_BOTTOM, name, theme::small(), colour).left() - 14.0;
        }
    }

    /// The plot's width in physical pixels.
    pub(super) fn width(&self) -> usize {
        (self.rect.width() * self.painter.pixels_per_point()).round().max(1.0) as usize
    }

    pub(super) fn x_from_value(&self, value: f64) -> f32 {
        self.rect.left() + self.rect.width() * self.axes[0].position(value).clamp(-1.0, 2.0) as f32
    }

    /// Values beyond the range lie just outside the plot.
    pub(super) fn y_from_value(&self, value: f64) -> f32 {
        self.rect.bottom() - self.rect.height() * self.axes[1].position(value).clamp(-0.05, 1.05) as f32
    }

    /// Draws a trace whose values are spread evenly across the plot, one for each pixel or so. NaN leaves a hole.
    ///
    /// It is a ribbon, since mitred joints would overshoot sharp peaks.
    pub(super) fn trace_ui(&self, values: &[f64], width: f32, colour: impl Fn(usize) -> Color32) {
        let y =
            |index: usize| values.get(index).map(|&value| self.y_from_value(value)).filter(|y| !y.is_nan());
        // The edges fade over one pixel, half of it within the width.
        let feather = 1.0 / self.painter.pixels_per_point();
        let reach = (width - feather).max(0.0) / 2.0;
        self.ribbon_ui(values.len(), |index| {
            let own = y(index)?;
            let [before, after] =
                [index.wrapping_sub(1), index + 1].map(|other| own.midpoint(y(other).unwrap_or(own)));
            let (top, bottom) = (own.min(before).min(after) - reach, own.max(before).max(after) + reach);
            let (solid, clear) = (colour(index), Color32::TRANSPARENT);
            Some([(top - feather, clear), (top, solid), (bottom, solid), (bottom + feather, clear)])
        });
    }

    /// Fills the space between two such traces.
    pub(super) fn band_ui(&self, lows: &[f64], highs: &[f64], colour: Color32) {
        self.ribbon_ui(lows.len().min(highs.len()), |index| {
            let edges = [lows[index], highs[index]].map(|value| self.y_from_value(value));
            edges.iter().all(|y| !y.is_nan()).then_some(edges.map(|y| (y, colour)))
        });
    }

    /// Joins `count` steps across the plot, each a column of `N` heights with their colours.
    fn ribbon_ui<const N: usize>(&self, count: usize, step: impl Fn(usize) -> Option<[(f32, Color32); N]>) {
        let (mut mesh, mut is_joined) = (Mesh::default(), false);
        mesh.reserve_vertices(N * count);
        mesh.reserve_triangles(2 * (N - 1) * count);
        for index in 0..count {
            let x = self.rect.left() + self.rect.width() * (index as f32 + 0.5) / count as f32;
            let (column, first) = (step(index), mesh.vertices.len() as u32);
            column.iter().flatten().for_each(|&(y, colour)| mesh.colored_vertex(pos2(x, y), colour));
            if std::mem::replace(&mut is_joined, column.is_some()) && is_joined {
                for own in first..first + N as u32 - 1 {
                    let left = own - N as u32;
                    mesh.indices.extend([left, left + 1, own, own, left + 1, own + 1]);
                }
            }
        }
        self.painter.add(mesh);
    }

    /// Where the pointer lies across the plot, from 0 to 1, and the value there.
    pub(super) fn pointer(&self) -> Option<(f64, f64)> {
        let at = self.response.hover_pos().filter(|at| self.rect.contains(*at))?;
        let position = f64::from((at.x - self.rect.left()) / self.rect.width());
        Some((position, self.axes[0].value_at(position)))
    }

    /// Marks the pointer's place with a line, and writes `reading` beside it.
    pub(super) fn cursor_ui(&self, reading: &str) {
        let Some(Pos2 { x, .. }) = self.response.hover_pos() else { return };
        let hair = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5));
        self.painter.vline(self.painter.round_to_pixel_center(x), self.rect.y_range(), hair);
        let (shift, anchor) =
            if x < self.rect.center().x { (8.0, Align2::LEFT_TOP) } else { (-8.0, Align2::RIGHT_TOP) };
        badge(&self.painter, pos2(x + shift, self.rect.top() + 6.0), anchor, reading, theme::TEXT);
        self.response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Cursor: {reading}")));
    }
}

impl Zoom {
    fn follow(&mut self, ui: &Ui, response: &Response, rect: Rect, whole: [Axis; 2]) -> [Axis; 2] {
        self.0.take_if(|[from, _]| *from != whole || response.double_clicked());
        let axes = self.0.map_or(whole, |[_, zoomed]| zoomed);
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return axes };
        let (scroll, pinch, has_alt) =
            ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta(), input.modifiers.alt));
        let (factor, drag) =
            (f64::from((scroll.y / SCROLL_PER_ZOOM).exp() * pinch), response.drag_delta() / rect.size());
        let [across, up] = if has_alt || pointer.x < rect.left() { [1.0, factor] } else { [factor, 1.0] };

        let place = (pointer - rect.left_bottom()) / rect.size();
        let axes = [
            axes[0].moved(Move {
                factor: across,
                anchor: f64::from(place.x).clamp(0.0, 1.0),
                shift: f64::from(-drag.x),
            }),
            axes[1].moved(Move { factor: up, anchor: f64::from(-place.y), shift: f64::from(drag.y) }),
        ];
        self.0 = Some([whole, axes]);
        axes
    }
}

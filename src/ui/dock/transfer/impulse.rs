//! The impulse response against time.

use egui::accesskit::Role;
use egui::{Align2, Rect, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::analysis::transfer::Impulse;
use crate::plot::ticks::{self, typeset};
use crate::ui::dock::chart::{SCROLL_PER_ZOOM, plot_within};
use crate::ui::stage::axes;
use crate::ui::theme;

/// The milliseconds across the plot: at first, at least and at most.
const SPANS: [f64; 3] = [20.0, 0.5, 1500.0];
/// The share of the plot that lies before the delay.
const LEAD: f64 = 0.06;
/// The share of half the height that the largest peak takes.
const FILL: f32 = 0.9;

pub(super) struct ImpulsePlot {
    milliseconds: f64,
}

impl Default for ImpulsePlot {
    fn default() -> Self {
        Self { milliseconds: SPANS[0] }
    }
}

impl ImpulsePlot {
    /// Fills `area`. The wheel zooms time, and a double click undoes that.
    pub(super) fn ui(&mut self, ui: &Ui, area: Rect, impulse: Option<&Impulse>) {
        let (rect, response) =
            (plot_within(area), ui.interact(area, ui.scope_id().with("impulse"), Sense::CLICK));
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Impulse response"));
        if response.double_clicked() {
            *self = Self::default();
        } else if response.hovered() {
            let factor = ui
                .input(|input| (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp() * input.zoom_delta());
            self.milliseconds = (self.milliseconds / f64::from(factor)).clamp(SPANS[1], SPANS[2]);
        }
        self.axes_ui(ui, area, rect);
        let Some(impulse) = impulse else { return };
        let peak = impulse.samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
        let index_at = |x: f32| {
            impulse.origin as f64 + self.ms_at((x - rect.left()) / rect.width()) / 1000.0 * impulse.rate.hz()
        };
        let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
        let column = |step: usize| {
            let x = rect.left() + step as f32 / 2.0;
            let [low, high] = extremes(&impulse.samples, index_at(x - 0.6), index_at(x + 0.6));
            let y = |value: f32| rect.center().y - FILL * value / peak * rect.height() / 2.0;
            ([pos2(x, y(high) - 0.6), pos2(x, y(low) + 0.6)], theme::ACCENT)
        };
        painter.add(axes::ribbon((0..=(2.0 * rect.width()) as usize).map(column)));

        if let Some(at) = response.hover_pos().filter(|at| rect.contains(*at)) {
            let [low, high] = extremes(&impulse.samples, index_at(at.x - 1.0), index_at(at.x + 1.0));
            let share = if -low > high { low } else { high } / peak;
            let ms = self.ms_at((at.x - rect.left()) / rect.width());
            painter.vline(at.x, rect.y_range(), Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5)));
            let reading = typeset(format!("{ms:.2} ms  {:.1}%", 100.0 * share));
            axes::badge(
                &painter,
                rect.right_top() + vec2(-6.0, 6.0),
                Align2::RIGHT_TOP,
                &reading,
                theme::TEXT,
            );
        }
    }

    fn ms_at(&self, position: f32) -> f64 {
        (f64::from(position) - LEAD) * self.milliseconds
    }

    fn axes_ui(&self, ui: &Ui, area: Rect, rect: Rect) {
        let (painter, grid) = (ui.painter(), Stroke::new(1.0, theme::BAR));
        for tick in ticks::numbers(self.ms_at(0.0), self.ms_at(1.0), f64::from(56.0 / rect.width()).min(0.4))
        {
            painter.vline(rect.lerp_inside([tick.position as f32, 0.0]).x.round(), rect.y_range(), grid);
            axes::label_below(painter, rect, tick);
        }
        for (share, label) in [(FILL, "100"), (0.0, "0"), (-FILL, "−100")] {
            let y = painter.round_to_pixel_center(rect.center().y - share * rect.height() / 2.0);
            painter.hline(rect.x_range(), y, grid);
            painter.text(pos2(rect.left() - 7.0, y), Align2::RIGHT_CENTER, label, theme::small(), theme::DIM);
        }
        axes::outline(painter, rect);
        let unit =
            |text, y, anchor| painter.text(pos2(area.left(), y), anchor, text, theme::bold(11.5), theme::DIM);
        unit("Impulse, %", rect.top() - 7.0, Align2::LEFT_BOTTOM);
        unit("ms", rect.bottom() + 7.0, Align2::LEFT_TOP);
    }
}

/// The least and the greatest value of the line through `samples`, between two indices.
fn extremes(samples: &[f32], from: f64, to: f64) -> [f32; 2] {
    let sample = |index: f64| samples.get(index as usize).filter(|_| index >= 0.0).copied().unwrap_or(0.0);
    let between = |at: f64| egui::lerp(sample(at.floor())..=sample(at.ceil()), at.rem_euclid(1.0) as f32);
    let inner = samples.iter().take((to + 1.0) as usize).skip(from.ceil() as usize).copied();
    inner
        .chain([between(from), between(to)])
        .fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

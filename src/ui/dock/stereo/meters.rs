//! The left and the right channel's RMS level and peak.

use egui::{Align2, Rangef, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2};

use crate::measure::stereo::Stereo;
use crate::plot::ticks::typeset;
use crate::ui::theme;
use crate::units::Db;

/// The level at the foot of a bar, in dBFS.
const FLOOR: f64 = -72.0;

pub(super) fn ui(ui: &Ui, area: Rect, stereo: &Stereo) {
    let (painter, bars) =
        (ui.painter(), Rangef::new(area.top() + 18.0, (area.bottom() - 18.0).max(area.top() + 19.0)));
    let y = |level: Db| bars.min + bars.span() * (level.0 / FLOOR).clamp(0.0, 1.0) as f32;
    for (side, name) in ["Left", "Right"].into_iter().enumerate() {
        let (level, peak) = (stereo.levels[side], stereo.peaks[side]);
        let x = area.left() + area.width() * (0.25 + 0.5 * side as f32);
        let well = Rect::from_x_y_ranges(Rangef::point(x).expand(11.0), bars);
        painter.rect_filled(well, 2.0, theme::PANEL);
        painter.rect_filled(well.with_min_y(y(level)), 2.0, theme::ACCENT);
        if peak.0 > FLOOR {
            painter.hline(
                well.x_range(),
                y(peak),
                Stroke::new(2.0, if peak.0 >= 0.0 { theme::BAD } else { theme::TEXT }),
            );
        }
        let digits = typeset(format!("{level:.*}", usize::from(level.0 > -99.95)));
        painter.text(pos2(x, area.top()), Align2::CENTER_TOP, &digits, theme::bold(11.5), theme::TEXT);
        painter.text(pos2(x, area.bottom()), Align2::CENTER_BOTTOM, name, theme::small(), theme::DIM);
        let reading = typeset(format!("{name}: {level} dBFS, peak {peak}"));
        let response = ui.interact(well, ui.scope_id().with(name), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Meter, true, &reading));
        response.on_hover_text(reading);
    }
}

//! Cards that each show one large number.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::plot::ticks::typeset;
use crate::ui::theme;

const GAP: f32 = 6.0;

pub(super) struct Readout<'a> {
    pub(super) name: &'a str,
    pub(super) help: &'static str,
    pub(super) value: Option<String>,
    pub(super) unit: &'static str,
    pub(super) remark: String,
    /// The colour of a remark that passes or fails something.
    pub(super) verdict: Option<Color32>,
}

/// Fills `area` with rows of `across` cards.
pub(super) fn grid_ui(ui: &Ui, area: Rect, across: usize, readouts: &[Readout<'_>]) {
    let counts = vec2(across as f32, readouts.len().div_ceil(across) as f32);
    let size = (area.size() + vec2(0.0, GAP)) / counts - vec2(GAP, GAP);
    for (index, readout) in readouts.iter().enumerate() {
        let place = vec2((index % across) as f32, (index / across) as f32) * (size + vec2(GAP, GAP));
        readout.ui(ui, Rect::from_min_size(area.min + place, size));
    }
}

impl Readout<'_> {
    fn ui(&self, ui: &Ui, card: Rect) {
        let painter = ui.painter().with_clip_rect(card.intersect(ui.clip_rect()));
        painter.rect_filled(card, theme::RADIUS, theme::PANEL);
        let size = (card.height() - 42.0).min(card.width() * 0.2).clamp(14.0, 30.0);
        let (left, middle) = (card.left() + (card.width() * 0.07).min(12.0), card.center().y);
        let reach = (size * 0.6 + card.height() * 0.04).min(card.height() / 2.0 - 14.0).max(size * 0.6);
        let value = self.value.as_deref().unwrap_or("–");
        painter.text(pos2(left, middle - reach), Align2::LEFT_BOTTOM, self.name, theme::small(), theme::DIM);
        let number =
            painter.text(pos2(left, middle), Align2::LEFT_CENTER, value, theme::bold(size), theme::TEXT);
        let after = pos2(number.right() + 4.0, middle + size * 0.35 + 2.5);
        painter.text(after, Align2::LEFT_BOTTOM, self.unit, theme::regular(10.5), theme::DIM);
        let colour = self.verdict.unwrap_or(theme::DIM);
        painter.text(pos2(left, middle + reach), Align2::LEFT_TOP, &self.remark, theme::small(), colour);

        let response = ui.interact(card, ui.scope_id().with(self.name), Sense::hover());
        response.widget_info(|| {
            let number = format!("{}: {value} {}", self.name, self.unit);
            let parts = [number.trim_end(), &self.remark];
            WidgetInfo::labeled(Role::Meter, true, parts.join(", ").trim_end_matches(", "))
        });
        response.on_hover_text(self.help);
    }
}

/// The card for the correlation of channels 1 and 2. Without one, it says that it `needs` something.
pub(super) fn correlation(value: Option<f64>, needs: &str) -> Readout<'static> {
    let remark = match value {
        None => needs,
        Some(0.995..) => "mono",
        Some(0.3..) => "in phase",
        Some(-0.1..) => "wide",
        Some(_) => "out of phase",
    };
    Readout {
        name: "Correlation",
        help: "Of channels 1 and 2: +1 is mono, 0 is unrelated, and below 0 they cancel in mono",
        value: value.map(|value| typeset(format!("{:+.2}", (value * 100.0).round() / 100.0 + 0.0))),
        unit: "",
        remark: remark.to_owned(),
        verdict: value.filter(|&value| value < -0.1).map(|_| theme::WARNING),
    }
}

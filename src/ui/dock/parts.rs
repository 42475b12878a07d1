//! Small parts that several tabs have.

use egui::{Label, Rect, Ui};

use crate::measure::spectrum::settings::Smoothing;
use crate::ui::theme;
use crate::ui::widgets::choice_ui;

/// Says in the middle of `area` why there is nothing to show.
pub(super) fn message_ui(ui: &mut Ui, area: Rect, text: &str) {
    let area = Rect::from_center_size(area.center(), area.size().min([520.0, 200.0].into()));
    let text = ui.painter().layout(text.to_owned(), theme::regular(13.0), theme::DIM, area.width());
    // A label that wraps by itself would be justified here, with uneven spaces.
    ui.place(area, Label::new(text));
}

pub(super) fn smoothing_ui(ui: &mut Ui, smoothing: &mut Smoothing) {
    let widths = Smoothing::ALL.map(|width| {
        let help = width.octaves().map(|_| format!("Average the power over {width} octave"));
        (width, width.to_string(), help.unwrap_or_else(|| "Show every bin".to_owned()))
    });
    choice_ui(ui, "SMOOTHING, OCTAVES", smoothing, widths);
}

//! Small parts that several tabs have.

use egui::{Label, Rect, Ui, vec2};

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

pub(super) const CONTROLS_HEIGHT: f32 = 24.0;

/// Gives the controls that follow the small size of a tab's.
pub(super) fn make_compact(ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = CONTROLS_HEIGHT;
    ui.spacing_mut().item_spacing.x = 6.0;
    ui.spacing_mut().button_padding = vec2(8.0, 3.0);
    ui.style_mut().override_font_id = Some(theme::regular(12.0));
}

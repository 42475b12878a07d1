//! Controls that several panes use.

use egui::style::WidgetVisuals;
use egui::{Button, Color32, ComboBox, Rect, Response, RichText, Stroke, Ui, vec2};

use super::theme;

/// A drop-down list with a name and a tooltip, exactly `width` wide.
pub(super) struct Picker<'a> {
    pub(super) name: &'a str,
    pub(super) help: &'a str,
    pub(super) width: f32,
}

impl Picker<'_> {
    pub(super) fn show(self, ui: &mut Ui, selected: impl Into<String>, entries: impl FnOnce(&mut Ui)) {
        ui.allocate_ui(vec2(self.width, ui.spacing().interact_size.y), |ui| {
            let list =
                ComboBox::from_id_salt(self.name).width(self.width).height(480.0).truncate().icon(chevron);
            let shown = list.selected_text(selected.into()).show_ui(ui, |ui| {
                ui.spacing_mut().button_padding.x = 8.0;
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.spacing_mut().interact_size.y = 25.0;
                entries(ui);
            });
            shown.response.accessible_name(self.name).on_hover_text(self.help);
        });
    }

    /// A list of `options`, each written by `label`.
    pub(super) fn choose<T: PartialEq + Copy>(
        self,
        ui: &mut Ui,
        value: &mut T,
        options: impl IntoIterator<Item = T>,
        label: impl Fn(T) -> String,
    ) {
        self.show(ui, label(*value), |ui| {
            for option in options {
                ui.selectable_value(value, option, label(option));
            }
        });
    }
}

fn chevron(ui: &Ui, rect: Rect, _: &WidgetVisuals, _: bool) {
    let points = [vec2(-4.0, -2.0), vec2(0.0, 2.0), vec2(4.0, -2.0)].map(|offset| rect.center() + offset);
    ui.painter().line(points.to_vec(), Stroke::new(1.4, theme::DIM));
}

/// An entry of a list, with dim details after its name.
pub(super) fn entry(ui: &mut Ui, is_selected: bool, name: &str, details: &str) -> Response {
    let details = RichText::new(details).font(theme::small()).color(theme::DIM);
    ui.add(Button::selectable(is_selected, name).right_text(details).gap(16.0)).accessible_name(name)
}

/// What the command line's help says of a choice.
pub(super) fn purpose(choice: &impl clap::ValueEnum) -> String {
    choice.to_possible_value().and_then(|value| Some(value.get_help()?.to_string())).unwrap_or_default()
}

/// A heading within a list or a panel.
pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).font(theme::bold(11.5)).color(theme::DIM));
    ui.add_space(2.0);
}

/// A button that shows a state in `colour`.
pub(super) fn lit_button(text: &str, colour: Color32) -> Button<'static> {
    Button::new(RichText::new(text).color(colour)).fill(theme::tint(colour))
}

/// A button that stays lit while it is on.
pub(super) fn switch_ui(ui: &mut Ui, is_on: &mut bool, name: &str, help: &str) {
    *is_on ^= ui.add(Button::new(name).selected(*is_on)).on_hover_text(help).clicked();
}

/// A row of options, each with its name and its tooltip.
pub(super) fn choice_ui<T: PartialEq>(
    ui: &mut Ui,
    title: &str,
    chosen: &mut T,
    options: impl IntoIterator<Item = (T, String, String)>,
) {
    ui.spacing_mut().item_spacing = vec2(2.0, 3.0);
    ui.spacing_mut().button_padding = vec2(9.0, 3.0);
    ui.spacing_mut().interact_size.y = 24.0;
    caption(ui, title);
    ui.horizontal_wrapped(|ui| {
        for (option, name, help) in options {
            ui.selectable_value(chosen, option, name).on_hover_text(help);
        }
    });
}

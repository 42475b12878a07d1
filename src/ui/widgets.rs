//! Controls that several panes use.

use std::fmt;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align, Button, Color32, ComboBox, Layout, PopupCloseBehavior, Rect, Response, RichText, Stroke, Ui, vec2,
};

use super::action::{Action, Actions};
use super::theme;
use crate::workspace::Edit;

/// A drop-down list with a name and a tooltip, exactly `width` wide.
pub(super) struct Picker<'a> {
    pub(super) name: &'a str,
    pub(super) help: &'a str,
    pub(super) width: f32,
}

impl Picker<'_> {
    pub(super) fn show(self, ui: &mut Ui, selected: impl Into<String>, entries: impl FnOnce(&mut Ui)) {
        ui.allocate_ui(vec2(self.width, ui.spacing().interact_size.y), |ui| {
            let list = ComboBox::from_id_salt(self.name)
                .width(self.width)
                .height(480.0)
                .truncate()
                .icon(|ui, rect, _, _| chevron(ui, rect));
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

pub(super) fn chevron(ui: &Ui, rect: Rect) {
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

/// A menu that stays open while its controls are used.
pub(super) fn menu(ui: &mut Ui, name: &str, help: &str, contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(name).config(config).ui(ui, contents).0.on_hover_text(help);
}

/// The width of a row's controls.
pub(super) const CONTROL: f32 = 176.0;

/// A name on the left, and its controls on the right.
pub(super) fn row(ui: &mut Ui, name: &str, help: &str, controls: impl FnOnce(&mut Ui, Picker<'_>)) {
    ui.horizontal(|ui| {
        let size = vec2((ui.available_width() - CONTROL - 10.0).max(0.0), 26.0);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.label(name).on_hover_text(help);
        });
        controls(ui, Picker { name, help, width: CONTROL });
    });
}

/// A message from further down, with a capital letter and a full stop.
pub(super) fn sentence(message: impl fmt::Display) -> String {
    let message = message.to_string();
    let mut letters = message.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// A field whose text belongs to the workspace. Each visit to it is one step of undo.
pub(super) fn typing_ui(
    field: Response,
    name: &str,
    edit: impl FnOnce() -> Edit,
    actions: &mut Actions,
) -> Response {
    if field.gained_focus() {
        actions.push(Action::StartTyping);
    }
    if field.changed() {
        actions.push(Action::Type(edit()));
    }
    field.accessible_name(name)
}

pub(super) fn file_size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string().replace(".0 ", " ")
}

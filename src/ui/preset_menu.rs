//! The picker of presets: the built-in ones, and those that the user has saved.

use clap::ValueEnum;
use egui::{Align, Button, Key, Layout, TextEdit, TextWrapMode, Ui, vec2};

use super::action::{Action, Actions};
use super::icons;
use super::scene::Scene;
use super::widgets::{IconButton, Picker, caption, entry, purpose};
use crate::settings::{Look, Preset};

pub(super) const HELP: &str = "Analysis and display settings for a job";
const LIST_WIDTH: f32 = 380.0;
const LONGEST_NAME: usize = 40;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, picker: Picker<'_>) {
    let now = scene.settings.look();
    let presets = [None].into_iter().chain(Preset::value_variants().iter().copied().map(Some));
    let name = |preset: Option<Preset>| preset.map_or("Default".to_owned(), |preset| preset.to_string());
    let own = scene.settings.presets.iter().find(|(_, look)| **look == now).map(|(name, _)| name.clone());
    let built_in = || presets.clone().find(|&preset| now.with_preset(preset) == now).map(name);
    let automatic = || (now.for_ultrasound() == now).then(|| "Ultrasonic".to_owned());
    let in_force = own.or_else(built_in).or_else(automatic).unwrap_or_else(|| "Custom".to_owned());

    picker.show_with_fields(ui, in_force, |ui| {
        ui.set_width(LIST_WIDTH);
        for preset in presets {
            let details = preset.as_ref().map(purpose).unwrap_or_default();
            entry_ui(ui, &name(preset), &details, now.with_preset(preset), now, actions);
        }
        caption(ui, "YOUR PRESETS");
        let row_height = ui.spacing().interact_size.y;
        for (name, &look) in &scene.settings.presets {
            ui.horizontal(|ui| {
                let size = vec2(LIST_WIDTH - row_height - ui.spacing().item_spacing.x, row_height);
                ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
                ui.allocate_ui_with_layout(size, Layout::top_down_justified(Align::LEFT), |ui| {
                    entry_ui(ui, name, "", look, now, actions)
                });
                if IconButton::new(icons::TRASH, &format!("Delete the preset {name}"), "Delete this preset")
                    .show(ui)
                    .clicked()
                {
                    actions.push(Action::DeletePreset(name.clone()));
                }
            });
        }
        ui.add_space(4.0);
        saving_ui(ui, scene, actions);
    });
}

fn entry_ui(ui: &mut Ui, name: &str, details: &str, look: Look, now: Look, actions: &mut Actions) {
    if entry(ui, look == now, name, details).clicked() {
        actions.extend([Action::SetAnalysis(look.analysis), Action::SetDisplay(look.display)]);
        ui.close();
    }
}

fn saving_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let id = ui.scope_id().with("new preset");
    let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    ui.horizontal(|ui| {
        let field = TextEdit::singleline(&mut typed)
            .hint_text("A name for the present settings")
            .char_limit(LONGEST_NAME);
        let field = ui
            .add(field.margin(vec2(8.0, 4.0)).desired_width(LIST_WIDTH - 100.0))
            .accessible_name("Preset name");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let name = typed.trim().to_owned();
        let verb = if scene.settings.presets.contains_key(&name) { "Replace" } else { "Save" };
        let button = ui.add_enabled(!name.is_empty(), Button::new(verb)).accessible_name("Save the preset");
        if button.on_hover_text("Keep the analysis and display settings under this name").clicked()
            || is_entered && !name.is_empty()
        {
            actions.push(Action::SavePreset(name));
            typed.clear();
            ui.close();
        }
    });
    ui.data_mut(|data| data.insert_temp(id, typed));
}

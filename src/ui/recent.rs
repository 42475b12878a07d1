//! The menu beside Open: recent files, clips, and the workspace's size.

use egui::{Button, Popup, ScrollArea, TextWrapMode, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::tools::Question;
use super::widgets::{caption, chevron, entry, file_size};
use crate::engine::{Command, Take};
use crate::workspace::Recent;

const ROW_HEIGHT: f32 = 25.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let button = ui.add_sized([24.0, theme::CONTROL_HEIGHT], Button::new("")).accessible_name("Recent");
    chevron(ui, button.rect);
    Popup::menu(&button.on_hover_text("Recent files, clips and the workspace")).show(|ui| {
        ui.set_width(380.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        let all = scene.workspace.recent();
        let (files, clips) = all.split_at(all.partition_point(|recent| !recent.is_clip));
        caption(ui, if files.is_empty() { "No file has been opened yet" } else { "RECENT FILES" });
        list_ui(ui, files, "files", scene, actions);
        if !clips.is_empty() {
            caption(ui, "CLIPS OF LIVE AUDIO");
            list_ui(ui, clips, "clips", scene, actions);
        }
        ui.separator();
        let Some(bytes) = scene.workspace.bytes() else {
            return drop(ui.colored_label(theme::WARNING, "The workspace is not being saved"));
        };
        let clear = entry(ui, false, "Clear the workspace…", &format!("{} on disk", file_size(bytes)));
        if clear.on_hover_text("Delete every annotation, clip, trace and saved view").clicked() {
            actions.push(Action::Ask(Question::ClearWorkspace));
        }
    });
}

fn list_ui(ui: &mut Ui, list: &[Recent], name: &str, scene: &Scene<'_>, actions: &mut Actions) {
    let height = (0.3 * ui.ctx().content_rect().height()).min(list.len() as f32 * (ROW_HEIGHT + 1.0));
    let area = ScrollArea::vertical().id_salt(name).min_scrolled_height(height).max_height(height);
    area.show_rows(ui, ROW_HEIGHT, list.len(), |ui, rows| {
        for Recent { name, location, annotations, .. } in &list[rows] {
            let count = match annotations {
                0 => String::new(),
                1 => "1 annotation".to_owned(),
                _ => format!("{annotations} annotations"),
            };
            if entry(ui, false, name, &count).on_hover_text(location.to_string()).clicked() {
                let is_this = |take: &&Take| take.identity.as_ref().is_some_and(|file| file.is_at(location));
                match scene.snapshot.takes.iter().find(is_this) {
                    Some(open) if scene.take.is_some_and(|take| take.tape.id() == open.tape.id()) => {}
                    Some(open) => actions.push(Action::ShowWhole(open.tape.id())),
                    None => actions.push(Command::Open(location.clone())),
                }
            }
        }
    });
}

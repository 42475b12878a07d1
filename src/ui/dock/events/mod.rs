//! The Events tab: the take's annotations as a table.

mod rows;
mod table;

use egui::{Key, Modifiers, TextEdit, Ui, vec2};

use self::rows::{Query, Rows};
use self::table::Table;
use super::parts::message_ui;
use super::tab::AnyTab;
use crate::engine::MeasureRequest;
use crate::tape::TapeId;
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::widgets::IconButton;
use crate::ui::{icons, theme};

#[derive(Default)]
pub(super) struct EventsTab {
    /// The take that the filter was typed for.
    tape: Option<TapeId>,
    query: Query,
    rows: Rows,
    table: Table,
}

impl AnyTab for EventsTab {
    fn name(&self) -> (&'static str, &'static str) {
        ("Events", "The take's markers and boxes")
    }

    fn measures(&self) -> bool {
        false
    }

    fn request(&mut self, scene: &Scene<'_>, is_shown: Option<bool>) -> Option<MeasureRequest> {
        if std::mem::replace(&mut self.tape, scene.take.map(|take| take.tape.id())) != self.tape {
            self.query.filter.clear();
        }
        if is_shown == Some(true) {
            self.rows.update(scene, &self.query);
        } else {
            self.table = Table::default();
        }
        None
    }

    fn controls_ui(&mut self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
        let Some(work) = scene.work() else { return };
        let field =
            TextEdit::singleline(&mut self.query.filter).hint_text("Filter by label or note").char_limit(200);
        let field = ui
            .add(field.margin(vec2(8.0, 4.0)).desired_width(170.0).background_color(theme::BAR))
            .accessible_name("Filter the events")
            .on_hover_text("Keep the rows that have these words (Ctrl + F)");
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)) {
            field.request_focus();
        }
        if field.changed() {
            ui.request_repaint();
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.table.take_keyboard();
        }
        if ui
            .button("Add a marker")
            .on_hover_text("At the playhead, or else in the middle of the view (M)")
            .clicked()
        {
            let [left, right] = scene.viewing.edges();
            let frame = scene.playhead().map_or(left.midpoint(right), |frame| frame.0 as f64);
            actions.extend(scene.add_marker(frame, scene.analysis().channel));
        }
        let take = Some(work.id);
        for (button, action) in [
            (
                IconButton::new(icons::ARROW_COUNTER_CLOCKWISE, "Undo", "Undo (Ctrl + Z)")
                    .enabled(scene.workspace.can_undo(take)),
                Action::Undo,
            ),
            (
                IconButton::new(icons::ARROW_CLOCKWISE, "Redo", "Redo (Ctrl + Shift + Z)")
                    .enabled(scene.workspace.can_redo(take)),
                Action::Redo,
            ),
        ] {
            actions.extend(button.show(ui).clicked().then_some(action));
        }
        ui.weak(match (self.rows.ids.len(), work.annotations.len()) {
            (1, 1) => "1 annotation".to_owned(),
            (shown, all) if shown == all => format!("{all} annotations"),
            (shown, all) => format!("{shown} of {all} annotations"),
        });
    }

    fn ui(&mut self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
        let message = match scene.work() {
            None => "There is no audio to annotate yet.",
            Some(work) if work.annotations.is_empty() => {
                "Press M for a marker at the pointer, or select a box and press Enter."
            }
            Some(_) if self.rows.ids.is_empty() => "No label or note has those words.",
            Some(work) => return self.table.ui(ui, work, &self.rows.ids, &mut self.query, scene, actions),
        };
        message_ui(ui, ui.max_rect(), message);
    }
}

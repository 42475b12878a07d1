//! The table or the gallery. Only the rows in view are drawn, and while it has the focus the arrow keys step through them.

use std::sync::Arc;

use egui::{EventFilter, Id, Key, Popup, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use super::columns::{ROW_HEIGHT, headings_ui, row_ui};
use super::gallery::{CELL, Gallery};
use super::rows::{Query, Rows};
use crate::ui::action::{Action, Actions};
use crate::ui::keys::{pressed, presses, verdict};
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::workspace::{AnnotationId, TakeWork};

#[derive(Default)]
pub(super) struct Table {
    /// Whether to take the keyboard once nothing else has it.
    wants_keyboard: bool,
    /// The picked annotation, as last scrolled to.
    followed: Option<AnnotationId>,
    /// The row that it had, from which the arrows go on once it is deleted.
    last_row: Option<usize>,
    offset: f32,
    pub(super) is_gallery: bool,
    gallery: Gallery,
}

impl Table {
    pub(super) fn new(is_gallery: bool) -> Self {
        Self { wants_keyboard: true, is_gallery, ..Self::default() }
    }

    pub(super) fn take_keyboard(&mut self) {
        self.wants_keyboard = true;
    }

    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        work: &TakeWork,
        rows: &mut Rows,
        query: &mut Query,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        let ids = &*Arc::clone(&rows.ids);
        let (height, across) = if self.is_gallery {
            (CELL.y, ((ui.available_width() / CELL.x) as usize).max(1))
        } else {
            (ROW_HEIGHT, 1)
        };
        if !self.is_gallery {
            let (headings, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
            self.wants_keyboard |= headings_ui(ui, headings, query, scene);
        }
        let area = ui.available_rect_before_wrap();
        let body = ui.interact(area, Id::unique("events"), Sense::focusable_noninteractive());
        body.widget_info(|| WidgetInfo::labeled(Role::Table, true, "The table of events"));
        // A click on the plot gives the arrows to that, and a click on a control only borrows them.
        if ui.input(|input| input.pointer.any_pressed()) {
            self.wants_keyboard = !scene.is_pointed_at;
        }
        let is_taken = scene.tools.wants_label
            || scene.tools.aids.shows_help
            || ui.ctx().text_edit_focused()
            || Popup::is_any_open(ui.ctx())
            || ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        if self.wants_keyboard && !is_taken {
            self.wants_keyboard = false;
            body.request_focus();
        }

        let picked = scene.picked().map(|(id, _)| id);
        let is_known = |&row: &usize| ids.get(row).copied() == picked;
        let row = picked.and_then(|id| {
            self.last_row.filter(is_known).or_else(|| ids.iter().position(|&other| other == id))
        });
        let mut list = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if let Some(row) = row.filter(|_| self.followed != picked || self.last_row != row) {
            let top = (row / across) as f32 * height;
            list = list.vertical_scroll_offset(self.offset.max(top + height - area.height()).min(top));
        }
        (self.followed, self.last_row) = (picked, row.or(self.last_row));
        if let Some((row, verdict)) = row.and_then(|row| Some((row, verdict(ui)?))) {
            actions.extend(scene.judge_picked(verdict, ids.get(row + 1).copied()));
        }
        if body.has_focus() {
            let arrows =
                EventFilter { vertical_arrows: true, horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(body.id, arrows));
            self.keys_ui(ui, ids, row, [across, across * (area.height() / height) as usize], scene, actions);
            ui.painter().rect_stroke(
                area.expand(2.0),
                3.0,
                Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.45)),
                StrokeKind::Outside,
            );
        }

        let shown = list.show_rows(ui, height, ids.len().div_ceil(across), |ui, lines| {
            for line in ids.chunks(across).skip(lines.start).take(lines.len()) {
                let layout = egui::Layout::left_to_right(egui::Align::Min);
                ui.allocate_ui_with_layout(vec2(ui.available_width(), height), layout, |ui| {
                    for (&id, annotation) in line.iter().filter_map(|id| work.annotations.get_key_value(id)) {
                        let response = match self.is_gallery {
                            true => self.gallery.cell_ui(ui, (id, annotation), scene, &mut rows.wanted),
                            false => row_ui(
                                ui,
                                annotation,
                                rows.measures(id, annotation, scene).unwrap_or_default(),
                                picked == Some(id),
                                work,
                                scene,
                            ),
                        };
                        if response.clicked() {
                            self.wants_keyboard = true;
                            actions.extend(scene.go_to(id));
                        }
                        actions.extend(response.double_clicked().then_some(Action::EditLabel));
                    }
                });
            }
        });
        self.offset = shown.state.clamped_offset().y;
    }

    fn keys_ui(
        &mut self,
        ui: &Ui,
        ids: &[AnnotationId],
        row: Option<usize>,
        [line, page]: [usize; 2],
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        let count = |forward, back| presses(ui, forward) as isize - presses(ui, back) as isize;
        let steps = count(Key::ArrowDown, Key::ArrowUp) * if row.is_some() { line as isize } else { 1 }
            + count(Key::ArrowRight, Key::ArrowLeft)
            + count(Key::PageDown, Key::PageUp) * page.max(1) as isize
            + count(Key::End, Key::Home) * ids.len() as isize;
        // With no row picked, the first step down leads to the row that is now where the last one was.
        let from = row
            .map_or(self.last_row.unwrap_or(0).min(ids.len()) as isize - isize::from(steps > 0), |row| {
                row as isize
            });
        if steps != 0 {
            actions.extend(scene.go_to(ids[(from + steps).clamp(0, ids.len() as isize - 1) as usize]));
        }
        if pressed(ui, Key::Enter) {
            self.wants_keyboard = true;
            actions.extend(scene.annotate());
        }
        if pressed(ui, Key::Space) {
            actions.extend(if row.is_some() { scene.toggle_playing() } else { scene.toggle_pause() });
        }
    }
}

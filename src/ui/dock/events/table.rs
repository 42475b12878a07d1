//! The table itself. Only the rows in view are drawn, and while it has the focus the arrow keys step through them.

use egui::{
    Align, Align2, Color32, EventFilter, Id, Key, Popup, Rangef, Rect, Response, Role, ScrollArea, Sense,
    Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::rows::{Heading, Query};
use crate::plot::marks;
use crate::plot::ticks::{decimals_for, duration};
use crate::settings::Channel;
use crate::ui::action::{Action, Actions};
use crate::ui::keys::{pressed, presses};
use crate::ui::paint::elided;
use crate::ui::scene::Scene;
use crate::ui::{icons, theme};
use crate::units::Hz;
use crate::workspace::{Annotation, AnnotationId, TakeWork};

const ROW_HEIGHT: f32 = 22.0;
/// Each column's share of the width, and how its text is aligned.
const COLUMNS: [(Heading, f32, Align); 6] = [
    (Heading::Start, 0.15, Align::Min),
    (Heading::Label, 0.21, Align::Min),
    (Heading::Length, 0.12, Align::Max),
    (Heading::Frequencies, 0.22, Align::Max),
    (Heading::Channel, 0.13, Align::Max),
    (Heading::Note, 0.17, Align::Min),
];

pub(super) struct Table {
    /// Whether to take the keyboard once nothing else has it.
    wants_keyboard: bool,
    /// The picked annotation, as last scrolled to.
    followed: Option<AnnotationId>,
    /// The row that it had, from which the arrows go on once it is deleted.
    last_row: Option<usize>,
    offset: f32,
}

impl Default for Table {
    fn default() -> Self {
        Self { wants_keyboard: true, followed: None, last_row: None, offset: 0.0 }
    }
}

impl Table {
    pub(super) fn take_keyboard(&mut self) {
        self.wants_keyboard = true;
    }

    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        work: &TakeWork,
        ids: &[AnnotationId],
        query: &mut Query,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (headings, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        self.wants_keyboard |= headings_ui(ui, headings, query);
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
            let top = row as f32 * ROW_HEIGHT;
            list = list.vertical_scroll_offset(self.offset.max(top + ROW_HEIGHT - area.height()).min(top));
        }
        (self.followed, self.last_row) = (picked, row.or(self.last_row));
        if body.has_focus() {
            let arrows =
                EventFilter { vertical_arrows: true, horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(body.id, arrows));
            self.keys_ui(ui, ids, row, (area.height() / ROW_HEIGHT) as usize, scene, actions);
            ui.painter().rect_stroke(
                area.expand(2.0),
                3.0,
                Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.45)),
                StrokeKind::Outside,
            );
        }

        let shown = list.show_rows(ui, ROW_HEIGHT, ids.len(), |ui, rows| {
            for (id, annotation) in ids[rows].iter().filter_map(|id| work.annotations.get_key_value(id)) {
                let response = row_ui(ui, annotation, picked == Some(*id), work, scene);
                if response.clicked() {
                    self.wants_keyboard = true;
                    actions.extend(scene.go_to(*id));
                }
                actions.extend(response.double_clicked().then_some(Action::EditLabel));
            }
        });
        self.offset = shown.state.clamped_offset().y;
    }

    fn keys_ui(
        &mut self,
        ui: &Ui,
        ids: &[AnnotationId],
        row: Option<usize>,
        page: usize,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        let count = |forward, back| presses(ui, forward) as isize - presses(ui, back) as isize;
        let steps = count(Key::ArrowDown, Key::ArrowUp)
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

/// Each column's heading, alignment and stretch of `row`.
fn cells(row: Rect) -> impl Iterator<Item = (Heading, Align, Rangef)> {
    COLUMNS.into_iter().scan(row.left(), move |left, (heading, share, align)| {
        let across = Rangef::new(*left, *left + share * row.width());
        *left = across.max;
        Some((heading, align, across.shrink(7.0)))
    })
}

/// Returns where the text lies.
fn text_ui(ui: &Ui, text: &str, across: Rangef, align: Align, y: f32, colour: Color32) -> Rect {
    let text = elided(ui.painter(), text, theme::regular(12.5), colour, across.span());
    let place = Align2([align, Align::Center])
        .anchor_size(pos2(egui::lerp(across, align.to_factor()), y), text.size());
    ui.painter().galley(place.min, text, colour);
    place
}

/// Returns whether one was clicked.
fn headings_ui(ui: &Ui, row: Rect, query: &mut Query) -> bool {
    let mut is_clicked = false;
    ui.painter().hline(row.x_range(), row.bottom() - 2.5, Stroke::new(1.0, theme::LINE));
    for (heading, align, across) in cells(row) {
        let response = ui.interact(
            Rect::from_x_y_ranges(across, row.y_range()),
            ui.scope_id().with(heading.to_string()),
            Sense::click(),
        );
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Sort by {heading}")));
        let is_order = query.order == heading;
        let colour = if response.has_focus() {
            theme::ACCENT
        } else if is_order || response.hovered() {
            theme::TEXT
        } else {
            theme::DIM
        };
        let place = text_ui(ui, &heading.to_string(), across, align, row.center().y - 2.0, colour);
        if is_order {
            let at = if align == Align::Max {
                place.left_center() - vec2(8.0, 0.0)
            } else {
                place.right_center() + vec2(8.0, 0.0)
            };
            let caret = if query.is_descending { icons::CARET_DOWN } else { icons::CARET_UP };
            ui.painter().text(at, Align2::CENTER_CENTER, caret, theme::icon(11.0), colour);
        }
        if response.on_hover_text("Sort by this. Click again for the other way round.").clicked() {
            (query.order, query.is_descending) = (heading, is_order && !query.is_descending);
            is_clicked = true;
            ui.request_repaint();
        }
    }
    is_clicked
}

fn row_ui(
    ui: &mut Ui,
    annotation: &Annotation,
    is_picked: bool,
    work: &TakeWork,
    scene: &Scene<'_>,
) -> Response {
    let Annotation { region, label, note, .. } = annotation;
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    if is_picked || response.hovered() {
        ui.painter().rect_filled(
            row,
            3.0,
            if is_picked { ui.visuals().selection.bg_fill } else { theme::BAR },
        );
    }
    let seconds = work.rate.seconds_from_frames(region.span.length());
    let one_line = |text: &str| text.replace(char::is_control, " ");
    let name = if label.is_empty() { "No label".to_owned() } else { one_line(label) };
    let start = scene.time_text(region.span.start, 2);
    response
        .widget_info(|| WidgetInfo::selected(Role::Row, true, is_picked, format!("Event {name} at {start}")));
    for (heading, align, mut across) in cells(row) {
        let text = match heading {
            Heading::Start => start.clone(),
            Heading::Label => {
                ui.painter().circle_filled(
                    pos2(across.min + 4.0, row.center().y),
                    4.0,
                    theme::opaque(marks::colour(label)),
                );
                across.min += 14.0;
                name.clone()
            }
            Heading::Length if region.span.is_empty() => "marker".to_owned(),
            Heading::Length => {
                duration(seconds, if seconds < 1.0 { decimals_for(seconds / 10.0).max(3) } else { 1 })
            }
            Heading::Frequencies => region.band.map(band_text).unwrap_or_default(),
            Heading::Channel => {
                if region.channel == Channel::Loudest {
                    String::new()
                } else {
                    region.channel.to_string()
                }
            }
            Heading::Note => one_line(note),
        };
        let is_dim = heading == Heading::Note || heading == Heading::Label && label.is_empty();
        text_ui(ui, &text, across, align, row.center().y, if is_dim { theme::DIM } else { theme::TEXT });
    }
    response
}

/// To three digits, as `34–240 Hz` or `470 Hz–2.05 kHz`.
fn band_text(band: [Hz; 2]) -> String {
    let [low, high] = band.map(|hz| {
        let step = 10_f64.powf(hz.0.max(1.0).log10().floor() - 2.0);
        Hz((hz.0 / step).round() * step).to_string()
    });
    let unit = if high.ends_with("kHz") { " kHz" } else { " Hz" };
    format!("{}–{high}", low.strip_suffix(unit).unwrap_or(&low))
}

//! The colour bar, whose levels can be dragged and typed.

use egui::{
    Button, Color32, CursorIcon, DragValue, Label, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2,
};

use super::action::{Action, Actions};
use super::paint::{outline, ribbon};
use super::scene::Scene;
use super::theme;
use crate::plot::palette_colour;
use crate::plot::ticks::typeset;
use crate::settings::{LevelRange, Palette};

/// The room that the two ends and the Auto button take.
const FIELDS_WIDTH: f32 = 148.0;
const BAR_WIDTHS: [f32; 2] = [24.0, 130.0];
const DB_PER_POINT: f64 = 0.4;
/// The share of the bar at each end by which only that end is dragged.
const END_SHARE: f32 = 0.3;

/// It is laid out from right to left, and leaves out what has no room.
pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let (display, scale) = (scene.display(), scene.scale_calibration());
    let (unit, offset) = match display.subtract_background {
        true => ("dB over background".to_owned(), 0.0),
        false if display.tilt.is_flat() => (scale.unit().to_owned(), scale.offset()),
        false => (typeset(format!("{}, {}", scale.unit(), display.tilt)), scale.offset()),
    };
    let colour = if display.subtract_background { theme::WARNING } else { theme::DIM };
    let label = RichText::new(&unit).font(theme::small()).color(colour);
    let label_width = ui.painter().layout_no_wrap(unit, theme::small(), colour).size().x;
    let room = ui.available_width() - FIELDS_WIDTH;
    // A picture whose colours are no plain levels always says so.
    let has_label =
        display.subtract_background || !display.tilt.is_flat() || room - label_width >= BAR_WIDTHS[0];
    let room = room - if has_label { label_width } else { 0.0 };
    if room < BAR_WIDTHS[0] {
        if has_label {
            ui.add(Label::new(label).truncate());
        }
        return;
    }

    ui.spacing_mut().interact_size.y = 22.0;
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 4.0;
    ui.style_mut().drag_value_text_style = egui::TextStyle::Small;
    ui.add_space(8.0);
    let auto = Button::new(RichText::new("Auto").font(theme::small())).selected(display.auto_range);
    let auto = ui.add_sized([42.0, 22.0], auto).accessible_name("Fit the levels");
    if auto.on_hover_text("Fit the levels to the sound in view").clicked() {
        actions.push(Action::SetLevels(display.auto_range.then_some(display.range)));
    }
    ui.add_space(6.0);
    if has_label {
        ui.label(label);
    }
    let before = display.range.raised(offset).get();
    let [mut low, mut high] = before;
    end_ui(ui, &mut high, "Brightest level");
    let [low_shift, high_shift] = bar_ui(ui, room.min(BAR_WIDTHS[1]), display.palette);
    end_ui(ui, &mut low, "Darkest level");
    let ends = [low + low_shift, high + high_shift];
    if let Some(range) = LevelRange::try_from(ends.map(|db| db - offset)).ok().filter(|_| ends != before) {
        actions.push(Action::SetLevels(Some(range)));
    }
}

fn end_ui(ui: &mut Ui, db: &mut f64, name: &str) {
    let field = DragValue::new(db).speed(DB_PER_POINT).update_while_editing(false);
    let field = field.custom_formatter(|db, _| typeset(db.round() + 0.0));
    ui.add_sized([40.0, 22.0], field)
        .accessible_name(name)
        .on_hover_text(format!("{name}. Drag, or click to type."));
}

/// Returns the dB by which each end has been dragged.
fn bar_ui(ui: &mut Ui, width: f32, palette: Palette) -> [f64; 2] {
    let (area, response) = ui.allocate_exact_size(vec2(width, 22.0), Sense::DRAG);
    let bar = Rect::from_center_size(area.center(), vec2(width, 9.0));
    ui.painter().add(ribbon((0..=64).map(|step| {
        let position = step as f32 / 64.0;
        let [red, green, blue, _] = palette_colour(palette, position.into());
        ([0.0, 1.0].map(|y| bar.lerp_inside([position, y])), Color32::from_rgb(red, green, blue))
    })));
    outline(ui.painter(), bar);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Colour bar"));
    let grabbed =
        ui.input(|input| input.pointer.press_origin()).map_or(0.5, |at| (at.x - bar.left()) / width);
    let shift = f64::from(response.drag_delta().x) * DB_PER_POINT;
    let help = "Drag an end to move that level, or the middle to move both";
    response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).on_hover_text(help);
    [grabbed < 1.0 - END_SHARE, grabbed > END_SHARE].map(|is_moved| if is_moved { shift } else { 0.0 })
}

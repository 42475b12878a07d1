//! The tuner: the note, its cents with a needle, and the field for A4.

use egui::{
    Align, Align2, Color32, DragValue, Layout, Painter, Rect, RichText, Role, Sense, Stroke, Ui, WidgetInfo,
    pos2, vec2,
};

use crate::dsp::Note;
use crate::plot::ticks::typeset;
use crate::settings::parse_hz;
use crate::ui::action::{Action, Actions};
use crate::ui::readings::Metered;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::Hz;

pub(super) const HEIGHT: f32 = 128.0;
/// A note this many cents off or fewer is in tune.
const IN_TUNE: f64 = 5.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let source = match scene.metered() {
        Metered::Input => Some("Now"),
        Metered::Playhead => Some("At the playhead"),
        _ if scene.is_pointed_at => Some("At the cursor"),
        _ => None,
    };
    let pitch = scene.take.and_then(|take| scene.snapshot.pitch(take.tape.id())?.readout);
    let note = pitch.and_then(|pitch| Note::nearest(pitch.hz, scene.settings.a4));
    let colour = note.map_or(theme::DIM, |note| {
        if note.cents.round().abs() <= IN_TUNE { theme::GOOD } else { theme::WARNING }
    });
    let name = note.map_or("–".to_owned(), |note| note.to_string());
    let cents = note.map(|note| typeset(format!("{:+}¢", note.cents.round() + 0.0))).unwrap_or_default();
    let hz =
        pitch.map_or(source.map_or("", |_| "No pitch").to_owned(), |pitch| format!("{:.1} Hz", pitch.hz.0));

    ui.separator();
    let (inner, response) = ui.allocate_exact_size(vec2(ui.available_width(), 78.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Tuner: {name} {cents}, {hz}")));
    let painter = ui.painter();
    let name_colour = if note.is_some() { theme::TEXT } else { theme::DIM };
    painter.text(inner.left_top(), Align2::LEFT_TOP, &name, theme::bold(40.0), name_colour);
    painter.text(inner.right_top() + vec2(0.0, 2.0), Align2::RIGHT_TOP, &cents, theme::bold(22.0), colour);
    painter.text(
        inner.right_top() + vec2(0.0, 31.0),
        Align2::RIGHT_TOP,
        &hz,
        theme::regular(13.0),
        theme::DIM,
    );
    needle_ui(painter, inner.with_min_y(inner.bottom() - 24.0).shrink2(vec2(2.0, 0.0)), note, colour);

    let mut a4 = scene.settings.a4;
    ui.spacing_mut().interact_size.y = 22.0;
    ui.horizontal(|ui| {
        ui.label(RichText::new(source.unwrap_or("Point at a note")).font(theme::small()).weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| a4_ui(ui, &mut a4));
    });
    actions.set(&scene.settings.a4, a4, Action::SetTuning);
}

/// A scale from −50 to 50 cents.
fn needle_ui(painter: &Painter, scale: Rect, note: Option<Note>, colour: Color32) {
    let x = |cents: f64| scale.center().x + scale.width() * cents as f32 / 100.0;
    let in_tune = Rect::from_x_y_ranges(x(-IN_TUNE)..=x(IN_TUNE), scale.y_range().shrink(3.0));
    painter.rect_filled(in_tune, 2.0, theme::tint(theme::GOOD));
    for cents in (-50..=50).step_by(10) {
        let ys = scale.y_range().shrink(if cents % 50 == 0 { 3.0 } else { 8.0 });
        painter.vline(painter.round_to_pixel_center(x(cents.into())), ys, Stroke::new(1.0, theme::DIM));
    }
    if let Some(note) = note {
        let needle = Rect::from_center_size(pos2(x(note.cents), scale.center().y), vec2(4.0, scale.height()));
        painter.rect_filled(needle, 2.0, colour);
    }
}

fn a4_ui(ui: &mut Ui, a4: &mut Hz) {
    ui.spacing_mut().interact_size.y = 22.0;
    ui.spacing_mut().button_padding = vec2(7.0, 2.0);
    let field = DragValue::new(&mut a4.0)
        .range(Note::TUNINGS)
        .speed(0.1)
        .max_decimals(2)
        .suffix(" Hz")
        .update_while_editing(false)
        .custom_parser(|text| parse_hz(text).ok().map(|hz| hz.0));
    ui.add(field)
        .accessible_name("Tuning of A4")
        .on_hover_text("The tuning of every note name. Drag or type.");
    ui.label(RichText::new("A4").font(theme::small()).color(theme::DIM));
}

//! The pitch line, and the tuner in the plot's corner.

use egui::accesskit::Role;
use egui::{
    Align, Align2, Color32, DragValue, Layout, Painter, Rect, RichText, Sense, Stroke, StrokeKind, Ui,
    UiBuilder, Vec2, WidgetInfo, pos2, vec2,
};

use super::view::View;
use crate::dsp::Note;
use crate::engine::{Moment, PitchRequest};
use crate::measure::pitch::Contour;
use crate::plot::ticks::typeset;
use crate::settings::parse_hz;
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Frame, Hz};

const LINE: Color32 = Color32::from_rgb(Contour::COLOUR[0], Contour::COLOUR[1], Contour::COLOUR[2]);
/// From the plot's corner, clear of the crossovers' handles and of a banner.
const TUNER_PLACE: Vec2 = vec2(34.0, 46.0);
const TUNER_SIZE: Vec2 = vec2(224.0, 132.0);
/// A note this many cents off or fewer is in tune.
const IN_TUNE: f64 = 5.0;

/// What the engine should find. `frame` lies under the pointer or the playhead.
pub(super) fn wanted(
    views: &[View],
    hovered: Option<&View>,
    frame: Option<f64>,
    scene: &Scene<'_>,
) -> Option<PitchRequest> {
    let moment = match scene.follows_cursor() {
        true => frame.map(|frame| Moment::At(Frame(frame as i64))),
        false => Some(Moment::Present),
    };
    scene.settings.display.pitch.then(|| PitchRequest {
        tape: views[0].key.tape,
        lanes: views.iter().map(|view| view.key.channel).collect(),
        time: views[0].time,
        readout: moment.map(|moment| (hovered.unwrap_or(&views[0]).key.channel, moment)),
    })
}

/// A bright line with a dark edge, which shows on every palette.
pub(super) fn line_ui(painter: &Painter, view: &View, scene: &Scene<'_>) {
    let shown = &scene.snapshot.pitch;
    let is_shown = scene.settings.display.pitch && shown.tape == view.key.tape;
    let Some(contour) = shown.contours.get(&view.key.channel).filter(|_| is_shown) else { return };
    let painter = painter.with_clip_rect(view.rect);
    let place = |&(frame, hz): &(Frame, Hz)| {
        let x = view.rect.left() + view.rect.width() * view.time.position_from_frame(frame.0 as f64) as f32;
        pos2(x, view.rect.y_range().expand(1e4).clamp(view.y_from_hz(hz)))
    };
    for (width, colour) in [(4.5, theme::GROUND.gamma_multiply(0.8)), (2.0, LINE)] {
        for stroke in contour.strokes() {
            match stroke {
                [point] => painter.circle_filled(place(point), width / 2.0, colour),
                _ => painter.line(stroke.iter().map(place).collect(), Stroke::new(width, colour)),
            };
        }
    }
}

/// The note, its cents with a needle, and the field for A4.
pub(super) fn tuner_ui(
    ui: &mut Ui,
    plot: Rect,
    wanted: &PitchRequest,
    scene: &Scene<'_>,
    actions: &mut Actions,
) {
    let plate = Rect::from_min_size(plot.left_top() + TUNER_PLACE, TUNER_SIZE);
    let pitch = scene.snapshot.pitch.readout;
    let note = pitch.and_then(|pitch| Note::nearest(pitch.hz, scene.settings.a4));
    let colour = note.map_or(theme::DIM, |note| match note.cents.round().abs() <= IN_TUNE {
        true => theme::GOOD,
        false => theme::WARNING,
    });
    let name = note.map_or("–".to_owned(), |note| note.to_string());
    let cents = note.map(|note| typeset(format!("{:+}¢", note.cents.round() + 0.0))).unwrap_or_default();
    let absent = if wanted.readout.is_some() { "No pitch" } else { "" };
    let hz = pitch.map_or(absent.to_owned(), |pitch| format!("{:.1} Hz", pitch.hz.0));
    ui.interact(plate, ui.scope_id().with("tuner"), Sense::hover())
        .widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Tuner: {name} {cents}, {hz}")));

    let (painter, inner) = (ui.painter(), plate.shrink2(vec2(14.0, 9.0)));
    let outline = Stroke::new(1.0, theme::LINE);
    painter.rect(plate, theme::RADIUS, theme::BAR.gamma_multiply(0.93), outline, StrokeKind::Inside);
    let name_colour = if note.is_some() { theme::TEXT } else { theme::DIM };
    painter.text(inner.left_top() - vec2(0.0, 2.0), Align2::LEFT_TOP, name, theme::bold(46.0), name_colour);
    painter.text(inner.right_top() + vec2(0.0, 2.0), Align2::RIGHT_TOP, cents, theme::bold(24.0), colour);
    painter.text(
        inner.right_top() + vec2(0.0, 33.0),
        Align2::RIGHT_TOP,
        hz,
        theme::regular(13.0),
        theme::DIM,
    );
    let scale = Rect::from_x_y_ranges(inner.x_range(), inner.top() + 58.0..=inner.top() + 82.0);
    needle_ui(painter, scale, note, colour);

    let foot = inner.with_min_y(inner.bottom() - 22.0);
    let source = match wanted.readout {
        Some((channel, _)) if wanted.lanes.len() > 1 => format!("Channel {channel}"),
        Some((_, Moment::Present)) => "Now".to_owned(),
        Some((_, Moment::At(_))) => "At the cursor".to_owned(),
        None => "Point at a note".to_owned(),
    };
    painter.text(foot.left_center(), Align2::LEFT_CENTER, source, theme::small(), theme::DIM);
    let row = UiBuilder::new().max_rect(foot).layout(Layout::right_to_left(Align::Center));
    let mut a4 = scene.settings.a4;
    a4_ui(&mut ui.new_child(row), &mut a4);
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

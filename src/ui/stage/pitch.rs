//! The pitch line, and the grid of semitones.

use egui::{Align2, Color32, Painter, Pos2, Stroke, pos2};

use super::layout::StageLayout;
use super::view::View;
use crate::dsp::Note;
use crate::engine::{Moment, PitchRequest, Take};
use crate::measure::pitch::Contour;
use crate::plot::TimeAxis;
use crate::settings::Channel;
use crate::ui::readings::Metered;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Frame, Hz};

const LINE: Color32 = theme::opaque(Contour::COLOUR);
/// The line of the other one of two stacked takes.
const OTHER_LINE: Color32 = Color32::from_rgb(170, 255, 110);
/// The least points between the grid's lines, and between its names.
const LINE_ROOM: f32 = 5.0;
const NAME_ROOM: f32 = 13.0;

/// The moment that the tuner shows without a pointer.
fn moment(scene: &Scene<'_>) -> Option<Moment> {
    match scene.metered() {
        Metered::Input => Some(Moment::Present),
        Metered::Playhead => scene.playhead().map(Moment::At),
        _ => None,
    }
}

/// What the engine should find for each take. `pointed` is the pointer's view and place.
pub(super) fn wanted(layout: &StageLayout<'_>, pointed: Option<(&View<'_>, Pos2)>) -> Vec<PitchRequest> {
    let of_take = |views: &[View<'_>]| {
        let first = &views[0];
        let lanes = first.scene.lanes();
        let pointed = pointed.filter(|(view, _)| view.is_active && first.is_active);
        let channel = pointed
            .map(|(view, _)| view.key.channel)
            .filter(|channel| lanes.contains(channel))
            .unwrap_or(lanes[0]);
        let under_pointer = pointed.map(|(view, at)| Moment::At(Frame(view.frame_from_x(at.x) as i64)));
        let readout = moment(&first.scene).or(under_pointer).map(|moment| (channel, moment));
        PitchRequest { tape: first.key.tape, lanes, time: first.time, readout }
    };
    layout.takes().filter(|views| views[0].scene.settings.display.pitch).map(of_take).collect()
}

/// The same while no line is drawn.
pub(super) fn readout_only(scene: &Scene<'_>) -> Vec<PitchRequest> {
    let readout = moment(scene).map(|moment| (scene.analysis().channel, moment));
    let request = |take: &Take| PitchRequest {
        tape: take.tape.id(),
        lanes: Vec::new(),
        time: TimeAxis::ending_at(1.0, 1.0, 1),
        readout,
    };
    scene.take.filter(|_| scene.settings.display.pitch).map(request).into_iter().collect()
}

pub(super) fn ui(painter: &Painter, view: &View<'_>) {
    let (painter, scene) = (painter.with_clip_rect(view.rect), &view.scene);
    if scene.tools.aids.shows_semitones {
        grid_ui(&painter, view, scene.settings.a4);
    }
    if !scene.settings.display.pitch {
        return;
    }
    for other in scene.shown_takes().into_iter().filter(|take| take.tape.id() != view.key.tape) {
        line_ui(&painter, view, other, scene.of(other).analysis().channel, OTHER_LINE);
    }
    line_ui(&painter, view, view.take, view.key.channel, LINE);
}

/// A bright line with a dark edge, which shows on every palette.
fn line_ui(painter: &Painter, view: &View<'_>, take: &Take, channel: Channel, colour: Color32) {
    let Some(contour) =
        view.scene.snapshot.pitch(take.tape.id()).and_then(|pitch| pitch.contours.get(&channel))
    else {
        return;
    };
    let ratio = view.rate.hz() / take.tape.format().rate.hz();
    let place = |&(frame, hz): &(Frame, Hz)| {
        let x = view.rect.left()
            + view.rect.width() * view.time.position_from_frame(ratio * frame.0 as f64) as f32;
        pos2(x, view.rect.y_range().expand(1e4).clamp(view.y_from_hz(hz)))
    };
    for (width, colour) in [(4.5, theme::GROUND.gamma_multiply(0.8)), (2.0, colour)] {
        for stroke in contour.strokes() {
            match stroke {
                [point] => painter.circle_filled(place(point), width / 2.0, colour),
                _ => painter.line(stroke.iter().map(place).collect(), Stroke::new(width, colour)),
            };
        }
    }
}

/// Where the notes crowd, only each C has a line.
fn grid_ui(painter: &Painter, view: &View<'_>, a4: Hz) {
    let y_of = |number| view.y_from_hz(Note { number, cents: 0.0 }.hz(a4));
    let mut last_name = f32::INFINITY;
    for number in (12..136).filter(|&number| view.rect.y_range().contains(y_of(number))) {
        let (y, room, is_c) = (y_of(number), y_of(number - 1) - y_of(number), number % 12 == 0);
        if is_c || room >= LINE_ROOM {
            let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(if is_c { 0.45 } else { 0.16 }));
            painter.hline(view.rect.x_range(), painter.round_to_pixel_center(y), stroke);
        }
        if (is_c || room >= NAME_ROOM) && last_name - y >= NAME_ROOM && y - view.rect.top() >= NAME_ROOM {
            let name = Note { number, cents: 0.0 }.to_string();
            painter.text(
                pos2(view.rect.left() + 3.0, y),
                Align2::LEFT_BOTTOM,
                name,
                theme::regular(10.0),
                theme::TEXT,
            );
            last_name = y;
        }
    }
}

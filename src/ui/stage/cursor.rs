//! The crosshair, and its reading of time, frequency, note and level.

use egui::accesskit::Role;
use egui::{Align2, Painter, Pos2, Rect, Response, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::side_spectrum::SideSpectrum;
use super::view::View;
use super::waveform;
use crate::engine::Probe;
use crate::plot::ticks::{decimals_for, frequency, typeset};
use crate::settings::Mode;
use crate::spectrogram::LayerKey;
use crate::tape::{Gap, GapCause};
use crate::ui::paint::badge;
use crate::ui::theme;
use crate::units::{Frame, Hz};

/// The most harmonics that are marked.
const HARMONICS: u32 = 16;

fn gap_at<'a>(view: &'a View<'_>, frame: f64) -> Option<&'a Gap> {
    view.gaps.iter().find(|gap| (gap.span().start..gap.span().end).contains(&Frame(frame.floor() as i64)))
}

fn has_audio(view: &View<'_>, frame: f64) -> bool {
    (view.audio.start..view.audio.end).contains(&Frame(frame.floor() as i64)) && gap_at(view, frame).is_none()
}

/// The column of plain spectra under `pointer`, if it has audio. Its window is the one that the picture has there.
pub(super) fn probe(view: &View<'_>, pointer: Pos2) -> Option<Probe> {
    let frame = view.frame_from_x(pointer.x);
    let key = if view.is_waveform { view.key } else { view.key.part_at(view.hz_from_y(pointer.y)) };
    let key = LayerKey { mode: Mode::Standard, part: None, group: 1, ..key }.fitted_to(view.time);
    has_audio(view, frame).then(|| Probe {
        key,
        column: key.column_from_frame(frame).round() as i64,
        crossovers: view.scene.settings.analysis.crossovers,
        response: view.calibration.response.clone(),
    })
}

/// `response` covers every view and the side spectrum, and `view` is the one at `pointer`.
pub(super) fn ui(ui: &Ui, response: &Response, pointer: Pos2, view: &View<'_>, side: &mut SideSpectrum) {
    let (painter, both) = (ui.painter(), response.rect);
    let is_beside = pointer.x > view.rect.right();
    if is_beside && view.is_waveform {
        return;
    }
    let hair = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5));
    let frame = view.frame_from_x(pointer.x);
    let mut time = String::new();
    if !is_beside {
        painter.vline(painter.round_to_pixel_center(pointer.x), both.y_range(), hair);
        let decimals = decimals_for(view.time.frames_per_pixel.max(1.0) / view.rate.hz()).min(6);
        time = view.labels.text(frame, view.rate, decimals);
    }
    let absence = match gap_at(view, frame) {
        _ if is_beside || has_audio(view, frame) => None,
        Some(gap) if gap.cause == GapCause::Unrecorded => Some("Not recorded".to_owned()),
        Some(gap) => Some(format!("Lost: {}", gap.cause)),
        None => Some("No audio".to_owned()),
    };
    let fields = if view.is_waveform {
        let [peak, rms] = waveform::reading(view, pointer).unwrap_or_default();
        [[absence.unwrap_or(peak), String::new()], [rms, time]]
    } else {
        painter.hline(both.x_range(), painter.round_to_pixel_center(pointer.y), hair);
        if view.scene.tools.aids.shows_harmonics {
            harmonics_ui(painter, view, pointer);
        }
        [
            frequency_and_note(view, pointer.y),
            [absence.unwrap_or_else(|| level(ui, pointer, view, side)), time],
        ]
    };
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Image, true, format!("Cursor: {}", fields.concat().join(", ")))
    });
    readout_ui(ui, both, pointer, &fields);
}

/// The level under the pointer. On the picture, that is at most a screen frame behind it.
fn level(ui: &Ui, pointer: Pos2, view: &View<'_>, side: &mut SideSpectrum) -> String {
    let scene = &view.scene;
    let (spectrum, channels) = match &scene.snapshot.cursor {
        _ if pointer.x > view.rect.right() => (scene.side_spectrum(view.key.channel), &[][..]),
        // The playhead has the probe.
        _ if scene.snapshot.outputs.player.is_some() && !view.is_live => return String::new(),
        Some(reading) => (Some(reading.spectrum.clone()), &reading.channels[..]),
        None => (None, &[][..]),
    };
    let Some(spectrum) = spectrum else { return "Analysing…".to_owned() };
    let row = (((view.rect.bottom() - pointer.y) * ui.pixels_per_point()) as usize).min(view.height - 1);
    let pixel = side.rows(view, spectrum.bins)[row];
    let leader =
        (1..).zip(channels.iter().map(|powers| pixel.power(powers))).min_by(|a, b| b.1.total_cmp(&a.1));
    let level = view.level_of_row(row, leader.map_or(pixel.power(&spectrum.powers), |(_, power)| power));
    let place = leader.map_or(String::new(), |(number, _)| format!(", ch {number}"));
    typeset(format!("{} {}{place}", view.calibration.shown(level), view.calibration.unit()))
}

/// Marks the multiples of the pointer's frequency, for as long as their numbers have room.
fn harmonics_ui(painter: &Painter, view: &View<'_>, pointer: Pos2) {
    let (fundamental, mut below) = (view.hz_from_y(pointer.y), pointer.y);
    for order in 2..=HARMONICS {
        let y = view.y_from_hz(Hz(fundamental.0 * f64::from(order)));
        if y < view.rect.top() {
            break;
        }
        painter.hline(
            view.rect.x_range(),
            painter.round_to_pixel_center(y),
            Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.7)),
        );
        if below - y > 20.0 {
            badge(
                painter,
                pos2(view.rect.right() - 4.0, y),
                Align2::RIGHT_CENTER,
                &format!("× {order}"),
                theme::ACCENT,
            );
            below = y;
        }
    }
}

fn frequency_and_note(view: &View<'_>, y: f32) -> [String; 2] {
    let hz = view.hz_from_y(y);
    let step = (view.hz_from_y(y - 1.0).0 - hz.0).min(if hz.0 < 10_000.0 { 0.1 } else { 100.0 });
    let note = view.scene.note(hz).map(|note| typeset(format!("{note} {:+}¢", note.cents.round() + 0.0)));
    [frequency(hz, step), note.unwrap_or_default()]
}

/// Two lines of two fields, on whichever side of the pointer has room.
fn readout_ui(ui: &Ui, within: Rect, pointer: Pos2, fields: &[[String; 2]; 2]) {
    let longest = fields.iter().map(|[left, right]| left.chars().count() + right.chars().count()).max();
    // A width that changes in steps keeps the plate from twitching.
    let size = vec2((longest.unwrap_or(0) + 2).max(21).next_multiple_of(3) as f32 * 7.9 + 16.0, 50.0);
    let is_right = pointer.x + 14.0 + size.x < within.right();
    let is_above = pointer.y - 14.0 - size.y > within.top();
    let offset =
        vec2(if is_right { 14.0 } else { -14.0 - size.x }, if is_above { -14.0 - size.y } else { 14.0 });
    let plate = Rect::from_min_size(pointer + offset, size);
    let painter = ui.painter();
    painter.rect(
        plate,
        theme::RADIUS,
        theme::BAR.gamma_multiply(0.95),
        Stroke::new(1.0, theme::LINE),
        StrokeKind::Inside,
    );
    let inner = plate.shrink2(vec2(10.0, 7.0));
    let anchors = [Align2::LEFT_TOP, Align2::RIGHT_TOP, Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM];
    for ((anchor, text), colour) in
        anchors.into_iter().zip(fields.as_flattened()).zip([theme::TEXT, theme::DIM].repeat(2))
    {
        painter.text(anchor.pos_in_rect(&inner), anchor, text, theme::regular(13.0), colour);
    }
}

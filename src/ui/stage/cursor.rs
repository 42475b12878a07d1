//! The crosshair, and its reading of time, frequency, note and level.

use egui::accesskit::Role;
use egui::{
    Align2, CursorIcon, Painter, Pos2, Rect, Response, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::side_spectrum::SideSpectrum;
use super::view::View;
use crate::dsp::Note;
use crate::engine::Probe;
use crate::measure::spectrum::Spectrum;
use crate::plot::ticks::{decimals_for, typeset};
use crate::settings::Mode;
use crate::spectrogram::LayerKey;
use crate::tape::Gap;
use crate::ui::paint::badge;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Frame, Hz};

/// The most harmonics that are marked.
const HARMONICS: u32 = 16;

fn gap_at(view: &View, frame: f64) -> Option<&Gap> {
    view.gaps.iter().find(|gap| (gap.span().start..gap.span().end).contains(&Frame(frame.floor() as i64)))
}

/// The column of plain spectra at `frame`, if it has audio. Its window is the one that the picture has at `hz`.
pub(super) fn probe(view: &View, frame: f64, hz: Option<Hz>, scene: &Scene<'_>) -> Option<Probe> {
    let has_audio = (view.audio.start..view.audio.end).contains(&Frame(frame.floor() as i64))
        && gap_at(view, frame).is_none();
    let key = hz.map_or(view.key, |hz| view.key.part_at(hz));
    let key = LayerKey { mode: Mode::Standard, part: None, group: 1, ..key }.fitted_to(view.time);
    let column = key.column_from_frame(frame).round() as i64;
    has_audio.then(|| Probe {
        key,
        column,
        crossovers: scene.settings.analysis.crossovers,
        response: view.calibration.response.clone(),
    })
}

/// `response` covers every lane and the side spectrum, and `view` is the lane at `pointer`.
pub(super) fn ui(
    ui: &Ui,
    response: &Response,
    pointer: Pos2,
    view: &View,
    scene: &Scene<'_>,
    side: &mut SideSpectrum,
) {
    let (painter, both) = (ui.painter(), response.rect);
    ui.set_cursor_icon(CursorIcon::Crosshair);
    let mut level_of = |spectrum: &Spectrum, channels: &[Vec<f64>]| {
        let row = (((view.rect.bottom() - pointer.y) * ui.pixels_per_point()) as usize).min(view.height - 1);
        let pixel = side.rows(view, spectrum.bins)[row];
        let numbered = (1..).zip(channels.iter().map(|powers| pixel.power(powers)));
        let leader = numbered.min_by(|a, b| b.1.total_cmp(&a.1));
        let level = view.level_of_row(row, leader.map_or(pixel.power(&spectrum.powers), |(_, power)| power));
        let place = leader.map_or(String::new(), |(number, _)| format!(", ch {number}"));
        typeset(format!("{} {}{place}", view.calibration.shown(level), view.calibration.unit()))
    };
    let hair = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5));
    painter.hline(both.x_range(), painter.round_to_pixel_center(pointer.y), hair);
    if scene.tools.aids.shows_harmonics {
        harmonics_ui(painter, view, pointer);
    }

    let (level, time) = if pointer.x > view.rect.right() {
        let live = scene.snapshot.live.spectra.get(&view.key.channel).filter(|_| !scene.follows_cursor());
        (live.map(|live| level_of(live, &[])), if live.is_some() { "now" } else { "" }.to_owned())
    } else {
        painter.vline(painter.round_to_pixel_center(pointer.x), both.y_range(), hair);
        let frame = view.frame_from_x(pointer.x);
        // The reading is at most a screen frame behind the pointer.
        let reading = scene
            .snapshot
            .cursor
            .as_ref()
            .map_or("Analysing…".to_owned(), |reading| level_of(&reading.spectrum, &reading.channels));
        let lost = gap_at(view, frame).map(|gap| format!("Lost: {}", gap.cause));
        let decimals = decimals_for(view.time.frames_per_pixel / view.rate.hz()).min(6);
        (
            probe(view, frame, None, scene).map(|_| reading).or(lost),
            view.time_label(view.seconds_from_frame(frame), decimals),
        )
    };
    let fields = [
        frequency_and_note(view, pointer.y, scene.settings.a4),
        [level.unwrap_or_else(|| "No audio".to_owned()), time],
    ];
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Image, true, format!("Cursor: {}", fields.concat().join(", ")))
    });
    readout_ui(ui, both, pointer, &fields);
}

/// Marks the multiples of the pointer's frequency, for as long as their numbers have room.
fn harmonics_ui(painter: &Painter, view: &View, pointer: Pos2) {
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

fn frequency_and_note(view: &View, y: f32, a4: Hz) -> [String; 2] {
    let hz = view.hz_from_y(y);
    let decimals = decimals_for(view.hz_from_y(y - 1.0).0 - hz.0).max(usize::from(hz.0 < 10_000.0));
    let note = Note::nearest(hz, a4).map(|note| typeset(format!("{note} {:+}¢", note.cents.round() + 0.0)));
    [format!("{:.decimals$} Hz", hz.0), note.unwrap_or_default()]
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

//! The crosshair, and its reading of time, frequency, note and level.

use egui::accesskit::Role;
use egui::{Align2, CursorIcon, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use super::side_spectrum::SideSpectrum;
use super::view::View;
use crate::analysis::spectrum::Spectrum;
use crate::dsp::Note;
use crate::engine::Probe;
use crate::plot::ticks::{decimals_for, typeset};
use crate::ui::screen::Scene;
use crate::ui::theme;
use crate::units::{Frame, Frames, Power, Span};

/// Returns the column under the pointer.
pub(super) fn ui(
    ui: &Ui,
    view: &View,
    spectrum_rect: Rect,
    scene: &Scene<'_>,
    side: &mut SideSpectrum,
) -> Option<Probe> {
    let both = view.rect.union(spectrum_rect);
    let response = ui.interact(both, ui.scope_id().with("cursor"), Sense::hover());
    let Some(pointer) = response.hover_pos() else {
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Spectrogram"));
        return None;
    };
    ui.set_cursor_icon(CursorIcon::Crosshair);
    let mut level_of = |spectrum: &Spectrum| {
        let row = ((view.rect.bottom() - pointer.y) * ui.pixels_per_point()) as usize;
        let power = side.rows(view, spectrum.bins)[row.min(view.height - 1)].power(&spectrum.powers);
        typeset(format!("{} dBFS", Power(power).db()))
    };
    let hair = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.5));
    ui.painter().hline(both.x_range(), ui.painter().round_to_pixel_center(pointer.y), hair);

    let (level, time, probe) = if pointer.x > view.rect.right() {
        (scene.snapshot.live.spectrum.as_ref().map(level_of), "now".to_owned(), None)
    } else {
        ui.painter().vline(ui.painter().round_to_pixel_center(pointer.x), both.y_range(), hair);
        let frame = view.frame_from_x(pointer.x);
        let under = Span::at(Frame(frame.floor() as i64), Frames(1));
        let gap = view.gaps.iter().find(|gap| gap.span().covers(under));
        let column = view.key.column_from_frame(frame).round() as i64;
        let probe = Probe { key: view.key, column, crossovers: scene.settings.analysis.crossovers };
        let probe = (view.audio.covers(under) && gap.is_none()).then_some(probe);
        // The reading is at most a screen frame behind the pointer.
        let reading = probe.and(scene.snapshot.reading.as_ref()).map(|reading| level_of(&reading.spectrum));
        let reading = reading.or_else(|| probe.map(|_| "Analysing…".to_owned()));
        let decimals = decimals_for(view.time.frames_per_pixel / view.rate.hz()).min(6);
        let time = view.time_label(view.seconds_from_frame(frame), decimals);
        (gap.map(|gap| format!("Lost: {}", gap.cause)).or(reading), time, probe)
    };
    let [frequency, note] = frequency_and_note(view, pointer.y);
    let fields = [[frequency, note], [level.unwrap_or_else(|| "No audio".to_owned()), time]];
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Image, true, format!("Cursor: {}", fields.concat().join(", ")))
    });
    readout_ui(ui, both, pointer, &fields);
    probe
}

fn frequency_and_note(view: &View, y: f32) -> [String; 2] {
    let hz = view.hz_from_y(y);
    let decimals = decimals_for(view.hz_from_y(y - 1.0).0 - hz.0).max(usize::from(hz.0 < 10_000.0));
    let note = Note::nearest(hz).map(|note| typeset(format!("{note} {:+}¢", note.cents.round() + 0.0)));
    [format!("{:.decimals$} Hz", hz.0), note.unwrap_or_default()]
}

/// Two lines of two fields, on whichever side of the pointer has room.
fn readout_ui(ui: &Ui, within: Rect, pointer: Pos2, fields: &[[String; 2]; 2]) {
    let longest = fields.iter().map(|[left, right]| left.chars().count() + right.chars().count()).max();
    // A width that changes in steps keeps the plate from twitching.
    let size = vec2(longest.unwrap_or(0).max(19).next_multiple_of(3) as f32 * 7.6 + 22.0, 50.0);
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

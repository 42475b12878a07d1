//! The dragged box, its readings, and the controls that play and save it.

use egui::{Align2, Area, Id, Key, Order, Pos2, Rect, RichText, Stroke, StrokeKind, Ui, vec2};

use super::view::View;
use crate::dsp::Note;
use crate::plot::ticks::{decimals_for, duration, typeset};
use crate::ui::action::{Action, Actions};
use crate::ui::keys::pressed;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::ui::tools::Selection;
use crate::ui::widgets::{Picker, entry, lit_button, switch_ui};
use crate::units::{Frame, Hz, Span};

/// The box between two corners on `view`.
pub(super) fn between(view: &View, corners: [Pos2; 2]) -> Selection {
    let area = Rect::from_two_pos(view.rect.clamp(corners[0]), view.rect.clamp(corners[1]));
    let [start, end] = [area.left(), area.right()].map(|x| Frame(view.frame_from_x(x).round() as i64));
    // A flat drag means every frequency in view.
    let heights = if area.height() < 6.0 { view.rect.y_range() } else { area.y_range() };
    let band = [heights.max, heights.min].map(|y| view.hz_from_y(y));
    Selection {
        tape: view.key.tape,
        channel: view.key.channel,
        span: Span::new(start, end).intersect(view.audio),
        band,
    }
}

pub(super) fn box_ui(ui: &Ui, view: &View, selection: Selection) {
    let [left, right] =
        [selection.span.start, selection.span.end].map(|frame| view.x_from_frame(frame.0 as f64));
    let [bottom, top] = selection.band.map(|hz| view.rect.y_range().expand(4.0).clamp(view.y_from_hz(hz)));
    let area = Rect::from_x_y_ranges(left..=right.max(left + 1.0), top..=bottom);
    let painter = ui.painter().with_clip_rect(view.rect);
    painter.rect_stroke(area, 0.0, Stroke::new(3.5, theme::GROUND.gamma_multiply(0.6)), StrokeKind::Middle);
    painter.rect(
        area,
        0.0,
        theme::ACCENT.gamma_multiply(0.08),
        Stroke::new(1.5, theme::ACCENT),
        StrokeKind::Middle,
    );
}

/// A plate at the foot of `plot`.
pub(super) fn plate_ui(ui: &Ui, plot: Rect, contents: impl FnOnce(&mut Ui)) {
    let area =
        Area::new(Id::unique("plate")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    // In a small window it lies over the time axis, where it hides less of the picture.
    let lift = if plot.height() < 420.0 { -26.0 } else { 10.0 };
    area.fixed_pos(plot.center_bottom() - vec2(-12.0, lift)).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(9).show(ui, |ui| {
            ui.set_width(600.0);
            ui.spacing_mut().interact_size.y = 24.0;
            ui.spacing_mut().item_spacing.x = 5.0;
            ui.spacing_mut().button_padding = vec2(9.0, 3.0);
            contents(ui);
        });
    });
}

pub(super) fn bar_ui(
    ui: &Ui,
    plot: Rect,
    view: &View,
    selection: Selection,
    scene: &Scene<'_>,
    actions: &mut Actions,
) {
    plate_ui(ui, plot, |ui| {
        ui.label(readings(view, selection, scene));
        ui.horizontal(|ui| {
            listening_ui(ui, scene, actions);
            if ui.button("Zoom").on_hover_text("Fill the view with the box (Z)").clicked()
                || pressed(ui, Key::Z)
            {
                let edges = [selection.span.start, selection.span.end].map(|frame| frame.0 as f64);
                actions.extend([Action::ShowFrames(edges), Action::ShowFrequencies(selection.band)]);
            }
            if ui.button("Annotate").on_hover_text("Keep the box, with a label and a note (Enter)").clicked()
            {
                actions.push(Action::Annotate(selection.region()));
            }
            if ui
                .button("Save")
                .on_hover_text("Save this span of every channel as WAV, unfiltered (Ctrl + S)")
                .clicked()
            {
                actions.extend(scene.save_audio(selection.span));
            }
            if ui.button("×").accessible_name("Deselect").on_hover_text("Deselect (Esc)").clicked() {
                actions.push(Action::Select(None));
            }
        });
    });
}

fn readings(view: &View, selection: Selection, scene: &Scene<'_>) -> RichText {
    let (seconds, [low, high]) = (view.rate.seconds_from_frames(selection.span.length()), selection.band);
    let decimals = decimals_for((high.0 - low.0) / 100.0);
    let mut fields = vec![
        duration(seconds, decimals_for(seconds / 100.0).max(1)),
        format!("{:.decimals$} to {:.decimals$} Hz", low.0, high.0),
    ];
    let strongest = |hz: Hz| {
        let note = Note::nearest(hz, scene.settings.a4).map(|note| format!(" ({note})")).unwrap_or_default();
        format!("strongest {:.*} Hz{note}", decimals.max(1), hz.0)
    };
    match scene.contents() {
        None => fields.push("measuring…".to_owned()),
        Some(contents) => {
            let calibration = scene.calibration_of(selection.channel);
            let level = |level| typeset(format!("{} {}", calibration.shown(level), calibration.unit()));
            fields.push(contents.level.map_or("lost audio".to_owned(), level));
            fields.extend(contents.strongest.map(strongest));
        }
    }
    RichText::new(fields.join("  ·  "))
}

fn listening_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let (is_playing, mut style) = (scene.snapshot.outputs.player.is_some(), scene.tools.listening.clone());
    let play = lit_button(if is_playing { "Stop" } else { "Play" }, theme::GOOD).min_size(vec2(54.0, 0.0));
    if ui.add(play).on_hover_text("Listen to the selection (P)").clicked() {
        actions.extend(scene.toggle_listening());
    }

    for (is_on, name, help) in [
        (&mut style.is_looped, "Loop", "Repeat until stopped"),
        (&mut style.is_limited, "Box only", "Play only the box's frequencies"),
        (&mut style.is_slowed, "Slow ÷ 10", "Play ten times slower and lower, to hear ultrasound"),
    ] {
        switch_ui(ui, is_on, name, help);
    }
    let outputs = scene.snapshot.catalog.as_ref().map_or(&[][..], |catalog| &catalog.outputs);
    let chosen = outputs.iter().find(|output| Some(&output.id) == style.output.as_ref());
    let picker = Picker { name: "Output", help: "Where the selection is played", width: 124.0 };
    picker.show(ui, chosen.map_or("Default output", |output| &output.name), |ui| {
        for (id, name) in [(None, "Default output")]
            .into_iter()
            .chain(outputs.iter().map(|output| (Some(&output.id), output.name.as_str())))
        {
            if entry(ui, id == style.output.as_ref(), name, "").clicked() {
                style.output = id.cloned();
            }
        }
    });
    if is_playing && style != scene.tools.listening {
        actions.extend(scene.listen(&style));
    }
    actions.set(&scene.tools.listening, style, Action::SetListening);
}

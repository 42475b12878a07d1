//! Play, pause, record and go live, with the time.

use egui::{Align2, Button, Color32, RichText, Ui, vec2};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::widgets::{IconButton, Picker, focus_value_field, lit_button, value_field};
use super::{icons, playback_menu, record_menu, theme};
use crate::audio::Status;
use crate::clock::TimeOrigin;
use crate::settings::InputChoice;

const LIVE_WIDTH: f32 = 68.0;

fn time_width(is_narrow: bool) -> f32 {
    if is_narrow { 74.0 } else { 104.0 }
}

/// The room that it needs with all its buttons.
pub(super) fn width(is_narrow: bool) -> f32 {
    let spaces = 8.0 * if is_narrow { 3.0 } else { 7.0 };
    5.0 * theme::CONTROL_HEIGHT + playback_menu::WIDTH + LIVE_WIDTH + time_width(is_narrow) + spaces
}

/// The buttons on the right stay in their places when those for playing come and go.
pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    if scene.viewing.is_live() {
        let unused = 3.0 * theme::CONTROL_HEIGHT + playback_menu::WIDTH + 4.0 * ui.spacing().item_spacing.x;
        ui.add_space(unused);
        let pause = IconButton::new(
            icons::PAUSE,
            "Pause",
            "Pause the picture, to look and listen. Capture goes on. (Space)",
        );
        if pause.enabled(scene.take.is_some()).show(ui).clicked() {
            actions.push(Action::Pause);
        }
    } else {
        playing_ui(ui, scene, actions);
    }
    record_menu::ui(ui, scene, actions);
    live_ui(ui, scene, actions);
    time_ui(ui, scene, actions);
}

fn playing_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let step_ui = |ui: &mut Ui, steps, button: IconButton<'_>, actions: &mut Actions| {
        if button.enabled(scene.annotation_after(steps).is_some()).show(ui).clicked() {
            actions.extend(scene.step_annotations(steps));
        }
    };
    step_ui(
        ui,
        -1,
        IconButton::new(icons::SKIP_BACK, "Previous annotation", "The previous annotation (,)"),
        actions,
    );

    let key = if scene.shows_input() && scene.tools.stack.is_none() { "" } else { " (Space)" };
    let (icon, name, help) = match scene.player() {
        Some(_) => (icons::PAUSE, "Pause playing", format!("Pause{key}")),
        None => (
            icons::PLAY,
            "Play",
            format!("Play the selection, or from the playhead{key}. A click on the plot places that."),
        ),
    };
    let side = theme::CONTROL_HEIGHT;
    let play =
        ui.add(Button::new("").fill(theme::ACCENT).corner_radius(side / 2.0).min_size(vec2(side, side)));
    ui.painter().text(play.rect.center(), Align2::CENTER_CENTER, icon, theme::icon(15.0), theme::GROUND);
    if play.accessible_name(name).on_hover_text(help).clicked() {
        actions.extend(scene.toggle_playing());
    }
    step_ui(
        ui,
        1,
        IconButton::new(icons::SKIP_FORWARD, "Next annotation", "The next annotation (.)"),
        actions,
    );

    let mut settings = scene.settings.playback.clone();
    settings.is_looped ^= IconButton::new(icons::REPEAT, "Loop", "Repeat until stopped (O)")
        .on(settings.is_looped)
        .show(ui)
        .clicked();
    playback_menu::ui(ui, scene, &mut settings);
    actions.extend(scene.change_playback(settings));
}

fn live_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let running = if scene.snapshot.input == InputChoice::Demo { "● Demo" } else { "● Live" };
    let pausing = "Pause the picture. Capture goes on. (Space)";
    let (button, name, help, action) = match scene.live_status().filter(|_| scene.viewing.is_live()) {
        None => (Button::new("Go live"), "Go live", "Show the live input (L)", Action::GoLive),
        Some(Status::Running) => (lit_button(running, theme::GOOD), "Live", pausing, Action::Pause),
        Some(_) => (lit_button("No audio", theme::WARNING), "No audio", pausing, Action::Pause),
    };
    ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 4.0;
        if ui
            .add_sized([LIVE_WIDTH, theme::CONTROL_HEIGHT], button)
            .accessible_name(name)
            .on_hover_text(help)
            .clicked()
        {
            actions.push(action);
        }
    });
}

/// The clock while the view is live, and otherwise the playhead, which can be typed.
fn time_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let Some(take) = scene.take else { return };
    let is_narrow = theme::is_narrow(ui);
    let (font, tape) = (theme::bold(if is_narrow { 12.0 } else { 15.0 }), &take.tape);
    if scene.viewing.is_live() {
        let now = tape
            .clock()
            .filter(|clock| clock.origin == TimeOrigin::Computer)
            .map(|clock| clock.at(tape.span().end));
        ui.add_space(4.0);
        let text = now.unwrap_or_else(jiff::ZonedDateTime::now).strftime("%H:%M:%S").to_string();
        ui.label(RichText::new(text).font(font)).on_hover_text("The time of day");
        return;
    }
    let start = scene.selection_or_view().map(|selection| selection.span.start);
    let [left, right] = scene.viewing.edges();
    let decimals = if right - left < tape.format().rate.hz() / 2.0 && !scene.shows_clock() { 3 } else { 1 };
    let frame = scene.playhead().or(start).unwrap_or_default();
    let shown = scene.still_labels().without_dates().text(frame.0 as f64, tape.format().rate, decimals);
    let field = Picker {
        name: "Playhead",
        help: "The playhead. Type a time to go there (J).",
        width: time_width(is_narrow),
    };
    if scene.tools.wants_time {
        focus_value_field(ui, &field, &shown);
    }
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = Color32::TRANSPARENT;
        match value_field(ui, &field, &shown, font).map(|text| scene.parse_time(&text, tape)) {
            Some(Ok(frame)) => actions.extend(scene.visit(frame)),
            Some(Err(reason)) => actions.push(Action::refuse(&reason)),
            None => {}
        }
    });
}

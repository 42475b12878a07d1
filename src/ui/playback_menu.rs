//! The menu of how a take is played: speed, heterodyne, gain, following and output.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, DragValue, PopupCloseBehavior, RichText, ScrollArea, Ui, vec2};

use super::scene::Scene;
use super::widgets::{caption, choice_ui, entry, switch_ui};
use super::{icons, theme};
use crate::plot::ticks::typeset;
use crate::settings::{FrequencyRange, PlaybackSettings, parse_hz};
use crate::units::Hz;

pub(super) const WIDTH: f32 = 56.0;
/// A heterodyne starts this far below the strongest frequency, which is then heard as this tone.
const BEAT: f64 = 1500.0;
const USUAL_TUNING: Hz = Hz(40_000.0);

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, settings: &mut PlaybackSettings) {
    let heterodyne = scene.heterodyne(settings);
    let is_plain =
        settings.speed == 1.0 && heterodyne.is_none() && settings.gain_db == 0.0 && !settings.auto_gain;
    let text = heterodyne.map_or(speed_name(settings.speed), |_| "Het".to_owned());
    let text = RichText::new(text).color(if is_plain { theme::TEXT } else { theme::ACCENT });
    let caret = RichText::new(icons::CARET_DOWN).font(theme::icon(11.0)).color(theme::DIM);
    let button =
        Button::new(text).right_text(caret).gap(2.0).frame_when_inactive(false).min_size(vec2(WIDTH, 0.0));
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 4.0;
        let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
            ui.set_width(390.0);
            let room = ui.ctx().content_rect().height() - 70.0;
            ScrollArea::vertical()
                .min_scrolled_height(room)
                .max_height(room)
                .show(ui, |ui| contents_ui(ui, scene, settings));
        });
        response.accessible_name("Playback").on_hover_text("Speed, heterodyne, gain and output");
    });
}

fn speed_name(speed: f64) -> String {
    if speed <= 0.5 { format!("1/{}", (1.0 / speed).round()) } else { format!("{speed}×") }
}

fn contents_ui(ui: &mut Ui, scene: &Scene<'_>, settings: &mut PlaybackSettings) {
    let help = "The pitch changes with the speed, so a slow one brings ultrasound down";
    choice_ui(
        ui,
        "SPEED",
        &mut settings.speed,
        PlaybackSettings::SPEEDS.map(|speed| (speed, speed_name(speed), help.to_owned())),
    );
    // A heterodyne keeps the true pace, so each of the two ends the other.
    settings.heterodyne.take_if(|_| settings.speed != 1.0);
    let widgets = &mut ui.visuals_mut().widgets;
    (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (theme::CONTROL, theme::CONTROL);
    ui.spacing_mut().item_spacing.x = 12.0;

    caption(ui, "SOUND");
    ui.horizontal(|ui| heterodyne_ui(ui, scene, settings));
    ui.horizontal(|ui| {
        let help = "Raise quiet audio until it can be heard, and come down before anything loud";
        switch_ui(ui, &mut settings.auto_gain, "Automatic gain", help);
        ui.add_space(12.0);
        ui.label("Gain");
        settled_ui(
            ui,
            &mut settings.gain_db,
            "Playback gain",
            "A gain for listening. No reading changes.",
            |field| {
                field
                    .range(PlaybackSettings::GAINS)
                    .speed(0.2)
                    .suffix(" dB")
                    .custom_formatter(|db, _| typeset(format!("{db:+.0}")))
            },
        );
    });
    switch_ui(ui, &mut settings.is_box_only, "Box only", "Play only the selection's frequencies");

    caption(ui, "FOLLOW THE PLAYHEAD");
    ui.horizontal(|ui| {
        switch_ui(
            ui,
            &mut settings.view_follows,
            "The view follows",
            "Turn the page when the playhead leaves it",
        );
        switch_ui(
            ui,
            &mut settings.dock_follows,
            "The tabs follow",
            "Measure what is being played, as if it were live",
        );
    });

    caption(ui, "OUTPUT");
    let outputs = scene.snapshot.catalog.iter().flat_map(|catalog| &catalog.outputs);
    let each = outputs.map(|output| (Some(&output.id), output.name.as_str()));
    for (id, name) in [(None, "Default output")].into_iter().chain(each) {
        if entry(ui, id == settings.output.as_ref(), name, "").clicked() {
            settings.output = id.cloned();
        }
    }
}

fn heterodyne_ui(ui: &mut Ui, scene: &Scene<'_>, settings: &mut PlaybackSettings) {
    let Some(nyquist) = scene.take.map(|take| take.tape.format().rate.nyquist().0) else { return };
    let mut is_on = scene.heterodyne(settings).is_some();
    let help = "Shift the sound around one frequency down to where it can be heard, at its true pace";
    if ui.checkbox(&mut is_on, "Heterodyne").on_hover_text(help).changed() {
        let strongest =
            scene.contents().and_then(|contents| contents.strongest).or_else(|| strongest_ultrasound(scene));
        let tuning = strongest.map_or(USUAL_TUNING.0.min(0.8 * nyquist), |hz| (hz.0 - BEAT).max(hz.0 / 2.0));
        settings.heterodyne = is_on.then_some(Hz(tuning));
        settings.speed = 1.0;
    }
    if let Some(Hz(tuning)) = settings.heterodyne.as_mut().filter(|_| is_on) {
        settled_ui(ui, tuning, "Heterodyne tuning", "Drag, or click to type", |field| {
            field
                .range(0.0..=0.999 * nyquist)
                .speed(100.0)
                .custom_formatter(|hz, _| format!("{:.1} kHz", hz / 1000.0))
                .custom_parser(parse_tuning)
        });
    }
}

/// A bare number is in kHz, which the field shows, unless it is too great for that.
fn parse_tuning(text: &str) -> Option<f64> {
    match text.trim().parse::<f64>() {
        Ok(khz) if khz < 1000.0 => Some(1000.0 * khz),
        _ => parse_hz(text).ok().map(|hz| hz.0),
    }
}

/// Of what the side spectrum shows.
fn strongest_ultrasound(scene: &Scene<'_>) -> Option<Hz> {
    let spectrum = scene.side_spectrum(scene.analysis().channel).filter(|_| scene.is_ultrasonic)?;
    let bins =
        (0_u32..).map(|bin| Hz(f64::from(bin) * spectrum.bins.spacing().0)).zip(spectrum.powers.iter());
    let ultrasonic = bins.filter(|(hz, _)| *hz > FrequencyRange::AUDIBLE.get()[1]);
    ultrasonic.max_by(|a, b| a.1.total_cmp(b.1)).map(|(hz, _)| hz)
}

/// Playing starts afresh with each new value, so a drag gives its value only when it ends.
fn settled_ui(
    ui: &mut Ui,
    value: &mut f64,
    name: &str,
    help: &str,
    style: impl FnOnce(DragValue<'_>) -> DragValue<'_>,
) {
    let id = ui.scope_id().with(name);
    let mut shown = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(*value);
    let field = style(DragValue::new(&mut shown).update_while_editing(false));
    if ui.add(field).accessible_name(name).on_hover_text(help).dragged() {
        ui.data_mut(|data| data.insert_temp(id, shown));
    } else {
        *value = shown;
    }
}

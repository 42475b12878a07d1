//! Messages over the picture: what happened, and the next step.

use std::time::Duration;

use egui::{Align, Color32, Frame, Label, Layout, Margin, Rect, RichText, Ui, UiBuilder, vec2};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::widgets::sentence;
use crate::audio::Status;
use crate::engine::Command;
use crate::settings::{AnalysisSettings, Channel, InputChoice};

/// How long the name of a saved file shows.
const NEWS: Duration = Duration::from_secs(5);
/// The most notices shown at once, the newest first. Dismissing one shows the next.
const SHOWN_NOTICES: usize = 2;
/// A system that denies the microphone delivers zeros.
const PERMISSION: &str = match (cfg!(target_os = "macos"), cfg!(windows)) {
    (true, _) => " Or allow Hertzfall under System Settings → Privacy & Security → Microphone.",
    (_, true) => " Or allow desktop apps under Settings → Privacy → Microphone.",
    _ => "",
};

/// Lays the messages over the top of `area`, so that the picture stays still when one comes or goes.
pub(super) fn ui(ui: &mut Ui, area: Rect, scene: &Scene<'_>, actions: &mut Actions) {
    // The annotations' tags lie above.
    let area = area.shrink(8.0).translate(vec2(0.0, 24.0));
    let ui =
        &mut ui.new_child(UiBuilder::new().max_rect(area.with_max_x(area.right().min(area.left() + 820.0))));
    let snapshot = scene.snapshot;
    for notice in snapshot.notices.iter().rev().take(SHOWN_NOTICES) {
        if banner(ui, theme::WARNING, &notice.text, Some("Dismiss")) {
            actions.push(Command::Dismiss(notice.id));
        }
    }
    if snapshot.outputs.is_saving {
        banner(ui, theme::ACCENT, "Saving…", None);
    } else if let Some((path, _)) = snapshot.outputs.saved.as_ref().filter(|(_, at)| at.elapsed() < NEWS) {
        banner(ui, theme::GOOD, &format!("Saved {}", path.display()), None);
        ui.request_repaint_after_secs(0.5);
    }
    if scene.workspace.last_clip().is_some_and(|at| at.elapsed() < NEWS) {
        banner(
            ui,
            theme::GOOD,
            "This stretch is kept as a clip, with 5 s either side. The menu beside Open lists it.",
            None,
        );
        ui.request_repaint_after_secs(0.5);
    }
    if let Some(pipe) = &snapshot.awaited {
        banner(ui, theme::ACCENT, &format!("Waiting for audio from {pipe}…"), None);
    }
    if let Some(louder) = scene.findings().and_then(|findings| findings.louder_than_mix)
        && scene.lanes() == [Channel::Mix]
    {
        offer_channel(ui, scene, actions, &mix_is_below(louder), louder);
    }
    let (Some(take), Some(status)) = (scene.take.filter(|_| scene.shows_input()), &scene.live_status())
    else {
        return;
    };
    let (health, channel) = (&snapshot.live.health, scene.analysis().channel);
    match status {
        Status::Waiting(reason) => drop(banner(
            ui,
            theme::WARNING,
            &format!("{} Capture resumes by itself.", sentence(reason)),
            None,
        )),
        Status::Failed(error) if banner(ui, theme::BAD, &sentence(error), Some("Try again")) => {
            actions.push(Command::Capture(scene.settings.input.clone()));
        }
        Status::Running
            if snapshot.input != scene.settings.input.choice && snapshot.input == InputChoice::Demo =>
        {
            let has_input = snapshot.catalog.as_ref().is_some_and(|catalog| !catalog.inputs.is_empty());
            let message = match has_input {
                true => "This is the built-in demo signal. An audio input is now available.",
                false => "No audio input was found, so this is the built-in demo signal.",
            };
            if banner(ui, theme::ACCENT, message, has_input.then_some("Use the input")) {
                actions.push(Command::Capture(scene.settings.input.clone()));
            }
        }
        Status::Running if health.is_digital_silence() => {
            let message = format!(
                "{} is digital silence: every sample is zero. It may be muted, or nothing is playing.{PERMISSION}",
                take.name
            );
            banner(ui, theme::DIM, &message, None);
        }
        Status::Running if scene.lanes().len() == 1 => channel_banner(ui, scene, actions, channel),
        _ => {}
    }
}

/// Says so when the chosen channel hides a signal that the input has.
fn channel_banner(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, channel: Channel) {
    let health = &scene.snapshot.live.health;
    let numbered = (1..).zip(&health.channels);
    let carrying: Vec<usize> =
        numbered.filter(|(_, level)| !level.is_silence()).map(|(number, _)| number).collect();
    let (problem, offer) = match (channel, health.louder_than_mix, carrying.first()) {
        (Channel::Mix, Some(louder), _) => (mix_is_below(louder), louder),
        (Channel::Index(index), _, Some(first)) if !carrying.contains(&(index + 1)) => {
            (format!("Channel {channel} is digital silence."), Channel::Index(first - 1))
        }
        _ => return,
    };
    let numbers = carrying.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let detail = match carrying.len() {
        count if count == health.channels.len() => {
            "The channels differ in level, or cancel each other.".to_owned()
        }
        1 => format!("Only channel {numbers} carries signal."),
        _ => format!("Channels {numbers} carry signal."),
    };
    offer_channel(ui, scene, actions, &format!("{problem} {detail}"), offer);
}

fn mix_is_below(louder: Channel) -> String {
    format!("The mix is at least 5 dB quieter than channel {louder}.")
}

fn offer_channel(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, message: &str, offer: Channel) {
    if banner(ui, theme::ACCENT, message, Some(&format!("Use channel {offer}"))) {
        actions.push(Action::SetAnalysis(AnalysisSettings { channel: offer, ..scene.settings.analysis }));
    }
}

/// Returns whether the action was chosen.
fn banner(ui: &mut Ui, colour: Color32, message: &str, action: Option<&str>) -> bool {
    let frame = Frame::new().fill(theme::tint(colour)).corner_radius(theme::RADIUS);
    let mut is_chosen = false;
    frame.inner_margin(Margin { left: 12, right: 4, top: 4, bottom: 4 }).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                is_chosen = action.is_some_and(|action| ui.button(action).clicked());
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(
                        Label::new(RichText::new(message).color(colour.lerp_to_gamma(theme::TEXT, 0.6)))
                            .wrap(),
                    );
                });
            });
        });
    });
    is_chosen
}

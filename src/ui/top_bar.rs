//! The pickers for input, channel and compute device, the generator and the transport.

use clap::ValueEnum;
use egui::{Align, Frame, Label, Layout, Margin, RichText, TextWrapMode, Ui};

use super::action::{Action, Actions};
use super::generator::GeneratorPanel;
use super::scene::Scene;
use super::widgets::{Picker, caption, entry, purpose, switch_ui};
use super::{theme, transport};
use crate::backend::DeviceInfo;
use crate::plot::ticks::typeset;
use crate::settings::{
    AnalysisSettings, Channel, DeviceChoice, DisplaySettings, InputChoice, InputSettings, Preset, Settings,
};

pub(super) const PRESET_HELP: &str = "Analysis and display settings for a job";

/// Whether the bar has room for labels and the preset. If not, the settings panel has the preset.
pub(super) fn is_roomy(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() > 1260.0
}

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, generator: &mut GeneratorPanel) {
    ui.horizontal(|ui| {
        let has_labels = is_roomy(ui);
        if !has_labels {
            ui.spacing_mut().item_spacing.x = 5.0;
            ui.spacing_mut().button_padding.x = 8.0;
        }
        let label = |ui: &mut Ui, text: &str| has_labels.then(|| ui.label(RichText::new(text).weak()));
        let fixed = super::generator::button_style(ui).0 + if has_labels { 884.0 } else { 527.0 };
        let flexible = (ui.available_width() - fixed).clamp(120.0, 540.0);
        label(ui, "Input");
        input_ui(ui, scene, actions, flexible * 0.54);
        channel_ui(ui, scene, actions);
        label(ui, "Compute");
        compute_ui(ui, scene, actions, flexible * 0.46);
        if has_labels {
            label(ui, "Preset");
            preset_ui(
                ui,
                scene.settings,
                actions,
                Picker { name: "Preset", help: PRESET_HELP, width: 124.0 },
            );
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let mut aids = scene.tools.aids;
            switch_ui(ui, &mut aids.shows_settings, "Settings", "Analysis and display settings (S)");
            actions.set(&scene.tools.aids, aids, Action::SetAids);
            transport::ui(ui, scene, actions);
            generator.ui(ui, scene, actions);
        });
    });
}

pub(super) fn preset_ui(ui: &mut Ui, settings: &Settings, actions: &mut Actions, picker: Picker<'_>) {
    let presets = [None].into_iter().chain(Preset::value_variants().iter().copied().map(Some));
    let name = |preset: Option<Preset>| preset.map_or("Default".to_owned(), |preset| preset.to_string());
    let in_force =
        presets.clone().find(|&preset| Preset::is_in_force(preset, (settings.analysis, settings.display)));
    picker.show(ui, in_force.map_or("Custom".to_owned(), name), |ui| {
        for preset in presets {
            let details = preset.as_ref().map(purpose).unwrap_or_default();
            if entry(ui, in_force == Some(preset), &name(preset), &details).clicked() {
                let (mut analysis, mut display) = (settings.analysis, settings.display);
                Preset::apply(preset, &mut analysis, &mut display);
                actions.extend([Action::SetAnalysis(analysis), Action::SetDisplay(display)]);
            }
        }
    });
}

/// cpal can't ask Windows for a microphone's raw audio, and that can't be asked for beside its stream.
const WINDOWS_ENHANCEMENTS: &str = "Windows filters a microphone's sound and changes its gain. For true levels, \
    open Settings, System, Sound, choose the microphone, and set Audio enhancements to Off.";

fn input_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, width: f32) {
    let (snapshot, chosen) = (scene.snapshot, &scene.settings.input);
    let name = snapshot.take.as_ref().map(|take| take.name.clone()).or_else(|| chosen.name.clone());
    let name = name.unwrap_or_else(|| match &chosen.choice {
        InputChoice::Default => "Default input".to_owned(),
        other => other.to_string(),
    });
    let picker = Picker { name: "Input", help: "The audio to analyse", width };
    picker.show(ui, name, |ui| {
        let mut offer = |ui: &mut Ui, choice: InputChoice, name: &str, details: &str| {
            // A part of a name, as `--input` takes it, stands for the input that it led to.
            let is_found = matches!((&snapshot.input, &choice, &snapshot.take),
                (InputChoice::Named(_), InputChoice::Named(id), Some(take)) if take.source == *id);
            if entry(ui, snapshot.input == choice || is_found, name, details).clicked() {
                let name = matches!(choice, InputChoice::Named(_)).then(|| name.to_owned());
                let picked = InputSettings { choice, name, ..Default::default() };
                // The demo may be standing in for this very choice, or capture may not have started.
                if picked != *chosen || snapshot.input != picked.choice || snapshot.status.is_none() {
                    actions.push(Action::SetInput(picked));
                }
            }
        };
        match &snapshot.catalog {
            None => caption(ui, "Looking for inputs…"),
            Some(catalog) if catalog.inputs.is_empty() => caption(ui, "No audio input was found"),
            Some(catalog) => {
                let default = catalog.inputs.iter().find(|input| input.is_default);
                offer(ui, InputChoice::Default, "Default input", default.map_or("", |input| &input.name));
                ui.separator();
                for (heading, inputs) in
                    [(None, &catalog.inputs), (Some("APPLICATIONS"), &catalog.applications)]
                {
                    if let Some(heading) = heading.filter(|_| !inputs.is_empty()) {
                        caption(ui, heading);
                    }
                    for input in inputs {
                        let format = input.format.map(|format| format.to_string()).unwrap_or_default();
                        offer(ui, InputChoice::Named(input.id.clone()), &input.name, &format);
                    }
                }
                if cfg!(windows) {
                    ui.add(egui::Label::new(RichText::new(WINDOWS_ENHANCEMENTS).small().weak()).wrap());
                }
            }
        }
        ui.separator();
        offer(ui, InputChoice::Demo, "Demo signal", "built in");
    });
}

fn channel_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let (snapshot, in_use) = (scene.snapshot, scene.analysis().channel);
    let (count, shows_input) = (scene.channel_count(), scene.shows_input());
    let is_all = scene.lanes().len() > 1;
    let leader = match shows_input {
        true => snapshot.live.health.leader,
        false => scene.findings().and_then(|findings| findings.leader),
    };
    let shown = match leader.filter(|_| in_use == Channel::Loudest) {
        Some(leader) => format!("Loudest: {leader}"),
        None => in_use.label(),
    };
    let picker = Picker {
        name: "Channel",
        help: "The channel to analyse. The list shows which carry signal.",
        width: 112.0,
    };
    picker.show(ui, if is_all { "All".to_owned() } else { shown }, |ui| {
        let level = |index: usize| match snapshot.live.health.channels.get(index).filter(|_| shows_input) {
            None => String::new(),
            Some(level) if level.is_silence() => "silent".to_owned(),
            Some(level) => typeset(format!("{level:.0} dBFS")),
        };
        let lanes =
            |all_channels| Action::SetDisplay(DisplaySettings { all_channels, ..scene.settings.display });
        let leads = leader.map_or("each on its own".to_owned(), |leader| format!("channel {leader} leads"));
        let mix = (Channel::Mix, "mean of all".to_owned());
        let side = (count > 1).then(|| (Channel::Side, "(1 − 2) / 2".to_owned()));
        let each = (0..count).map(|index| (Channel::Index(index), level(index)));
        for (channel, details) in [(Channel::Loudest, leads)].into_iter().chain(each).chain([mix]).chain(side)
        {
            if entry(ui, channel == in_use && !is_all, &channel.label(), &details).clicked() {
                actions.push(Action::SetAnalysis(AnalysisSettings { channel, ..scene.settings.analysis }));
                actions.push(lanes(false));
            }
        }
        if count > 1 && entry(ui, is_all, "All", "a lane each").clicked() {
            actions.push(lanes(true));
        }
    });
}

fn compute_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, width: f32) {
    let (status, chosen) = (&scene.snapshot.compute, &scene.settings.device);
    let selected = match chosen {
        _ if status.is_switching => "Starting…".to_owned(),
        // The status bar names the device too.
        DeviceChoice::Auto if width < 160.0 => "Auto".to_owned(),
        DeviceChoice::Auto => format!("Auto: {}", status.chosen),
        _ => status.chosen.clone(),
    };
    let picker =
        Picker { name: "Compute", help: "Where the transforms run. Switching loses no audio.", width };
    picker.show(ui, selected, |ui| {
        let mut offer = |ui: &mut Ui, choice: DeviceChoice, name: &str, details: &str| {
            if entry(ui, *chosen == choice, name, details).clicked() {
                // Picking a device again gives it another try after a failure.
                actions.push(Action::SetDevice(choice));
            }
        };
        ui.set_width(460.0);
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        offer(ui, DeviceChoice::Auto, "Auto", "the best GPU, or else the CPU");
        for platform in status.available.chunk_by(|a, b| a.platform == b.platform) {
            caption(ui, &platform[0].platform);
            for device in platform {
                let Ok(choice) = device.id.parse();
                offer(ui, choice, &device.name, "");
                if let Some(details) = describe(device) {
                    let details = Label::new(RichText::new(details).font(theme::small()).weak()).wrap();
                    Frame::new()
                        .inner_margin(Margin { left: 9, bottom: 4, ..Margin::ZERO })
                        .show(ui, |ui| ui.add(details));
                }
            }
        }
        match status.available.len() {
            0 => caption(ui, "Looking for devices…"),
            1 => caption(ui, "No OpenCL driver was found, so no GPU can be used"),
            _ => {}
        }
    });
}

/// An OpenCL device's version on one line, and its driver, memory and id on the next.
fn describe(device: &DeviceInfo) -> Option<String> {
    let version = device.version.as_ref()?;
    let driver = device.driver.iter().map(|driver| format!("driver {driver}"));
    let memory = device.memory_bytes.map(|bytes| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)));
    Some(format!(
        "{version}\n{}",
        driver.chain(memory).chain([device.id.clone()]).collect::<Vec<_>>().join(" · ")
    ))
}

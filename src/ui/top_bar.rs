//! What is shown and where it is analysed, the transport, and the buttons that lead elsewhere.

use egui::{Align, Frame, Label, Layout, Margin, RichText, TextWrapMode, Ui, vec2};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::tools::SidePanel;
use super::widgets::{IconButton, Picker, caption, entry};
use super::{export_menu, icons, preset_menu, source_menu, theme, transport};
use crate::backend::DeviceInfo;
use crate::engine::GeneratorStatus;
use crate::plot::ticks::typeset;
use crate::settings::{AnalysisSettings, Channel, DeviceChoice, DisplaySettings};

const PRESET_WIDTH: f32 = 124.0;
/// With less width than the first, the compute picker has the second, and shows only its icon.
const ROOM_FOR_DEVICE: f32 = 110.0;
const ICON_PICKER_WIDTH: f32 = 52.0;
const BUTTON_COUNT: f32 = 5.0;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let is_narrow = theme::is_narrow(ui);
    let space = if is_narrow { 3.0 } else { 7.0 };
    ui.spacing_mut().item_spacing.x = space;
    ui.spacing_mut().button_padding.x = if is_narrow { 6.0 } else { 10.0 };
    let right = BUTTON_COUNT * (theme::CONTROL_HEIGHT + space)
        + if is_narrow { 0.0 } else { PRESET_WIDTH + 2.0 * space };
    let room = ui.available_width() - right - transport::width(is_narrow);
    let pickers = (room - 4.0 * space).clamp(150.0, 580.0);
    let channel = if is_narrow { 90.0 } else { 112.0 };
    let compute = Some(0.4 * (pickers - channel))
        .filter(|&width| width >= ROOM_FOR_DEVICE)
        .unwrap_or(ICON_PICKER_WIDTH);
    ui.horizontal(|ui| {
        source_menu::ui(ui, scene, actions, pickers - channel - compute);
        channel_ui(ui, scene, actions, channel);
        compute_ui(ui, scene, actions, compute);
        ui.add_space(((room - pickers - 2.0 * space) / 2.0).max(0.0));
        transport::ui(ui, scene, actions);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            // They are laid from left to right within this, which is the order in which Tab reaches them.
            ui.allocate_ui_with_layout(
                vec2(right - space, theme::CONTROL_HEIGHT),
                Layout::left_to_right(Align::Center),
                |ui| {
                    if !is_narrow {
                        preset_menu::ui(
                            ui,
                            scene,
                            actions,
                            Picker { name: "Preset", help: preset_menu::HELP, width: PRESET_WIDTH },
                        );
                        ui.add_space(space);
                    }
                    buttons_ui(ui, scene, actions);
                },
            );
        });
    });
}

fn buttons_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    if IconButton::new(icons::FOLDER_OPEN, "Open", "Open an audio file (Ctrl + O). Capture goes on.")
        .show(ui)
        .clicked()
    {
        actions.push(Action::open_audio());
    }
    export_menu::ui(ui, scene, actions);

    let mut aids = scene.tools.aids;
    let generator = match scene.snapshot.generator {
        GeneratorStatus::Off => IconButton::new(icons::WAVE_SINE, "Generator", "Play a test signal (G)")
            .on(aids.panel == Some(SidePanel::Generator)),
        _ => IconButton::new(icons::WAVE_SINE, "Generator", "The generator is on. Esc stops it. (G)")
            .on(true)
            .coloured(theme::WARNING),
    };
    if generator.show(ui).clicked() {
        aids.toggle(SidePanel::Generator);
    }
    let settings =
        IconButton::new(icons::SLIDERS_HORIZONTAL, "Settings", "Analysis and display settings (S)");
    if settings.on(aids.panel == Some(SidePanel::Settings)).show(ui).clicked() {
        aids.toggle(SidePanel::Settings);
    }
    aids.shows_help ^= IconButton::new(icons::QUESTION, "Help", "Keys and guides (F1)").show(ui).clicked();
    actions.set(&scene.tools.aids, aids, Action::SetAids);
}

fn channel_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions, width: f32) {
    let (snapshot, in_use) = (scene.snapshot, scene.analysis().channel);
    let (count, shows_input) = (scene.channel_count(), scene.shows_input());
    let is_all = scene.lanes().len() > 1;
    let leader = match shows_input {
        true => snapshot.live.health.leader,
        false => scene.findings().and_then(|findings| findings.leader),
    };
    let shown = match leader.filter(|_| in_use == Channel::Loudest && !theme::is_narrow(ui)) {
        Some(leader) => format!("Loudest: {leader}"),
        None => in_use.label(),
    };
    let picker =
        Picker { name: "Channel", help: "The channel to analyse. The list shows which carry signal.", width };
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
        _ if width < ROOM_FOR_DEVICE => String::new(),
        _ if status.is_switching => "Starting…".to_owned(),
        DeviceChoice::Auto if width < 130.0 => "Auto".to_owned(),
        DeviceChoice::Auto => format!("Auto: {}", status.chosen),
        _ => status.chosen.clone(),
    };
    let help = format!("The transforms run on {}. Switching loses no audio.", status.chosen);
    let picker = Picker { name: "Compute", help: &help, width };
    picker.show_with_icon(ui, icons::CPU, selected, |ui| {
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

//! The Record button: one file, or a folder of them for a night or longer.

use egui::{Button, Popup, PopupCloseBehavior, ScrollArea, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::widgets::{IconButton, caption, choice_ui, main_button, row, sentence, value_field};
use super::{icons, theme};
use crate::audio::record::Coding;
use crate::engine::Take;
use crate::settings::{Container, Depth, parse_keep};

/// The lengths of file on offer, in seconds.
const SPLITS: [(&str, f64); 4] =
    [("1 minute", 60.0), ("10 minutes", 600.0), ("1 hour", 3600.0), ("1 day", 86_400.0)];

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    if let Some(status) = &scene.snapshot.outputs.recording {
        let help = format!("Stop recording to {} (R)", status.path.display());
        if IconButton::new(icons::STOP, "Stop recording", &help)
            .on(true)
            .coloured(theme::BAD)
            .show(ui)
            .clicked()
        {
            actions.extend(scene.toggle_recording());
        }
        return;
    }
    let help = "Write the input to a file, from now (R) or from the history, or to a folder overnight";
    let button = IconButton::new(icons::RECORD, "Record", help).coloured(theme::BAD).show(ui);
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let Some(take) = &scene.snapshot.take else { return caption(ui, "Recording needs a live input") };
        ui.set_width(330.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 24.0;
        let room = ui.ctx().content_rect().height() - 70.0;
        ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
            one_file_ui(ui, take, scene, actions);
            ui.separator();
            folder_ui(ui, take, scene, actions);
        });
    });
}

fn one_file_ui(ui: &mut Ui, take: &Take, scene: &Scene<'_>, actions: &mut Actions) {
    caption(ui, "ONE FILE");
    let kept = take.tape.span();
    let selection = scene.selection().filter(|_| scene.shows_input()).map(|selection| selection.span.start);
    for (name, start) in [
        ("From now…", Some(kept.end)),
        ("From 30 seconds ago…", Some(kept.end - take.tape.format().rate.frames_from_seconds(30.0))),
        ("From the selection's start…", selection),
        ("From the start of the history…", Some(kept.start)),
    ] {
        if ui.add_enabled(start.is_some(), Button::new(name)).clicked() {
            actions.extend(scene.record_from(start.unwrap_or_default().max(kept.start)));
            ui.close();
        }
    }
}

fn folder_ui(ui: &mut Ui, take: &Take, scene: &Scene<'_>, actions: &mut Actions) {
    let (mut settings, format) = (scene.settings.recording, take.tape.format());
    let splits = SPLITS.map(|(name, seconds)| {
        (seconds, name.to_owned(), "Files start on the clock, and nothing is lost between them".to_owned())
    });
    choice_ui(ui, "OVERNIGHT, WITH A NEW FILE EVERY", &mut settings.split_seconds, splits);
    let exact = Coding::exact_depth(format);
    let kinds = [
        (Container::Wav, None),
        (Container::Wav, Some(Depth::Integer24)),
        (Container::Wav, Some(Depth::Integer16)),
        (Container::Flac, Some(Depth::Integer24)),
        (Container::Flac, Some(Depth::Integer16)),
    ];
    let option = |(container, depth): (Container, Option<Depth>)| {
        let name = format!(
            "{} {}",
            container.to_string().to_uppercase(),
            depth.map_or("float".to_owned(), |depth| (depth as u32).to_string())
        );
        let help = if depth.is_some_and(|depth| depth < exact) {
            "It loses bits of this input"
        } else {
            "It keeps every bit of this input"
        };
        ((container, depth), name, help.to_owned())
    };
    let mut kind = (settings.format, settings.bits);
    ui.scope(|ui| {
        choice_ui(ui, "AS", &mut kind, kinds.map(option));
    });
    (settings.format, settings.bits) = kind;
    ui.add_space(4.0);
    row(
        ui,
        "Keep at most",
        "Beyond a size such as 50GB, the oldest recordings without annotations are deleted. Type all to delete nothing.",
        |ui, field| {
            let shown = settings
                .keep_bytes
                .map_or("all".to_owned(), |bytes| bytesize::ByteSize(bytes).display().si().to_string());
            match value_field(ui, &field, &shown, theme::regular(12.5)) {
                Some(text) if ["", "all"].contains(&text.trim().to_lowercase().as_str()) => {
                    settings.keep_bytes = None
                }
                Some(text) => match parse_keep(&text) {
                    Ok(bytes) => settings.keep_bytes = Some(bytes),
                    Err(reason) => actions.push(Action::refuse(&reason)),
                },
                None => {}
            }
        },
    );
    let coding = Coding::of(settings, format);
    match &coding {
        Ok(coding) => {
            let most = if settings.format == Container::Flac { " at most" } else { "" };
            let loss = settings
                .bits
                .filter(|&depth| depth < exact)
                .map(|depth| format!(" The input is rounded to {} bits.", depth as u32));
            let size = bytesize::ByteSize((3600.0 * coding.bytes_per_second(format)) as u64).display().si();
            ui.vertical(|ui| ui.weak(format!("An hour takes{most} {size}.{}", loss.unwrap_or_default())))
                .inner
        }
        Err(reason) => ui.colored_label(theme::WARNING, sentence(reason)),
    };
    ui.add_space(4.0);
    if ui.add_enabled(coding.is_ok(), main_button("Record into a folder…")).clicked() {
        actions.extend(scene.record_into_folder(settings));
        ui.close();
    }
    actions.set(&scene.settings.recording, settings, Action::SetRecording);
}

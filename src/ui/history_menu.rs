//! The History menu: how much live audio is asked for, and how much of that will really be kept.

use bytesize::GIB;
use egui::{RichText, Ui};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::tools::Question;
use super::widgets::{caption, choice_ui, entry, file_size};
use crate::plot::ticks::{minutes_and_seconds, rough_duration};
use crate::settings::HistorySettings;
use crate::tape::{Format, History};

/// The lengths on offer, in seconds.
const LENGTHS: [(&str, f64); 5] =
    [("Off", 0.0), ("10 minutes", 600.0), ("1 hour", 3600.0), ("12 hours", 43_200.0), ("24 hours", 86_400.0)];
/// The limits on offer, in GiB.
const LIMITS: [u64; 4] = [1, 4, 16, 64];

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    ui.set_width(300.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 25.0;
    let snapshot = scene.snapshot;
    let live = snapshot.takes.iter().filter(|take| !take.is_file);
    let seconds: f64 =
        live.map(|take| take.tape.format().rate.seconds_from_frames(take.tape.span().length())).sum();
    let [memory, disk] = [snapshot.usage.memory_bytes, snapshot.usage.disk_bytes].map(|bytes| bytes >> 20);
    ui.label(format!("{} of audio is kept", minutes_and_seconds(seconds.floor(), 0)));
    let usage = format!(
        "{memory} MiB in memory and {disk} MiB on disk. It is private, and gone when Hertzfall ends."
    );
    ui.label(RichText::new(usage).weak());

    let mut settings = scene.settings.history;
    let disk_room = snapshot.usage.free_bytes.map_or(u64::MAX, |free| free + snapshot.usage.disk_bytes);
    let room = snapshot.take.as_ref().map(|take| Room { format: take.tape.format(), disk: disk_room });
    caption(ui, "KEEP THE LAST");
    for (name, seconds) in LENGTHS {
        let details = match room.and_then(|room| room.shortened(HistorySettings { seconds, ..settings })) {
            Some(kept) => format!("only {} fit", rough_duration(kept)),
            None if seconds == 0.0 => "nothing on disk".to_owned(),
            None => String::new(),
        };
        if entry(ui, settings.seconds == seconds, name, &details).clicked() {
            settings.seconds = seconds;
        }
    }
    if let Some(room) = room {
        shortfall_ui(ui, &mut settings, room);
    }
    ui.scope(|ui| limit_ui(ui, &mut settings.limit_bytes));

    actions.set(&scene.settings.history, settings, Action::SetHistory);
    ui.separator();
    if ui.button("Clear…").on_hover_text("Forget all the audio captured so far").clicked() {
        actions.push(Action::Ask(Question::ClearHistory));
        ui.close();
    }
}

/// What bounds the history of the present input, apart from the settings.
#[derive(Clone, Copy)]
struct Room {
    format: Format,
    /// The bytes that the disk could give it.
    disk: u64,
}

impl Room {
    /// The seconds that will be kept, if that is less than `settings` ask for.
    fn shortened(self, settings: HistorySettings) -> Option<f64> {
        let fitting = History::seconds_in(settings.limit_bytes.min(self.disk), self.format);
        (fitting < settings.seconds).then_some(fitting)
    }
}

/// Says why less is kept than was chosen, and offers the cure if there is one.
fn shortfall_ui(ui: &mut Ui, settings: &mut HistorySettings, room: Room) {
    let Some(kept) = room.shortened(*settings) else { return };
    let needed = History::disk_bytes_for(settings.seconds, room.format).next_multiple_of(GIB);
    let obstacle = if needed > room.disk {
        format!("the disk has {} free", file_size(room.disk))
    } else {
        format!("the limit is {}", file_size(settings.limit_bytes))
    };
    let text = format!(
        "Only {} will be kept. This input needs {}, and {obstacle}.",
        rough_duration(kept),
        file_size(needed)
    );
    ui.label(RichText::new(text).color(theme::WARNING));
    if needed <= room.disk && ui.button(format!("Raise the limit to {}", file_size(needed))).clicked() {
        settings.limit_bytes = needed;
    }
}

fn limit_ui(ui: &mut Ui, limit: &mut u64) {
    let limits =
        std::collections::BTreeSet::from_iter(LIMITS.map(|limit| limit * GIB).into_iter().chain([*limit]));
    let option =
        |bytes| (bytes, file_size(bytes), "The most disk space that the history may take".to_owned());
    choice_ui(ui, "LIMIT ON DISK", limit, limits.into_iter().map(option));
}

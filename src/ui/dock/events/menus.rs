//! The tab's menus: what to find, whose like to find, and tables.

use egui::Ui;

use crate::annotation_table::{TableFormat, read_table};
use crate::invalid::Invalid;
use crate::measure::events::{EventKind, EventSettings};
use crate::plot::marks::tag_text;
use crate::settings::{parse_hz, parse_pair, parse_seconds};
use crate::ui::action::{Action, Actions};
use crate::ui::review::Sought;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::ui::widgets::{
    Picker, action_entry_ui, caption, entry, menu, purpose, row, switch_ui, value_field,
};
use crate::workspace::{AnnotationId, Verdict};

/// The most labels that are listed, the most common first.
const MOST_LABELS: usize = 100;

pub(super) fn options_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let mut settings = scene.tools.finding.clone();
    let name = if settings == EventSettings::default() { "Options" } else { "Options, changed" };
    menu(ui, name, "The kinds, frequencies and lengths that Find events looks for", |ui| {
        ui.set_width(280.0);
        caption(ui, "FIND EVENTS LOOKS FOR");
        for (kind, name) in [
            (EventKind::Sound, "Sounds"),
            (EventKind::Tone, "Tones"),
            (EventKind::Clipping, "Clipping"),
            (EventKind::Dropout, "Dropouts"),
            (EventKind::Feedback, "Feedback"),
        ] {
            let mut is_on = settings.kinds.contains(&kind);
            switch_ui(ui, &mut is_on, name, &purpose(&kind));
            settings.kinds.retain(|&other| other != kind);
            settings.kinds.extend(is_on.then_some(kind));
        }
        let band = settings.band.map(|[low, high]| format!("{low}, {high}"));
        limits_ui(
            ui,
            ("Frequencies", "Type the lowest and the highest, such as 20k, 120k"),
            band,
            &mut settings.band,
            parse_hz,
            actions,
        );
        let length = settings.length.map(|[least, most]| format!("{least} s, {most} s"));
        limits_ui(
            ui,
            ("Lengths", "Type the shortest and the longest, such as 2ms, 50ms"),
            length,
            &mut settings.length,
            parse_seconds,
            actions,
        );
    });
    actions.set(&scene.tools.finding, settings, Action::SetFinding);
}

fn limits_ui<T: PartialOrd + Copy>(
    ui: &mut Ui,
    (name, help): (&str, &str),
    shown: Option<String>,
    limits: &mut Option<[T; 2]>,
    parse: fn(&str) -> Result<T, Invalid>,
    actions: &mut Actions,
) {
    row(ui, name, help, |ui, field| {
        let Some(text) = value_field(ui, &field, shown.as_deref().unwrap_or("any"), theme::regular(12.5))
        else {
            return;
        };
        let is_any = text.trim().is_empty() || text.trim().eq_ignore_ascii_case("any");
        match (!is_any).then(|| parse_pair(&text, parse)).transpose() {
            Ok(typed) => *limits = typed,
            Err(reason) => actions.push(Action::refuse(&reason)),
        }
    });
}

pub(super) fn like_ui(ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let picker = Picker {
        name: "Find more like",
        help: "Search for the selection, or for all the boxes that have a label",
        width: 146.0,
    };
    picker.show(ui, "Find more like…", |ui| {
        let own =
            ui.add_enabled_ui(scene.selection().is_some(), |ui| entry(ui, false, "The selection", "I")).inner;
        if own.on_disabled_hover_text("Drag a box around a sound first, with Shift held").clicked() {
            actions.extend(scene.find_like_selection());
        }
        let mut labels: Vec<_> = scene.labels().into_values().collect();
        labels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        for (label, count) in labels.into_iter().take(MOST_LABELS) {
            let details = format!("{count} example{}", if count == 1 { "" } else { "s" });
            if entry(ui, false, &format!("“{}”", tag_text(label)), &details).clicked() {
                actions.extend(scene.search(Sought::Like { own: None, uses_label: true }, label));
            }
        }
    });
}

pub(super) fn tables_ui(ui: &mut Ui, ids: &[AnnotationId], scene: &Scene<'_>, actions: &mut Actions) {
    menu(ui, "Import, export", "Tables for Raven, Audacity and spreadsheets, and clips", |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let help = "A Raven or BirdNET selection table, Audacity labels or CSV";
        let import = || {
            Some(Action::open(|path| {
                read_table(&path).map_or_else(|reason| Action::refuse(&reason), Action::Import)
            }))
        };
        action_entry_ui(ui, "Import a table…", help, true, import, actions);
        let is_proposed = |id: &&AnnotationId| {
            scene
                .work()
                .and_then(|work| work.annotations.get(id))
                .is_some_and(|row| row.verdict == Verdict::Proposed)
        };
        let proposed = match ids.iter().filter(is_proposed).count() {
            0 => String::new(),
            count => format!(", {count} UNCONFIRMED"),
        };
        caption(ui, &format!("SAVE THE ROWS SHOWN: {}{proposed}", ids.len()));
        for (name, help, format) in [
            ("As CSV…", "With every measure, for a spreadsheet", Some(TableFormat::Csv)),
            ("As a Raven table…", "A selection table, over all the files", Some(TableFormat::Raven)),
            ("As Audacity labels…", "With their frequencies", Some(TableFormat::Audacity)),
            ("As clips…", "A WAV file for each, in a folder that you pick", None),
        ] {
            action_entry_ui(ui, name, help, !ids.is_empty(), || scene.save_rows(ids, format), actions);
        }
    });
}

//! The picked annotation's label and note.

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Id, Rect, TextEdit, Ui, vec2};

use super::selection::plate_ui;
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::Channel;
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;
use crate::ui::tools::Selection;
use crate::ui::widgets::typing_ui;
use crate::units::{Frame, SampleRate};
use crate::workspace::{Annotation, AnnotationId, Edit};

pub(super) fn ui(ui: &Ui, plot: Rect, scene: &Scene<'_>, actions: &mut Actions) {
    let Some((((id, annotation), work), take)) = scene.picked().zip(scene.work()).zip(scene.take) else {
        return;
    };
    let edit = |annotation| Edit::Annotation(work.id, id, annotation);
    plate_ui(ui, plot, |ui| {
        ui.label(description(annotation, work.rate));
        ui.horizontal(|ui| {
            let Annotation { mut label, mut note, .. } = annotation.clone();

            let mut shown =
                field(&mut label, id, "Label", 150.0).char_limit(Annotation::LONGEST_LABEL).show(ui);
            if scene.tools.wants_label {
                shown.response.request_focus();
                // What is typed replaces the numbered label.
                shown.state.cursor.set_char_range(Some(CCursorRange::two(
                    CCursor::new(0),
                    CCursor::new(annotation.label.chars().count()),
                )));
                shown.state.store(ui.ctx(), shown.response.id);
            }
            typing_ui(
                shown.response.response,
                "Annotation label",
                || edit(Some(Annotation { label: label.clone(), ..annotation.clone() })),
                actions,
            );
            let response = ui.add(field(&mut note, id, "Note", 215.0).char_limit(Annotation::LONGEST_NOTE));
            typing_ui(
                response,
                "Annotation note",
                || edit(Some(Annotation { note: note.clone(), ..annotation.clone() })),
                actions,
            );

            let select = ui
                .add_enabled(!annotation.region.span.is_empty(), Button::new("Select"))
                .accessible_name("Select the annotation");
            if select.on_hover_text("Make it the selection, to play, measure or save it").clicked() {
                actions.push(Action::Select(Some(Selection::of(annotation.region, &take.tape))));
            }
            if ui.button("Delete").on_hover_text("Delete it (Delete). Ctrl + Z brings it back.").clicked() {
                actions.push(Action::Edit(edit(None)));
            }
            if ui.button("×").accessible_name("Stop editing").on_hover_text("Stop editing (Esc)").clicked() {
                actions.push(Action::Pick(None));
            }
        });
    });
}

fn field<'a>(text: &'a mut String, id: AnnotationId, hint: &'static str, width: f32) -> TextEdit<'a> {
    TextEdit::singleline(text)
        .id(Id::unique((hint, id)))
        .hint_text(hint)
        .desired_width(width)
        .margin(vec2(8.0, 4.0))
}

fn description(Annotation { region, clip, .. }: &Annotation, rate: SampleRate) -> String {
    let time = |frame: Frame| minutes_and_seconds(frame.0 as f64 / rate.hz(), 3);
    let mut fields = vec![match region.span {
        span if span.is_empty() => format!("At {}", time(span.start)),
        span => format!("{} to {}", time(span.start), time(span.end)),
    }];
    fields.extend(region.band.map(|[low, high]| format!("{:.0} to {:.0} Hz", low.0, high.0)));
    fields.extend((region.channel != Channel::Loudest).then(|| region.channel.label()));
    fields.extend(clip.map(|_| "kept as a clip".to_owned()));
    fields.join("  ·  ")
}

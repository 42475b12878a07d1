//! Asks before something that can't be taken back.

use egui::{Align, Id, Layout, Modal, Ui, vec2};

use super::action::{Action, Actions};
use super::scene::Scene;
use super::theme;
use super::tools::Question;
use super::widgets::lit_button;

pub(super) fn ui(ui: &Ui, scene: &Scene<'_>, actions: &mut Actions) {
    let Some(question) = &scene.tools.question else { return };
    let (title, consequence, verb) = words(question, scene);
    let frame = egui::Frame::popup(ui.style()).inner_margin(22);
    let modal = Modal::new(Id::unique("question")).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(380.0);
        ui.heading(title);
        ui.add_space(4.0);
        ui.label(consequence);
        ui.add_space(12.0);
        ui.allocate_ui_with_layout(
            vec2(380.0, theme::CONTROL_HEIGHT),
            Layout::right_to_left(Align::Center),
            |ui| {
                let yes = ui.add(lit_button(verb, theme::WARNING)).on_hover_text("Enter");
                let no = ui.button("Cancel").on_hover_text("Esc");
                if !no.has_focus() && !ui.is_sizing_pass() {
                    yes.request_focus();
                }
                if yes.clicked() || no.clicked() {
                    actions.push(Action::Answer(yes.clicked()));
                }
            },
        );
    });
    if modal.should_close() {
        actions.push(Action::Answer(false));
    }
}

/// The title, what would happen, and the button that does it.
fn words(question: &Question, scene: &Scene<'_>) -> (&'static str, String, &'static str) {
    let recording = scene.snapshot.outputs.recording.as_ref();
    let ending = recording.map(|status| {
        format!("The recording to {} ends here, and keeps what it has.", status.path.display())
    });
    match question {
        Question::Quit if scene.workspace.has_unsaved_edits() => {
            let loss = "Some of your edits are not saved in the workspace, and may be lost.";
            ("Quit without saving?", format!("{loss} {}", ending.unwrap_or_default()), "Quit")
        }
        Question::Quit if recording.is_none() => ("Quit?", "Your edits are saved now.".to_owned(), "Quit"),
        Question::Quit => ("Stop recording and quit?", ending.unwrap_or_default(), "Quit"),
        Question::ChangeInput(_) => {
            ("Stop recording and change the input?", ending.unwrap_or_default(), "Change the input")
        }
        Question::ClearHistory => (
            "Clear the history?",
            "All the audio captured so far is forgotten for good. Clips and open files stay.".to_owned(),
            "Clear the history",
        ),
        Question::ClearWorkspace => {
            let loss = "Every annotation, clip, trace, file's calibration and saved view is deleted for good. Your audio files stay.";
            ("Clear the workspace?", loss.to_owned(), "Clear the workspace")
        }
    }
}

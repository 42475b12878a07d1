//! Carries out what the user did.

use super::action::Action;
use super::dock::traces;
use super::scene::own_channel;
use super::screen::Screen;
use super::tools::Question;
use crate::calibration::Calibration;
use crate::engine::{Command, Snapshot, Take};
use crate::invalid::Invalid;
use crate::settings::{Channel, InputSettings};
use crate::workspace::{Annotation, AnnotationId, Edit, Region, TraceId};

impl Screen {
    /// `take` is the one on screen.
    pub(super) fn apply(&mut self, action: Action, snapshot: &Snapshot, take: Option<&Take>) {
        let Self { settings, workspace, timeline, tools, commands, .. } = self;
        let find = |tape| snapshot.takes.iter().find(|take| take.tape.id() == tape);
        let shown = take.and_then(|take| Some(workspace.work_on(take.tape.id())?.id));
        match action {
            Action::Engine(command) => commands.push(command),

            Action::SetInput(input) if snapshot.outputs.recording.is_some() => {
                tools.question = Some(Question::ChangeInput(input))
            }
            Action::SetInput(input) => self.change_input(input),
            Action::SetDevice(device) => {
                commands.push(Command::UseDevice(device.clone()));
                settings.device = device;
            }
            Action::SetAnalysis(analysis) => settings.analysis = analysis,
            Action::SetDisplay(display) => {
                if (display.seconds, display.freq) != (settings.display.seconds, settings.display.freq) {
                    timeline.reset_zoom();
                }
                settings.display = display;
            }
            Action::SetHistory(history) => settings.history = history,
            Action::SetGenerator(generator) => settings.generator = generator,
            Action::SetTuning(a4) => settings.a4 = a4,
            Action::SetSections(sections) => settings.sections = sections,

            Action::SetAids(aids) => tools.aids = aids,
            Action::SetListening(style) => tools.listening = style,
            Action::SetComparison(comparison) => tools.comparison = comparison,
            Action::FitRange(range) => tools.fitted_range = range,
            Action::OpenTab(name) => tools.tab = name,
            Action::Select(selection) => (tools.selection, tools.picked) = (selection, None),
            Action::Pick(id) => (tools.selection, tools.picked) = (None, id),

            Action::GoLive => {
                timeline.reset_zoom();
                self.resume(snapshot);
            }
            Action::Resume => self.resume(snapshot),
            Action::Pause => timeline.pause(),
            Action::ShowWhole(tape) => {
                if let Some(take) = find(tape) {
                    timeline.show_whole(take);
                }
            }
            Action::ShowFrames(edges) => {
                if let Some(take) = take {
                    timeline.show_frames(edges, take.tape.format().rate);
                }
            }
            Action::ShowFrequencies(range) => timeline.show_frequencies(range),

            Action::Annotate(region) => {
                if let Some(take) = take {
                    self.annotate(take, region);
                }
            }
            Action::Edit(edit) => workspace.edit(edit),
            Action::Type(edit) => workspace.type_in(edit),
            Action::StartTyping => workspace.start_typing(),
            Action::Undo => workspace.undo(shown),
            Action::Redo => workspace.redo(shown),
            Action::StoreTrace(name, trace) => {
                match traces::new_trace(workspace.traces(), name.as_deref(), trace) {
                    Ok(stored) => workspace.edit(Edit::Trace(TraceId::new(), Some(stored))),
                    Err(Invalid(refusal)) => commands.push(Command::Notify(refusal)),
                }
            }
            Action::SetSplOffset(tape, channel, offset) => {
                if let Some(take) = find(tape) {
                    self.calibrate(
                        take,
                        channel,
                        |calibration| calibration.spl_offset = offset,
                        |given| given.spl_offset = None,
                    );
                }
            }
            Action::SetResponse(tape, channel, response) => {
                self.panes.calibration.show_loaded((tape, channel), response.as_ref().err());
                if let (Some(take), Ok(response)) = (find(tape), response) {
                    self.calibrate(
                        take,
                        channel,
                        |calibration| calibration.response = response,
                        |given| given.response = None,
                    );
                }
            }
            Action::ShowCalibration => {
                (tools.aids.shows_settings, self.panes.calibration.is_sought) = (true, true)
            }

            Action::ChooseFile(request) => self.dialogs.start(request),
            Action::Ask(question) => tools.question = Some(question),
            Action::Answer(is_yes) => {
                if let Some(question) = tools.question.take().filter(|_| is_yes) {
                    self.go_ahead(question);
                }
            }
        }
    }

    fn go_ahead(&mut self, question: Question) {
        match question {
            Question::Quit => self.is_quitting = true,
            Question::ChangeInput(input) => {
                self.commands.push(Command::StopRecording);
                self.change_input(input);
            }
            Question::ClearHistory => {
                self.commands.push(Command::ClearHistory);
                self.timeline.reset_zoom();
            }
            Question::ClearWorkspace => self.workspace.clear(),
        }
    }

    fn change_input(&mut self, input: InputSettings) {
        self.commands.push(Command::Capture(input.clone()));
        self.settings.input = input;
        self.timeline.go_live();
    }

    /// Starts capture, if only files have been viewed.
    fn resume(&mut self, snapshot: &Snapshot) {
        if snapshot.status.is_none() && snapshot.take.is_none() && snapshot.awaited.is_none() {
            self.commands.push(Command::Capture(self.settings.input.clone()));
        }
        self.timeline.go_live();
    }

    fn annotate(&mut self, take: &Take, region: Region) {
        let Some(work) = self.workspace.work_on(take.tape.id()) else { return };
        let kind = if region.span.is_empty() { "Marker " } else { "Box " };
        let numbers =
            work.annotations.values().filter_map(|other| other.label.strip_prefix(kind)?.parse::<u32>().ok());
        let label = format!("{kind}{}", u64::from(numbers.max().unwrap_or(0)) + 1);
        let id = AnnotationId::new();
        self.workspace.edit(Edit::Annotation(work.id, id, Some(Annotation::new(region, label))));
        if !region.span.is_empty() {
            (self.tools.selection, self.tools.picked, self.tools.wants_label) = (None, Some(id), true);
        }
    }

    /// `withdraw` takes away what the command line gave for the same part.
    fn calibrate(
        &mut self,
        take: &Take,
        channel: Channel,
        edit: impl FnOnce(&mut Calibration),
        withdraw: fn(&mut Calibration),
    ) {
        let channel = own_channel(take, channel);
        match self.workspace.work_on(take.tape.id()).filter(|_| take.location.is_some()) {
            Some(work) => {
                let mut calibration = work.calibrations.get(&channel).cloned().unwrap_or_default();
                edit(&mut calibration);
                self.workspace.edit(Edit::Calibration(work.id, channel, calibration));
            }
            None => self.settings.calibrations.edit(&take.source, channel, edit),
        }
        if self.tools.launched_with.as_ref() == Some(&take.source) {
            withdraw(&mut self.settings.given_calibration);
        }
    }
}

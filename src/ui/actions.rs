//! What buttons and keys both do.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::screen::Scene;
use crate::analysis::selection::Selection;
use crate::audio::Status;
use crate::audio::playback::Listening;
use crate::engine::{Command, Output, TableToSave, ViewToSave};
use crate::export::{FileFormat, Quantity, Sheet};
use crate::settings::{AnalysisSettings, Channel};
use crate::units::{Frame, Span};

impl Scene<'_> {
    /// Returns to the input at the usual zoom, and starts capture if only files have been viewed.
    pub(super) fn go_live(&mut self) {
        self.timeline.reset_zoom();
        self.resume();
    }

    fn resume(&mut self) {
        let has_pipe = self.snapshot.take.is_some() || self.snapshot.awaited.is_some();
        if self.snapshot.status.is_none() && !has_pipe {
            self.commands.push(Command::Capture(self.settings.input.clone()));
        }
        self.timeline.go_live();
    }

    /// Whether the take on screen is the one that is being captured.
    pub(super) fn shows_input(&self) -> bool {
        self.take.is_none_or(|take| {
            self.snapshot.take.as_ref().is_some_and(|live| live.tape.id() == take.tape.id())
        })
    }

    /// How the live take's source is doing. A pipe is running until it ends.
    pub(super) fn live_status(&self) -> Option<Status> {
        match &self.snapshot.take {
            Some(take) if take.location.is_some() => Some(Status::Running),
            _ => self.snapshot.status.clone(),
        }
    }

    /// Pauses or resumes the input's picture. Any other take has no pause, so this plays it.
    pub(super) fn toggle_pause(&mut self) {
        match (self.shows_input(), self.timeline.is_live()) {
            (true, true) => self.timeline.pause(),
            (true, false) => self.resume(),
            (false, _) => self.toggle_listening(),
        }
    }

    /// The selection, if it lies on the take on screen and some of it is still kept.
    pub(super) fn selection(&self) -> Option<Selection> {
        let tape = &self.take?.tape;
        self.tools.selection.filter(|selection| {
            selection.tape == tape.id() && !selection.span.intersect(tape.span()).is_empty()
        })
    }

    /// Everything in view, as a selection.
    pub(super) fn view_as_selection(&self) -> Option<Selection> {
        let tape = &self.take?.tape;
        let [left, right] = self.timeline.edges().map(|edge| Frame(edge.round() as i64));
        let (span, axis) =
            (Span::new(left, right).intersect(tape.span()), self.display().axis(tape.format().rate));
        Some(Selection {
            tape: tape.id(),
            channel: self.analysis().channel,
            span,
            band: [axis.low, axis.high],
        })
    }

    /// The selection, or else what is in view, unless that holds no audio.
    pub(super) fn selection_or_view(&self) -> Option<Selection> {
        self.selection().or(self.view_as_selection()).filter(|selection| !selection.span.is_empty())
    }

    pub(super) fn toggle_listening(&mut self) {
        match self.snapshot.outputs.player {
            Some(_) => self.commands.push(Command::StopListening),
            None => self.listen(),
        }
    }

    /// Plays the selection, or else what is in view.
    pub(super) fn listen(&mut self) {
        let Some(selection) = self.selection_or_view() else { return };
        let (style, is_stereo) =
            (&self.tools.listening, self.take.is_some_and(|take| take.tape.format().channels == 2));
        let listening = Listening {
            span: selection.span,
            channel: Some(selection.channel)
                .filter(|channel| !(is_stereo && matches!(channel, Channel::Loudest | Channel::Mix))),
            band: style.is_limited.then_some(selection.band),
            is_looped: style.is_looped,
            is_slowed: style.is_slowed,
            output: style.output.clone(),
        };
        self.commands.push(Command::Start(selection.tape, Output::Listen(listening)));
    }

    pub(super) fn open_file(&mut self) {
        self.dialogs.start(None, |path| Command::Open(path.into()));
    }

    /// Records the input from `frame`. What arrives while the dialog is open comes from the history.
    pub(super) fn record_from(&mut self, frame: Frame) {
        if let Some(take) = &self.snapshot.take {
            let from = Arc::new(take.tape.hold(frame));
            self.save(take.tape.id(), "wav", move |path| Output::Record(from, path));
        }
    }

    pub(super) fn toggle_recording(&mut self) {
        match (&self.snapshot.outputs.recording, &self.snapshot.take) {
            (Some(_), _) => self.commands.push(Command::StopRecording),
            (None, Some(take)) => self.record_from(take.tape.span().end),
            (None, None) => {}
        }
    }

    pub(super) fn save_audio(&mut self, span: Span) {
        if let Some(take) = self.take {
            let from = Arc::new(take.tape.hold(span.start));
            self.save(take.tape.id(), "wav", move |path| Output::SaveAudio(from, span.end, path));
        }
    }

    pub(super) fn save_picture(&mut self) {
        let (lanes, analysis, display, frames) =
            (self.lanes(), self.analysis(), self.display(), self.timeline.edges());
        if let Some(take) = self.take {
            let calibrations = self.lane_calibrations();
            let view = Box::new(ViewToSave { lanes, calibrations, analysis, display, frames });
            self.save(take.tape.id(), "png", move |path| Output::SavePicture(view, path));
        }
    }

    /// Saves the levels of the selection, or else of what is in view. `extension` is only a suggestion.
    pub(super) fn save_table(&mut self, quantity: Quantity, extension: &str) {
        let Some((take, Selection { channel, span, .. })) = self.take.zip(self.selection_or_view()) else {
            return;
        };
        let table = TableToSave {
            quantity,
            analysis: AnalysisSettings { channel, ..self.analysis() },
            calibration: self.calibration_of(channel),
            from: Arc::new(take.tape.hold(span.start.max(take.tape.span().start))),
            until: span.end.min(take.tape.span().end),
        };
        self.save(take.tape.id(), extension, move |path| Output::SaveTable(table, path));
    }

    /// Saves a small file, which `make` makes to suit the chosen name.
    pub(super) fn save_bytes(
        &mut self,
        extension: &str,
        make: impl FnOnce(&Path) -> io::Result<Vec<u8>> + Send + 'static,
    ) {
        if let Some(take) = self.take {
            self.save(take.tape.id(), extension, |path| {
                Output::SaveBytes(make(&path).map_err(|error| error.to_string()), path)
            });
        }
    }

    pub(super) fn save_sheet(&mut self, sheet: Sheet) {
        self.save_bytes("csv", move |path| sheet.bytes(FileFormat::required_of(path)?));
    }

    fn save(&mut self, tape: u64, extension: &str, output: impl FnOnce(PathBuf) -> Output + Send + 'static) {
        let name =
            format!("hertzfall-{}.{extension}", jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S"));
        self.dialogs.start(Some(name), move |path| Command::Start(tape, output(path)));
    }
}

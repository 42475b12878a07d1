//! The actions that both a button and a key offer. Each is `None` when there is nothing to do it to.

use std::sync::Arc;

use super::action::Action;
use super::scene::Scene;
use super::tools::{ListeningStyle, Selection};
use crate::audio::playback::Listening;
use crate::engine::{Command, Save};
use crate::measure::{HeldAudio, Request, export_named};
use crate::settings::Channel;
use crate::spectrogram::figure::FigureSpec;
use crate::units::{Frame, Frames, Span};
use crate::workspace::{Annotation, AnnotationId, Edit, Region, TakeWork};

impl Scene<'_> {
    /// Pauses or resumes the input's picture. Any other take has no pause, so this plays it.
    pub(super) fn toggle_pause(&self) -> Option<Action> {
        match (self.shows_input(), self.timeline.is_live()) {
            (true, true) => Some(Action::Pause),
            (true, false) => Some(Action::Resume),
            (false, _) => self.toggle_listening(),
        }
    }

    pub(super) fn toggle_listening(&self) -> Option<Action> {
        match self.snapshot.outputs.player {
            Some(_) => Some(Command::StopListening.into()),
            None => self.listen(&self.tools.listening),
        }
    }

    /// Plays the selection, or else what is in view.
    pub(super) fn listen(&self, style: &ListeningStyle) -> Option<Action> {
        let Selection { tape, channel, span, band } = self.selection_or_view()?;
        let is_stereo = self.channel_count() == 2 && matches!(channel, Channel::Loudest | Channel::Mix);
        let listening = Listening {
            span,
            channel: (!is_stereo).then_some(channel),
            band: style.is_limited.then_some(band),
            is_looped: style.is_looped,
            is_slowed: style.is_slowed,
            output: style.output.clone(),
        };
        Some(Command::Listen(tape, listening).into())
    }

    /// Records the input from `frame`. What arrives while the dialog is open comes from the history.
    pub(super) fn record_from(&self, frame: Frame) -> Option<Action> {
        let audio = HeldAudio::new(&self.snapshot.take.as_ref()?.tape, Span::onwards(frame));
        Some(Action::save(Save::Recording(audio), "wav"))
    }

    pub(super) fn toggle_recording(&self) -> Option<Action> {
        match &self.snapshot.outputs.recording {
            Some(_) => Some(Command::StopRecording.into()),
            None => self.record_from(self.snapshot.take.as_ref()?.tape.span().end),
        }
    }

    pub(super) fn save_audio(&self, span: Span) -> Option<Action> {
        let cues = self.work().map(TakeWork::cues).unwrap_or_default();
        Some(Action::save(Save::Audio(HeldAudio::new(&self.take?.tape, span), cues), "wav"))
    }

    /// Saves the audio that is in view.
    pub(super) fn save_picture(&self) -> Option<Action> {
        let (take, span) = (self.take?, self.view_as_selection()?.span);
        let spec = FigureSpec {
            tape: Arc::clone(&take.tape),
            title: take.name.clone(),
            lanes: self.lanes(),
            calibrations: self.lane_calibrations(),
            analysis: self.analysis(),
            display: self.display(),
            size: [1920, 1080],
        };
        (!span.is_empty())
            .then(|| Action::save(Save::Picture(HeldAudio::new(&take.tape, span), Box::new(spec)), "png"))
    }

    /// Saves what `hertzfall export NAME` gives for the selection, or else for what is in view.
    pub(super) fn save_table(&self, name: &str, extension: &str) -> Option<Action> {
        let audio = HeldAudio::new(&self.take?.tape, self.selection_or_view()?.span);
        let request = Request::new(self.measured(), self.calibration(), self.settings.a4);
        Some(Action::save(Save::Table(audio, export_named(name)?, Box::new(request)), extension))
    }

    /// Puts a marker at `frame`, or as near to it as there is audio.
    pub(super) fn add_marker(&self, frame: f64, channel: Channel) -> Option<Action> {
        let audio = self.take?.tape.span();
        let span = Span::at(Frame(frame.round() as i64).clamp(audio.start, audio.end), Frames(0));
        Some(Action::Annotate(Region { span, band: None, channel }))
    }

    /// The edit that gives an annotation of the take on screen a new value, or deletes it.
    pub(super) fn edit(&self, id: AnnotationId, annotation: Option<Annotation>) -> Option<Edit> {
        Some(Edit::Annotation(self.work()?.id, id, annotation))
    }
}

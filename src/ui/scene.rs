//! What the panes read while a frame is drawn.

use super::timeline::Timeline;
use super::tools::{Selection, Tools};
use crate::audio::Status;
use crate::calibration::Calibration;
use crate::engine::{LiveRequest, MeasureRequest, Snapshot, Take};
use crate::measure::contents::{Contents, ContentsGauge, ContentsRecipe};
use crate::measure::findings::{Findings, FindingsGauge};
use crate::measure::loudest::PerChannel;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings, Settings};
use crate::units::{Frame, Span};
use crate::workspace::{Annotation, AnnotationId, Recent, TakeWork, Workspace};

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// The take on screen.
    pub(super) take: Option<&'a Take>,
    pub(super) settings: &'a Settings,
    pub(super) timeline: &'a Timeline,
    pub(super) tools: &'a Tools,
    pub(super) workspace: &'a Workspace,
    /// Whether the pointer or the playhead was on the spectrogram in the last frame.
    pub(super) has_probe: bool,
}

impl<'a> Scene<'a> {
    pub(super) fn channel_count(&self) -> usize {
        self.take.map_or(0, |take| take.tape.format().channels)
    }

    /// The analysis settings, with the loudest in place of all channels or of one that this take doesn't have.
    pub(super) fn analysis(&self) -> AnalysisSettings {
        AnalysisSettings { channel: self.channel_among(self.channel_count()), ..self.settings.analysis }
    }

    fn channel_among(&self, count: usize) -> Channel {
        let chosen = self.settings.analysis.channel;
        if !self.settings.display.all_channels && chosen.check(count).is_ok() {
            chosen
        } else {
            Channel::Loudest
        }
    }

    /// The channel of each lane, from the top down.
    pub(super) fn lanes(&self) -> Vec<Channel> {
        match self.channel_count() {
            count @ 2.. if self.settings.display.all_channels => (0..count).map(Channel::Index).collect(),
            _ => vec![self.analysis().channel],
        }
    }

    /// The display settings, with the zoom and the automatic range applied.
    pub(super) fn display(&self) -> DisplaySettings {
        let display = self.timeline.zoomed(self.settings.display);
        let fitted = self.tools.fitted_range.filter(|_| display.auto_range);
        DisplaySettings { range: fitted.unwrap_or(display.range), ..display }
    }

    /// Whether the take on screen is the one that is being captured.
    pub(super) fn shows_input(&self) -> bool {
        self.take.is_none_or(|take| {
            self.snapshot.take.as_ref().is_some_and(|live| live.tape.id() == take.tape.id())
        })
    }

    /// Whether the meters and the side spectrum show the moment under the cursor, and not the present.
    pub(super) fn follows_cursor(&self) -> bool {
        !self.shows_input() || !self.timeline.is_live() && self.has_probe
    }

    /// How the live take's source is doing. A pipe is running until it ends.
    pub(super) fn live_status(&self) -> Option<Status> {
        match &self.snapshot.take {
            Some(take) if take.location.is_some() => Some(Status::Running),
            _ => self.snapshot.status.clone(),
        }
    }

    /// A clip has the name that the workspace gave it.
    pub(super) fn name_of(&self, take: &'a Take) -> &'a str {
        let is_this = |recent: &&Recent| {
            recent.is_clip && take.identity.as_ref().is_some_and(|file| file.is_at(&recent.location))
        };
        self.workspace.recent().iter().find(is_this).map_or(&take.name, |clip| &clip.name)
    }

    /// What the user has made on the take on screen.
    pub(super) fn work(&self) -> Option<&'a TakeWork> {
        self.workspace.work_on(self.take?.tape.id())
    }

    /// The annotation that is being edited, if it lies on the take on screen.
    pub(super) fn picked(&self) -> Option<(AnnotationId, &'a Annotation)> {
        let id = self.tools.picked?;
        Some((id, self.work()?.annotations.get(&id)?))
    }

    /// The selection, if it lies on the take on screen and some of it is still kept.
    pub(super) fn selection(&self) -> Option<Selection> {
        let tape = &self.take?.tape;
        self.tools.selection.filter(|selection| {
            selection.tape == tape.id()
                && !selection.span.intersect(tape.span()).is_empty()
                && selection.channel.check(tape.format().channels).is_ok()
        })
    }

    /// Everything in view, as a selection.
    pub(super) fn view_as_selection(&self) -> Option<Selection> {
        let tape = &self.take?.tape;
        let [left, right] = self.timeline.edges().map(|edge| Frame(edge.round() as i64));
        let axis = self.display().axis(tape.format().rate);
        Some(Selection {
            tape: tape.id(),
            channel: self.analysis().channel,
            span: Span::new(left, right).intersect(tape.span()),
            band: [axis.low, axis.high],
        })
    }

    /// The selection, or else what is in view, unless that holds no audio.
    pub(super) fn selection_or_view(&self) -> Option<Selection> {
        self.selection().or(self.view_as_selection()).filter(|selection| !selection.span.is_empty())
    }

    /// The analysis settings, with the channel that is measured: the selection's, or else the one on screen.
    pub(super) fn measured(&self) -> AnalysisSettings {
        let analysis = self.analysis();
        AnalysisSettings {
            channel: self.selection().map_or(analysis.channel, |selection| selection.channel),
            ..analysis
        }
    }

    /// Whether the measured readings may each come from another channel.
    pub(super) fn compares_channels(&self) -> bool {
        self.measured().channel.parts(self.channel_count()).len() > 1
    }

    /// The calibration of the channel that is measured.
    pub(super) fn calibration(&self) -> Calibration {
        self.calibration_of(self.measured().channel)
    }

    /// The calibration of a channel of the take on screen.
    pub(super) fn calibration_of(&self, channel: Channel) -> Calibration {
        self.take.map(|take| self.calibration_on(take, channel)).unwrap_or_default()
    }

    pub(super) fn lane_calibrations(&self) -> Vec<Calibration> {
        self.lanes().into_iter().map(|lane| self.calibration_of(lane)).collect()
    }

    /// The calibration of the colour bar, and of the other scales that the lanes share.
    pub(super) fn scale_calibration(&self) -> Calibration {
        Calibration::shared(&self.lane_calibrations())
    }

    fn calibration_on(&self, take: &Take, channel: Channel) -> Calibration {
        let stored = self.stored_calibration(take, channel);
        if self.was_launched_with(take) { self.settings.given_calibration.clone().or(stored) } else { stored }
    }

    /// An input's is in the settings, and a file's or a pipe's in the workspace.
    pub(super) fn stored_calibration(&self, take: &Take, channel: Channel) -> Calibration {
        let channel = own_channel(take, channel);
        match take.location {
            None => self.settings.calibrations.get(&take.source, channel),
            Some(_) => self
                .workspace
                .work_on(take.tape.id())
                .and_then(|work| work.calibrations.get(&channel).cloned())
                .unwrap_or_default(),
        }
    }

    pub(super) fn was_launched_with(&self, take: &Take) -> bool {
        self.tools.launched_with.as_ref() == Some(&take.source)
    }

    pub(super) fn live_request(&self) -> LiveRequest {
        let analysis = self.analysis();
        let response =
            self.snapshot.take.as_ref().and_then(|take| self.calibration_on(take, analysis.channel).response);
        LiveRequest { analysis, lanes: self.lanes(), response }
    }

    /// Every open file is looked through in the background, whether or not it is on screen.
    pub(super) fn findings_request(&self, take: &Take) -> Option<MeasureRequest> {
        let channel = self.channel_among(take.tape.format().channels);
        take.is_file.then(|| MeasureRequest::new::<FindingsGauge>(take.tape.id(), channel).in_background())
    }

    /// What the file on screen shows as a whole, once it has been measured.
    pub(super) fn findings(&self) -> Option<Findings> {
        *self.snapshot.reading::<FindingsGauge>(&self.findings_request(self.take?)?).result?
    }

    pub(super) fn contents_request(&self) -> Option<MeasureRequest> {
        let Selection { tape, channel, span, band } = self.selection()?;
        let transform = self.analysis().transform(self.take?.tape.format().rate);
        let recipe =
            ContentsRecipe { channel, band, transform, response: self.calibration_of(channel).response };
        Some(MeasureRequest::new::<PerChannel<ContentsGauge>>(tape, recipe).within(span))
    }

    /// What the selection holds, once it has been measured.
    pub(super) fn contents(&self) -> Option<Contents> {
        *self.snapshot.reading::<PerChannel<ContentsGauge>>(&self.contents_request()?).result?
    }
}

/// The mix or the loudest of one channel is that channel.
pub(super) fn own_channel(take: &Take, channel: Channel) -> Channel {
    if take.tape.format().channels == 1 { Channel::Index(0) } else { channel }
}

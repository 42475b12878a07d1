//! Which calibration belongs to the audio on screen.

mod panel;

pub(super) use self::panel::ui;
use super::screen::Scene;
use crate::audio::Status;
use crate::engine::{Responses, Take};
use crate::settings::Channel;
use crate::settings::calibration::{Calibration, Calibrations, Response};

/// What the window keeps of calibration for one run.
#[derive(Default)]
pub(super) struct Calibrating {
    /// Those of files and pipes. An input's are in the settings.
    of_files: Calibrations,
    /// The id of the source that the window was launched with, to which the command line's flags apply.
    launched_with: Option<String>,
    pub(super) panel: panel::Panel,
}

impl Scene<'_> {
    /// The calibration of what the dock measures: the selection's channel, or else the one on screen.
    pub(super) fn calibration(&self) -> Calibration {
        self.calibration_of(self.calibrated_channel())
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

    /// The responses that the engine needs for the meters, the cursor and the selection.
    pub(super) fn responses(&self) -> Responses {
        let live = self.snapshot.take.iter().map(|take| (take, self.analysis().channel));
        let channels = self.lanes().into_iter().chain([self.calibrated_channel()]);
        let shown = channels.filter_map(|channel| Some((self.take?, channel)));
        let entry = |(take, channel): (&Take, _)| {
            Some((take.tape.id(), channel, self.calibration_on(take, channel).response?))
        };
        Responses(live.chain(shown).filter_map(entry).collect())
    }

    /// Takes in what has happened since the last frame, whether or not the panel is open.
    pub(super) fn follow_calibration(&mut self) {
        if self.tools.calibrating.launched_with.is_none() {
            // If the first input fails, the flags aren't passed on to the next.
            let has_failed = matches!(self.snapshot.status, Some(Status::Failed(_)));
            let first = self.snapshot.takes.first().map(|take| take.source.clone());
            self.tools.calibrating.launched_with = first.or(has_failed.then(String::new));
        }
        panel::follow(self);
    }

    fn calibrated_channel(&self) -> Channel {
        self.selection().map_or(self.analysis().channel, |selection| selection.channel)
    }

    fn calibration_on(&self, take: &Take, channel: Channel) -> Calibration {
        let kept = if take.location.is_some() {
            &self.tools.calibrating.of_files
        } else {
            &self.settings.calibrations
        };
        let own = kept.get(&take.source, own_channel(take, channel));
        if self.was_launched_with(take) { self.settings.given_calibration.clone().or(own) } else { own }
    }

    fn was_launched_with(&self, take: &Take) -> bool {
        self.tools.calibrating.launched_with.as_ref() == Some(&take.source)
    }

    fn set_spl_offset(&mut self, take: &Take, channel: Channel, offset: Option<f64>) {
        self.edit_calibration(take, channel, |calibration| calibration.spl_offset = offset);
        if self.was_launched_with(take) {
            self.settings.given_calibration.spl_offset = None;
        }
    }

    fn set_response(&mut self, take: &Take, channel: Channel, response: Option<Response>) {
        self.edit_calibration(take, channel, |calibration| calibration.response = response);
        if self.was_launched_with(take) {
            self.settings.given_calibration.response = None;
        }
    }

    fn edit_calibration(&mut self, take: &Take, channel: Channel, edit: impl FnOnce(&mut Calibration)) {
        let kept = match take.location {
            Some(_) => &mut self.tools.calibrating.of_files,
            None => &mut self.settings.calibrations,
        };
        kept.edit(&take.source, own_channel(take, channel), edit);
    }
}

/// The mix or the loudest of one channel is that channel.
fn own_channel(take: &Take, channel: Channel) -> Channel {
    if take.tape.format().channels == 1 { Channel::Index(0) } else { channel }
}

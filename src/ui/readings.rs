//! What the meters, the side spectrum and the selection ask of the engine, and what it has answered.

use std::sync::Arc;

use super::scene::Scene;
use super::tools::Selection;
use crate::engine::{LiveRequest, MeasureRequest, Take};
use crate::measure::bands::meters::{BandReading, BandReadings};
use crate::measure::contents::{Contents, ContentsGauge, ContentsRecipe};
use crate::measure::findings::{Findings, FindingsGauge};
use crate::measure::loudest::PerChannel;
use crate::measure::profile::{Profile, ProfileGauge, ProfileRecipe};
use crate::measure::spectrum::Spectrum;
use crate::settings::{AnalysisSettings, Channel};
use crate::units::{Frame, Hz, Span};

/// What the meters and the side spectrum show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Metered {
    Input,
    Playhead,
    Cursor,
    Selection,
    View,
}

impl Scene<'_> {
    pub(super) fn metered(&self) -> Metered {
        if self.shows_input() && self.viewing.is_live() {
            Metered::Input
        } else if self.player().is_some() {
            Metered::Playhead
        } else if self.is_pointed_at && self.snapshot.cursor.is_some() {
            Metered::Cursor
        } else if self.selection().is_some() {
            Metered::Selection
        } else {
            Metered::View
        }
    }

    pub(super) fn band_readings(&self) -> BandReadings {
        match self.metered() {
            Metered::Input => self.snapshot.live.bands,
            Metered::Playhead | Metered::Cursor => {
                self.snapshot.cursor.as_ref().map(|reading| reading.bands).unwrap_or_default()
            }
            Metered::Selection | Metered::View => {
                let levels =
                    self.profile(self.measured().channel).map(|profile| profile.bands).unwrap_or_default();
                levels.map(|level| level.map(|level| BandReading { bar: level, digits: level, held: level }))
            }
        }
    }

    /// The spectrum beside a lane.
    pub(super) fn side_spectrum(&self, channel: Channel) -> Option<Spectrum> {
        let tape = self.take?.tape.id();
        let probed = self
            .snapshot
            .cursor
            .as_ref()
            .filter(|reading| (reading.probe.key.tape, reading.probe.key.channel) == (tape, channel));
        match (self.metered(), probed) {
            (Metered::Input, _) => self.snapshot.live.spectra.get(&channel).cloned(),
            (Metered::Playhead | Metered::Cursor, Some(reading)) => Some(reading.spectrum.clone()),
            _ => self.profile(channel)?.spectrum,
        }
    }

    /// The selection or the view. It stays asked for under the cursor, so that it is there when that leaves.
    pub(super) fn profile_request(&self, channel: Channel) -> Option<MeasureRequest> {
        let take = self.take.filter(|_| !self.viewing.is_live())?;
        let scale = take.tape.format().rate.hz()
            / self.snapshot.find_take(self.viewing.tape()?)?.tape.format().rate.hz();
        let [left, right] = self.viewing.edges().map(|edge| Frame((edge * scale).round() as i64));
        let view = self.viewing.is_at_rest().then(|| Span::new(left, right));
        let span = self.selection().map(|selection| selection.span).or(view)?;
        let recipe = ProfileRecipe {
            analysis: AnalysisSettings { channel, ..self.settings.analysis },
            response: self.calibration_of(channel).response,
        };
        Some(
            MeasureRequest::new::<PerChannel<ProfileGauge>>(take.tape.id(), recipe)
                .within(span)
                .in_background(),
        )
    }

    fn profile(&self, channel: Channel) -> Option<Profile> {
        Arc::unwrap_or_clone(
            self.snapshot.reading::<PerChannel<ProfileGauge>>(&self.profile_request(channel)?).result?,
        )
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
        let rate = self.take?.tape.format().rate;
        let (band, transform) = (band.unwrap_or([Hz(0.0), rate.nyquist()]), self.analysis().transform(rate));
        let recipe =
            ContentsRecipe { channel, band, transform, response: self.calibration_of(channel).response };
        Some(MeasureRequest::new::<PerChannel<ContentsGauge>>(tape, recipe).within(span))
    }

    /// What the selection holds, once it has been measured.
    pub(super) fn contents(&self) -> Option<Contents> {
        *self.snapshot.reading::<PerChannel<ContentsGauge>>(&self.contents_request()?).result?
    }
}

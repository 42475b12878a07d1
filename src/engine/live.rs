//! The measurements that follow the end of a take.

use std::sync::Arc;

use crate::analysis::health::{Health, HealthWatch};
use crate::analysis::loudest::PerChannel;
use crate::analysis::meters::{BandReadings, Meters};
use crate::analysis::spectrum::{LiveSpectrum, Spectrum};
use crate::backend::Compute;
use crate::settings::calibration::Response;
use crate::settings::{AnalysisSettings, Channel};
use crate::tape::Tape;

/// The readings of this moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveReadings {
    pub(crate) bands: BandReadings,
    spectra: Vec<(Channel, Spectrum)>,
    pub(crate) health: Health,
}

impl LiveReadings {
    pub(crate) fn spectrum_of(&self, channel: Channel) -> Option<&Spectrum> {
        self.spectra.iter().find(|(known, _)| *known == channel).map(|(_, spectrum)| spectrum)
    }
}

pub(super) struct Live {
    pub(super) tape: Arc<Tape>,
    settings: AnalysisSettings,
    response: Option<Response>,
    meters: PerChannel<Meters>,
    spectra: Vec<(Channel, PerChannel<LiveSpectrum>)>,
    health: HealthWatch,
}

impl Live {
    pub(super) fn new(tape: Arc<Tape>, settings: AnalysisSettings) -> Self {
        Self {
            meters: meters(&tape, &settings, None),
            response: None,
            spectra: Vec::new(),
            health: HealthWatch::new(&tape),
            tape,
            settings,
        }
    }

    /// Takes in new audio. Returns whether there may be more.
    pub(super) fn advance(
        &mut self,
        settings: AnalysisSettings,
        response: Option<&Response>,
        lanes: &[Channel],
        compute: &mut Compute,
    ) -> bool {
        let old = std::mem::replace(&mut self.settings, settings);
        if (old.channel, old.crossovers, self.response.as_ref())
            != (settings.channel, settings.crossovers, response)
        {
            self.response = response.cloned();
            self.meters = meters(&self.tape, &settings, response);
        }
        let has_same_lanes = self.spectra.iter().map(|(channel, _)| channel).eq(lanes);
        if !has_same_lanes || (AnalysisSettings { crossovers: settings.crossovers, ..old }) != settings {
            let spectrum = |&channel| {
                let of_part =
                    |channel| LiveSpectrum::new(&self.tape, &AnalysisSettings { channel, ..settings });
                (channel, PerChannel::new(channel, self.tape.format().channels, of_part))
            };
            self.spectra = lanes.iter().map(spectrum).collect();
        }
        self.health.advance(&self.tape);
        let spectra = self.spectra.iter_mut().flat_map(|(_, parts)| parts.iter_mut());
        spectra.for_each(|spectrum| spectrum.advance(&self.tape, compute));
        self.meters.iter_mut().fold(false, |has_more, meters| meters.advance(&self.tape, compute) | has_more)
    }

    pub(super) fn reset_peak(&mut self) {
        self.health.reset_peak(&self.tape);
    }

    pub(super) fn readings(&self) -> LiveReadings {
        LiveReadings {
            bands: self.meters.greatest(Meters::readings),
            spectra: self
                .spectra
                .iter()
                .filter_map(|(channel, live)| Some((*channel, live.greatest(LiveSpectrum::spectrum)?)))
                .collect(),
            health: self.health.health().clone(),
        }
    }
}

fn meters(tape: &Tape, settings: &AnalysisSettings, response: Option<&Response>) -> PerChannel<Meters> {
    let of_part = |channel| Meters::new(tape, channel, settings.crossovers).corrected(response);
    PerChannel::new(settings.channel, tape.format().channels, of_part)
}

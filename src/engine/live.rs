//! The measurements that follow the end of a take.

use std::sync::Arc;

use crate::analysis::health::{Health, HealthWatch};
use crate::analysis::meters::{BandReadings, Meters};
use crate::analysis::spectrum::{LiveSpectrum, Spectrum};
use crate::backend::Compute;
use crate::settings::AnalysisSettings;
use crate::tape::Tape;

/// The readings of this moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveReadings {
    pub(crate) bands: BandReadings,
    pub(crate) spectrum: Option<Spectrum>,
    pub(crate) health: Health,
}

pub(super) struct Live {
    tape: Arc<Tape>,
    settings: AnalysisSettings,
    meters: Meters,
    spectrum: LiveSpectrum,
    health: HealthWatch,
}

impl Live {
    pub(super) fn new(tape: Arc<Tape>, settings: AnalysisSettings) -> Self {
        Self {
            meters: Meters::new(&tape, settings.channel, settings.crossovers),
            spectrum: LiveSpectrum::new(&tape, &settings),
            health: HealthWatch::new(&tape),
            tape,
            settings,
        }
    }

    /// Takes in new audio. Returns whether there may be more.
    pub(super) fn advance(&mut self, settings: AnalysisSettings, compute: &mut Compute) -> bool {
        let old = std::mem::replace(&mut self.settings, settings);
        if (old.channel, old.crossovers) != (settings.channel, settings.crossovers) {
            self.meters = Meters::new(&self.tape, settings.channel, settings.crossovers);
        }
        if (AnalysisSettings { crossovers: settings.crossovers, ..old }) != settings {
            self.spectrum = LiveSpectrum::new(&self.tape, &settings);
        }
        self.health.advance(&self.tape);
        self.spectrum.advance(&self.tape, compute);
        self.meters.advance(&self.tape, compute)
    }

    pub(super) fn reset_peak(&mut self) {
        self.health.reset_peak(&self.tape);
    }

    pub(super) fn readings(&self) -> LiveReadings {
        LiveReadings {
            bands: self.meters.readings(),
            spectrum: self.spectrum.spectrum(),
            health: self.health.health().clone(),
        }
    }
}

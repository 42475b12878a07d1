//! The band levels and the mean spectrum of a span, for the meters and the side spectrum.

use std::sync::Arc;

use super::average::Average;
use super::bands::Bands;
use super::loudest::{Greatest, HasChannel};
use super::spectrum::Spectrum;
use super::{Gauge, Measurement};
use crate::backend::Compute;
use crate::calibration::ResponseCurve;
use crate::settings::{AnalysisSettings, Channel};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Frames};

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub(crate) bands: [Option<Db>; 3],
    pub(crate) spectrum: Option<Spectrum>,
}

impl Greatest for Profile {
    fn greater(self, other: Self) -> Self {
        Self { bands: self.bands.greater(other.bands), spectrum: self.spectrum.greater(other.spectrum) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ProfileRecipe {
    pub(crate) analysis: AnalysisSettings,
    /// It is undone in the bands.
    pub(crate) response: Option<ResponseCurve>,
}

impl HasChannel for ProfileRecipe {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.analysis.channel
    }
}

pub(crate) struct ProfileGauge {
    bands: Bands,
    average: Average,
}

impl Measurement for ProfileGauge {
    /// `None` until all of the span has been read.
    type Result = Option<Profile>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.bands.add(compute, tape, end);
        self.average.add(compute, tape, end);
    }

    fn needed_from(&self) -> Frame {
        self.bands.needed_from().min(self.average.needed_from())
    }

    fn finish(self, compute: &Compute, tape: &Tape, end: Frame) -> Option<Profile> {
        let spectrum = self.average.finish(compute, tape, end).map(|mean| Spectrum {
            bins: mean.transform.bins(tape.format().rate),
            powers: Arc::new(mean.powers),
            held: None,
        });
        Some(Profile { bands: self.bands.finish(compute, tape, end).map(|band| band.dbfs), spectrum })
    }
}

impl Gauge for ProfileGauge {
    type Settings = ProfileRecipe;

    fn start(
        ProfileRecipe { analysis, response }: &ProfileRecipe,
        Format { rate, .. }: Format,
        start: Frame,
    ) -> Self {
        // Like the live meters, the bands keep to the default transform.
        let plain = AnalysisSettings {
            channel: analysis.channel,
            crossovers: analysis.crossovers,
            ..Default::default()
        };
        let transform = analysis.transform(rate);
        Self {
            bands: Bands::new(&plain, rate, start).corrected(response.as_ref()),
            average: Average::new(transform, Frames::of(transform.size / 2), analysis.channel, start),
        }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Option<Profile> {
        None
    }
}

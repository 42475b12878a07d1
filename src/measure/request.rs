//! What a measurement is asked to measure with.

use clap::{ArgMatches, FromArgMatches};

use crate::calibration::Calibration;
use crate::dsp::Weighting;
use crate::settings::AnalysisSettings;
use crate::tape::Format;
use crate::units::{Frame, Hz};

/// The flags that several measurements take.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum SharedFlag {
    Calibration,
    SplOffset,
    Density,
    Weighting,
}

/// Everything that a measurement may depend on, apart from the audio.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) analysis: AnalysisSettings,
    pub(crate) calibration: Calibration,
    pub(crate) density: bool,
    pub(crate) weighting: Weighting,
    pub(crate) a4: Hz,
    /// Whether everything is asked for, so that audio which doesn't suit one measurement is no failure.
    pub(crate) is_for_all: bool,
    /// The command line, from which each measurement takes its own flags.
    pub(crate) command_line: Option<ArgMatches>,
}

impl Request {
    /// A request with no flags.
    pub(crate) fn new(analysis: AnalysisSettings, calibration: Calibration, a4: Hz) -> Self {
        Self {
            analysis,
            calibration,
            a4,
            density: false,
            weighting: Weighting::default(),
            is_for_all: false,
            command_line: None,
        }
    }

    pub(super) fn flags<F: FromArgMatches + Default>(&self) -> F {
        self.command_line.as_ref().and_then(|matches| F::from_arg_matches(matches).ok()).unwrap_or_default()
    }

    /// A table's title, with the channel that it is of.
    pub(super) fn title(&self, name: &str) -> String {
        format!("{name}, channel {}", self.analysis.channel)
    }
}

/// Where a measurement begins, in audio of this format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub(crate) format: Format,
    pub(crate) frame: Frame,
}

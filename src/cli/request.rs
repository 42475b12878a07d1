//! What `analyze` and `export` are asked to measure with.

use std::path::PathBuf;

use clap::Args;

use super::calibration::CalibrationFlags;
use super::flags::{AnalysisFlags, TuningFlag};
use crate::dsp::{Note, Weighting};
use crate::settings::AnalysisSettings;
use crate::settings::calibration::Calibration;
use crate::settings::octaves::Fraction;
use crate::units::Hz;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Readings")]
pub(super) struct RequestFlags {
    /// Give a spectrum's or a spectrogram's levels per hertz
    #[arg(long)]
    density: bool,
    /// The bands in an octave: 1, 3, 6, 12, 24 or 48
    #[arg(long, value_name = "COUNT", default_value = "3")]
    fraction: Fraction,
    /// The weighting of octaves and the spectrum
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "z|a|c", default_value = "z")]
    weighting: Weighting,
    #[command(flatten)]
    tuning: TuningFlag,
    #[command(flatten)]
    pub(super) calibration: CalibrationFlags,
}

/// Everything that a measurement may depend on.
pub(super) struct Request {
    pub(super) analysis: AnalysisSettings,
    pub(super) density: bool,
    pub(super) fraction: Fraction,
    pub(super) weighting: Weighting,
    pub(super) a4: Hz,
    pub(super) calibration: Calibration,
    /// Where its response came from.
    pub(super) calibration_file: Option<PathBuf>,
}

impl RequestFlags {
    pub(super) fn request(&self, analysis: &AnalysisFlags) -> anyhow::Result<Request> {
        Ok(Request {
            analysis: analysis.settings()?,
            density: self.density,
            fraction: self.fraction,
            weighting: self.weighting,
            a4: self.tuning.a4.unwrap_or(Note::A4),
            calibration: self.calibration.read()?,
            calibration_file: self.calibration.file.clone(),
        })
    }
}

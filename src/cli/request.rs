//! What `analyze` and `export` are asked to measure with.

use std::path::PathBuf;

use clap::Args;

use super::WrongCall;
use super::calibration::CalibrationFlags;
use super::flags::{AnalysisFlags, TuningFlag};
use crate::analysis::transfer::{Pair, TransferRecipe};
use crate::dsp::{Note, Weighting};
use crate::settings::calibration::Calibration;
use crate::settings::distortion::DistortionSettings;
use crate::settings::octaves::Fraction;
use crate::settings::{AnalysisSettings, Channel, Invalid, parse_seconds};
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
    /// The reference channel of a transfer function, whose measured channel is then 2 by default
    #[arg(long, value_name = "CHANNEL", default_value = "1")]
    reference: Channel,
    /// The delay that a transfer function takes out, such as 12.5ms [default: the one it finds]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = parse_delay)]
    delay: Option<f64>,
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
    /// The channels of a transfer function.
    pub(super) pair: Pair,
    pub(super) delay: Option<f64>,
    pub(super) distortion: DistortionSettings,
    pub(super) calibration: Calibration,
    /// Where its response came from.
    pub(super) calibration_file: Option<PathBuf>,
}

impl RequestFlags {
    pub(super) fn request(&self, analysis: &AnalysisFlags) -> anyhow::Result<Request> {
        let (settings, reference) = (analysis.settings()?, self.reference);
        let other = Channel::Index(usize::from(reference != Channel::Index(1)));
        let measured = if analysis.channel.is_some() { settings.channel } else { other };
        Ok(Request {
            analysis: settings,
            pair: Pair { reference, measured, precision: settings.precision },
            delay: self.delay,
            distortion: DistortionSettings::default(),
            density: self.density,
            fraction: self.fraction,
            weighting: self.weighting,
            a4: self.tuning.a4.unwrap_or(Note::A4),
            calibration: self.calibration.read()?,
            calibration_file: self.calibration.file.clone(),
        })
    }
}

impl Request {
    /// Refuses a transfer function from a channel to itself.
    pub(super) fn check_pair(&self) -> Result<(), WrongCall> {
        let Pair { reference, measured, .. } = self.pair;
        let refusal = || WrongCall(format!("channel {measured} can't be both --reference and --channel"));
        (reference != measured).then_some(()).ok_or_else(refusal)
    }
}

fn parse_delay(text: &str) -> Result<f64, Invalid> {
    let (sign, size) = text.trim().strip_prefix(['-', '−']).map_or((1.0, text), |size| (-1.0, size));
    match parse_seconds(size)? {
        seconds @ ..=TransferRecipe::LONGEST_DELAY => Ok(sign * seconds),
        _ => Err(Invalid(format!(
            "a delay is at most {} s; for milliseconds, write 12.5ms",
            TransferRecipe::LONGEST_DELAY
        ))),
    }
}

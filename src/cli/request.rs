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
    /// The bands in an octave: 1, 3, 6, 12, 24 or 48 [default: 3]
    #[arg(long, value_name = "COUNT")]
    fraction: Option<Fraction>,
    /// The weighting of octaves and the spectrum [default: z]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "z|a|c")]
    weighting: Option<Weighting>,
    /// The reference channel of a transfer function, whose measured channel is then 2 by default [default: 1]
    #[arg(long, value_name = "CHANNEL")]
    reference: Option<Channel>,
    /// The delay that a transfer function takes out, such as 12.5ms [default: the one it finds]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = parse_delay)]
    delay: Option<f64>,
    /// Give a transfer function of the direct sound: short treble windows, which leave out late reverberation
    #[arg(long)]
    direct: bool,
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
    pub(super) is_direct: bool,
    pub(super) distortion: DistortionSettings,
    pub(super) calibration: Calibration,
    /// Where its response came from.
    pub(super) calibration_file: Option<PathBuf>,
}

/// Which of the results that have flags of their own a call asks for.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub(super) spectrogram: bool,
    pub(super) spectrum: bool,
    pub(super) octaves: bool,
    pub(super) transfer: bool,
}

impl RequestFlags {
    /// Refuses a flag that would change nothing, so that no one takes a plain level for a weighted one.
    pub(super) fn check_used(
        &self,
        Wanted { spectrogram, spectrum, octaves, transfer }: Wanted,
    ) -> Result<(), WrongCall> {
        [
            (self.density && !(spectrogram || spectrum), "--density", "a spectrogram or a spectrum"),
            (self.weighting.is_some() && !(octaves || spectrum), "--weighting", "octaves or a spectrum"),
            (self.fraction.is_some() && !octaves, "--fraction", "octaves"),
            (self.reference.is_some() && !transfer, "--reference", "a transfer function"),
            (self.delay.is_some() && !transfer, "--delay", "a transfer function"),
            (self.direct && !transfer, "--direct", "a transfer function"),
        ]
        .into_iter()
        .try_for_each(|(is_idle, flag, uses)| WrongCall::if_idle(is_idle, flag, uses))
    }

    pub(super) fn request(&self, analysis: &AnalysisFlags) -> anyhow::Result<Request> {
        let (settings, reference) = (analysis.settings()?, self.reference.unwrap_or(Channel::Index(0)));
        let other = Channel::Index(usize::from(reference != Channel::Index(1)));
        // The loudest is no one signal, so it can't be a part of a pair.
        let measured = if settings.channel == Channel::Loudest { other } else { settings.channel };
        Ok(Request {
            analysis: settings,
            pair: Pair { reference, measured, precision: settings.precision },
            delay: self.delay,
            is_direct: self.direct,
            distortion: DistortionSettings::default(),
            density: self.density,
            fraction: self.fraction.unwrap_or_default(),
            weighting: self.weighting.unwrap_or_default(),
            a4: self.tuning.a4.unwrap_or(Note::A4),
            calibration: self.calibration.read()?,
            calibration_file: self.calibration.file.clone(),
        })
    }
}

impl Request {
    pub(super) fn transfer(&self) -> TransferRecipe {
        TransferRecipe {
            pair: self.pair,
            live_seconds: None,
            held_delay: self.delay,
            is_direct: self.is_direct,
        }
    }

    /// Refuses a transfer function from a channel to itself.
    pub(super) fn check_pair(&self) -> Result<(), WrongCall> {
        let Pair { reference, measured, .. } = self.pair;
        if reference == Channel::Loudest {
            return Err(WrongCall("--reference is one signal: mix, side or a number from 1".to_owned()));
        }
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

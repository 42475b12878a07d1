//! `--calibration` and `--spl-offset`, and the fields that the offset adds to levels and bands.

use std::f64::consts::SQRT_2;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::{WrongCall, terminal};
use crate::analysis::bands::BandLevel;
use crate::analysis::levels::ChannelLevel;
use crate::settings::calibration::{Calibration, Response, parse_spl_offset};
use crate::units::Db;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Calibration")]
pub(super) struct CalibrationFlags {
    /// A measurement microphone's response file, which is subtracted from the levels
    #[arg(long = "calibration", id = "calibration", value_name = "FILE")]
    pub(super) file: Option<PathBuf>,
    /// The dB SPL at 0 dBFS, to give levels in dB SPL
    #[arg(long, value_name = "DB", allow_hyphen_values = true, value_parser = parse_spl_offset)]
    pub(super) spl_offset: Option<f64>,
}

impl CalibrationFlags {
    /// Reads the file, and says what the user should know of it.
    pub(super) fn read(&self) -> anyhow::Result<Calibration> {
        let response = self.file.as_deref().map(Response::read).transpose()?;
        for response in response.iter() {
            response
                .remarks()
                .iter()
                .for_each(|remark| terminal::note(&format!("{}: {remark}", response.name())));
        }
        Ok(Calibration { spl_offset: self.spl_offset, response })
    }

    /// Refuses `--calibration` where it would change nothing. `uses` names what it does change.
    pub(super) fn check_file(&self, applies: bool, uses: &str) -> Result<(), WrongCall> {
        WrongCall::if_idle(!applies && self.file.is_some(), "--calibration", uses)
    }

    /// Likewise for `--spl-offset`.
    pub(super) fn check_offset(&self, applies: bool, uses: &str) -> Result<(), WrongCall> {
        WrongCall::if_idle(!applies && self.spl_offset.is_some(), "--spl-offset", uses)
    }
}

/// A channel's levels, and the same in dB SPL if there is an offset.
#[derive(Serialize)]
pub(super) struct ChannelReading {
    #[serde(flatten)]
    pub(super) level: ChannelLevel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rms_db_spl: Option<Db>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) peak_db_spl: Option<Db>,
}

impl ChannelReading {
    pub(super) fn all(levels: Vec<ChannelLevel>, offset: Option<f64>) -> Vec<Self> {
        // The offset is a full-scale sine's RMS pressure, and its peak pressure lies higher.
        let crest = Db::from_amplitude(SQRT_2).0;
        let reading = |level: ChannelLevel| Self {
            level,
            rms_db_spl: offset.map(|offset| level.rms_dbfs.raised(offset)),
            peak_db_spl: offset.map(|offset| level.peak_dbfs.raised(offset + crest)),
        };
        levels.into_iter().map(reading).collect()
    }
}

/// A band's level, and the same in dB SPL if there is an offset.
#[derive(Serialize)]
pub(super) struct BandReading {
    #[serde(flatten)]
    pub(super) level: BandLevel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) db_spl: Option<Option<Db>>,
}

impl BandReading {
    pub(super) fn all(levels: [BandLevel; 3], offset: Option<f64>) -> [Self; 3] {
        levels.map(|level| Self { level, db_spl: offset.map(|offset| Some(level.dbfs?.raised(offset))) })
    }
}

//! `--calibration` and `--spl-offset`.

use std::path::PathBuf;

use clap::Args;

use super::terminal;
use crate::calibration::{Calibration, ResponseCurve, parse_spl_offset};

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
        let response = self.file.as_deref().map(ResponseCurve::read).transpose()?;
        for response in response.iter() {
            response
                .remarks()
                .iter()
                .for_each(|remark| terminal::note(&format!("{}: {remark}", response.name())));
        }
        Ok(Calibration { spl_offset: self.spl_offset, response })
    }
}

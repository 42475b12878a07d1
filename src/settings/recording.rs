//! How a recording is written, and how one into a folder is split and pruned.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::parse_bytes;
use crate::invalid::Invalid;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Container {
    #[default]
    Wav,
    Flac,
}

#[derive(
    Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
pub(crate) enum Depth {
    #[serde(rename = "16")]
    #[value(name = "16")]
    #[strum(to_string = "16-bit")]
    Integer16 = 16,
    #[serde(rename = "24")]
    #[value(name = "24")]
    #[strum(to_string = "24-bit")]
    Integer24 = 24,
    #[serde(rename = "32")]
    #[value(name = "32")]
    #[strum(to_string = "32-bit float")]
    Float32 = 32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RecordingSettings {
    pub(crate) format: Container,
    /// Without one, nothing of the input is lost.
    pub(crate) bits: Option<Depth>,
    pub(crate) split_seconds: f64,
    /// Deleting is asked for anew in every run.
    #[serde(skip)]
    pub(crate) keep_bytes: Option<u64>,
}

impl Default for RecordingSettings {
    fn default() -> Self {
        Self { format: Container::Wav, bits: None, split_seconds: 3600.0, keep_bytes: None }
    }
}

impl RecordingSettings {
    /// These with the format that a name's ending asks for.
    pub(crate) fn for_file(self, path: &Path) -> Self {
        let is_flac = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("flac"));
        Self { format: if is_flac { Container::Flac } else { Container::Wav }, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        if !(1.0..=86_400.0).contains(&self.split_seconds) || self.split_seconds.fract() != 0.0 {
            return Err(Invalid("files are split every 1 s to 24 h, in whole seconds".to_owned()));
        }
        Ok(())
    }
}

/// Reads the size to keep. It needs its unit, since `50` for 50 GB would delete nearly everything.
pub(crate) fn parse_keep(text: &str) -> Result<u64, Invalid> {
    let bytes = parse_bytes(text)?;
    let refusal = || Invalid(format!("{text:?} needs a unit, as in 50GB"));
    text.trim().ends_with(char::is_alphabetic).then_some(bytes).ok_or_else(refusal)
}

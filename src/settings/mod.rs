//! The choices that a user makes. A value of one of these types is always valid.

mod analysis;
pub(crate) mod calibration;
mod channel;
mod crossovers;
mod device;
mod display;
pub(crate) mod distortion;
mod folder;
pub(crate) mod generator;
mod history;
pub(crate) mod loudness;
pub(crate) mod octaves;
mod preset;
#[cfg(test)]
mod properties;
mod quantity;
pub(crate) mod spectrum;
mod store;
mod tilt;
pub(crate) mod transfer;
mod transform;

pub(crate) use analysis::{AnalysisSettings, Step};
pub(crate) use channel::Channel;
pub(crate) use crossovers::Crossovers;
pub(crate) use device::{DeviceChoice, InputChoice};
pub(crate) use display::{DisplaySettings, FrequencyRange, LevelRange, Mode, Palette};
pub(crate) use folder::cache_folder;
pub(crate) use history::{HistorySettings, parse_bytes, parse_history};
pub(crate) use preset::Preset;
pub(crate) use quantity::{parse_hz, parse_pair, parse_seconds};
pub(crate) use store::{InputSettings, Settings, Store};
pub(crate) use tilt::Tilt;
pub(crate) use transform::{FftSize, Precision, Transform};

/// Why a setting was refused, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Invalid(pub(crate) String);

/// Stores a setting as the text that the command line takes for it, so that one parser checks both.
macro_rules! stored_as_text {
    ($setting:ty) => {
        impl serde::Serialize for $setting {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $setting {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
use stored_as_text;

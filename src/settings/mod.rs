//! The choices that a user makes. A value of one of these types is always valid.

mod all;
mod analysis;
mod calibrations;
mod channel;
mod crossovers;
mod device;
mod display;
mod text;

mod folder;
pub(crate) mod generator;
mod history;

mod playback;
mod preset;
mod quantity;
mod recording;
#[cfg(test)]
mod tests;
mod window;

mod file;
mod sections;
mod tilt;

mod transform;

pub(crate) use all::{InputSettings, Settings};
pub(crate) use analysis::{AnalysisSettings, Step};
pub(crate) use calibrations::Calibrations;
pub(crate) use channel::Channel;
pub(crate) use crossovers::Crossovers;
pub(crate) use device::{DeviceChoice, InputChoice};
pub(crate) use display::{DisplaySettings, FrequencyRange, LevelRange, Mode, Palette};
pub(crate) use file::SettingsFile;
pub(crate) use folder::{cache_folder, data_folder};
pub(crate) use history::{HistorySettings, parse_bytes, parse_history};
pub(crate) use playback::PlaybackSettings;
pub(crate) use preset::{Look, Preset};
pub(crate) use quantity::{parse_hz, parse_pair, parse_seconds};
pub(crate) use recording::{Container, Depth, RecordingSettings, parse_keep};
pub(crate) use sections::{Section, Sections};
pub(crate) use tilt::Tilt;
pub(crate) use transform::{FftSize, Precision, Transform};
pub(crate) use window::{PlotKind, WindowSettings};

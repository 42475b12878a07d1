//! What passes between the window and the engine.

use std::ops::Range;
use std::sync::Arc;

use super::devices::ComputeStatus;
use super::live::LiveReadings;
use super::{Probe, Reading};
use crate::audio::Status;
use crate::audio::input::Catalog;
use crate::plot::{Layer, LayerKey};
use crate::settings::{AnalysisSettings, DeviceChoice, InputChoice, InputSettings};
use crate::tape::Tape;

/// Something that the engine is asked to do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    /// Start a new take from this input.
    Capture(InputSettings),
    UseDevice(DeviceChoice),
    /// Start listing audio and compute devices.
    ListDevices,
    /// Use these settings for the live readings.
    Analyse(AnalysisSettings),
    /// Analyse these columns, the first most urgently, in place of those asked for before.
    Show(Vec<Wanted>),
    /// Measure what lies under the cursor.
    Probe(Option<Probe>),
    ResetPeak,
    Notify(String),
    Dismiss(String),
}

/// Columns that are on screen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wanted {
    pub(crate) key: LayerKey,
    pub(crate) columns: Range<i64>,
}

/// A tape, and the name of its source.
#[derive(Clone, Debug)]
pub(crate) struct Take {
    pub(crate) tape: Arc<Tape>,
    pub(crate) name: String,
}

/// Everything that the window draws.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    /// The input in use. It is the demo, whatever was chosen, on a system with no input.
    pub(crate) input: InputChoice,
    pub(crate) status: Status,
    pub(crate) take: Option<Take>,
    /// `None` until the audio devices have been listed.
    pub(crate) catalog: Option<Catalog>,
    pub(crate) compute: ComputeStatus,
    pub(crate) live: LiveReadings,
    /// The most recently used first.
    pub(crate) layers: Vec<Layer>,
    pub(crate) reading: Option<Reading>,
    /// Messages that stay until they are dismissed.
    pub(crate) notices: Vec<String>,
}

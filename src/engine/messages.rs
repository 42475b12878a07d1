//! What passes between the window and the engine.

use std::ops::Range;

use super::devices::ComputeStatus;
use super::gauges::{Readings, ShownBy, WishFor, Wishes};
use super::live::LiveReadings;
use super::outputs::OutputStatus;
use super::pitch::{PitchShown, PitchWanted};
use super::{Findings, Generate, GeneratorStatus, Output, Probe, Reading, Responses, Take, WantedGlows};
use crate::analysis::calibrator::Calibrator;
use crate::analysis::persistence::Glow;
use crate::analysis::selection::{Contents, Selection};
use crate::audio::Status;
use crate::audio::file::Location;
use crate::audio::host::Catalog;
use crate::plot::{Layer, LayerKey};
use crate::settings::{
    AnalysisSettings, Channel, DeviceChoice, HistorySettings, InputChoice, InputSettings, Settings,
};
use crate::tape::Usage;

/// What the command line asks of the window.
pub(crate) struct Launch<'a> {
    /// A file to view in place of the input.
    pub(crate) file: Option<Location>,
    /// Changes the saved settings for this run.
    pub(crate) overrides: &'a dyn Fn(&mut Settings) -> anyhow::Result<()>,
    /// Writes a line of news to standard error.
    pub(crate) note: fn(&str),
    /// Writes a warning there.
    pub(crate) warn: fn(&str),
    /// Sets what Ctrl-C, or the system's request to end, does.
    pub(crate) on_interrupt: fn(Response),
}

/// What is done about an interrupt, on any thread.
pub(crate) type Response = Box<dyn Fn() + Send>;

/// Something that the engine is asked to do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    /// Start a new take from this input.
    Capture(InputSettings),
    UseDevice(DeviceChoice),
    /// Start listing audio and compute devices.
    ListDevices,
    /// Load a file or a pipe as a new take.
    Open(Location),
    /// Let go of the file on the tape with this id.
    Close(u64),
    Keep(HistorySettings),
    ClearHistory,
    /// Use these settings for the live readings, with a spectrum for each of these channels.
    Analyse(AnalysisSettings, Vec<Channel>),
    Measure(Option<Selection>),
    /// Undo these responses in the bands and the selection's contents.
    Correct(Responses),
    /// Measure a calibrator's tone.
    Calibrate(WishFor<Calibrator>),
    /// Make something of the tape with this id.
    Start(u64, Output),
    StopListening,
    StopRecording,
    Generate(Generate),
    /// Take these measurements for the dock.
    Gauge(Box<Wishes>),
    Glow(WantedGlows),
    /// Analyse these columns, the first most urgently, in place of those asked for before.
    Show(Vec<Wanted>),
    /// Measure what lies under the cursor.
    Probe(Option<Probe>),
    FollowPitch(Option<PitchWanted>),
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

/// Everything that the window draws.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    /// The input in use. It is the demo, whatever was chosen, on a system with no input.
    pub(crate) input: InputChoice,
    /// `None` while only files and pipes have been opened.
    pub(crate) status: Option<Status>,
    /// The name of a pipe that has sent no audio yet.
    pub(crate) awaited: Option<String>,
    /// The take that is being captured, or is arriving through a pipe.
    pub(crate) take: Option<Take>,
    /// Every take that can be viewed, the oldest first.
    pub(crate) takes: Vec<Take>,
    pub(crate) usage: Usage,
    pub(crate) outputs: OutputStatus,
    pub(crate) generator: GeneratorStatus,
    /// What the selection holds, once it has been measured.
    pub(crate) contents: Option<Contents>,
    /// What the file on screen shows as a whole, once it has been measured.
    pub(crate) findings: Option<Findings>,
    /// `None` until the audio devices have been listed.
    pub(crate) catalog: Option<Catalog>,
    pub(crate) compute: ComputeStatus,
    pub(crate) live: LiveReadings,
    pub(crate) dock: Readings,
    pub(crate) calibrator: ShownBy<Calibrator>,
    /// The lanes' persistence, where it is on.
    pub(crate) glows: Vec<Glow>,
    /// The most recently used first.
    pub(crate) layers: Vec<Layer>,
    pub(crate) reading: Option<Reading>,
    pub(crate) pitch: PitchShown,
    /// Messages that stay until they are dismissed.
    pub(crate) notices: Vec<String>,
}

//! What the window wants to have computed.

use super::MeasureRequest;
use crate::calibration::ResponseCurve;
use crate::measure::spectrum::persistence::PersistenceKey;
use crate::plot::TimeAxis;
use crate::settings::{AnalysisSettings, Channel, Crossovers, HistorySettings};
use crate::spectrogram::{LayerKey, TileRequest};
use crate::tape::TapeId;
use crate::units::Frame;

/// Everything that one frame of the window shows. What it leaves out costs nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FrameRequest {
    pub(crate) history: HistorySettings,
    pub(crate) live: LiveRequest,
    /// The first is the most urgent.
    pub(crate) tiles: Vec<TileRequest>,
    pub(crate) probe: Option<Probe>,
    pub(crate) pitch: Option<PitchRequest>,
    pub(crate) persistence: PersistenceRequest,
    pub(crate) measurements: Vec<MeasureRequest>,
}

/// The meters and the spectra of the present.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LiveRequest {
    pub(crate) analysis: AnalysisSettings,
    /// The channels that get a spectrum.
    pub(crate) lanes: Vec<Channel>,
    /// It is undone in the meters.
    pub(crate) response: Option<ResponseCurve>,
}

/// The column under the cursor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Probe {
    pub(crate) key: LayerKey,
    pub(crate) column: i64,
    pub(crate) crossovers: Crossovers,
    /// It is undone in the bands.
    pub(crate) response: Option<ResponseCurve>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PitchRequest {
    pub(crate) tape: TapeId,
    pub(crate) lanes: Vec<Channel>,
    pub(crate) time: TimeAxis,
    /// What the tuner shows.
    pub(crate) readout: Option<(Channel, Moment)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    Present,
    At(Frame),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PersistenceRequest {
    pub(crate) lanes: Vec<PersistenceKey>,
    /// `None` is the end of the audio.
    pub(crate) moment: Option<Frame>,
}

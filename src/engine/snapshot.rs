//! What the engine shows to the window.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use super::devices::ComputeStatus;
use super::outputs::OutputStatus;
use super::{GeneratorStatus, MeasureRequest, Probe, Reading, Take};
use crate::audio::Status;
use crate::audio::host::Catalog;
use crate::measure::Gauge;
use crate::measure::bands::meters::BandReadings;
use crate::measure::levels::health::Health;
use crate::measure::pitch::{Contour, Pitch};
use crate::measure::spectrum::Spectrum;
use crate::measure::spectrum::persistence::PersistenceImage;
use crate::settings::{Channel, InputChoice};
use crate::spectrogram::Layer;
use crate::tape::{TapeId, Usage};
use crate::units::Frame;

/// Everything that the window draws. It may be some frames older than the last request.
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
    /// `None` until the audio devices have been listed.
    pub(crate) catalog: Option<Catalog>,
    pub(crate) compute: ComputeStatus,
    pub(crate) notices: Vec<Notice>,
    pub(crate) live: LiveReadings,
    /// The most recently used first.
    pub(crate) layers: Vec<Layer>,
    pub(crate) cursor: Option<CursorReading>,
    pub(crate) pitch: PitchReading,
    pub(crate) persistence: Vec<PersistenceImage>,
    pub(super) measurements: Vec<(MeasureRequest, Reading<dyn Any + Send + Sync>)>,
}

impl Snapshot {
    /// What has been found for just this request, and so never for earlier settings.
    pub(crate) fn reading<G: Gauge>(&self, request: &MeasureRequest) -> Reading<G::Result> {
        let found = self.measurements.iter().find(|(known, _)| known == request).map(|(_, reading)| reading);
        Reading {
            result: found.and_then(|reading| reading.result.clone()?.downcast().ok()),
            progress: found.and_then(|reading| reading.progress),
        }
    }
}

/// A message that stays until it is dismissed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub(crate) id: NoticeId,
    pub(crate) text: String,
}

/// A later notice has a greater one.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct NoticeId(pub(super) u64);

/// The readings of this moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveReadings {
    pub(crate) bands: BandReadings,
    pub(crate) spectra: HashMap<Channel, Spectrum>,
    pub(crate) health: Health,
    /// How far the take had got when these were taken.
    #[cfg_attr(not(feature = "benchmarks"), expect(dead_code))]
    pub(crate) end: Frame,
}

/// What a probe found.
#[derive(Clone, Debug)]
pub(crate) struct CursorReading {
    pub(crate) probe: Probe,
    /// The column's windows, pooled as the picture pools them.
    pub(crate) spectrum: Spectrum,
    /// The powers of each channel, when the spectrum is the greatest of several.
    pub(crate) channels: Arc<[Vec<f64>]>,
    pub(crate) bands: BandReadings,
}

/// The pitch that has been found so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct PitchReading {
    pub(crate) tape: TapeId,
    pub(crate) contours: HashMap<Channel, Arc<Contour>>,
    pub(crate) readout: Option<Pitch>,
}

//! Measures the column under the cursor, from the samples and not from the picture.

use std::sync::Arc;
use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::{FrameRequest, Probe};
use crate::engine::snapshot::{CursorReading, Snapshot};
use crate::engine::takes::Takes;
use crate::measure::bands::meters;
use crate::measure::loudest::Greatest;
use crate::measure::spectrum::Spectrum;
use crate::spectrogram::LongColumn;
use crate::tape::Tape;
use crate::units::Span;

/// What any device transforms in a second.
const SAMPLES_PER_SECOND: f64 = 2.5e8;

#[derive(Default)]
pub(super) struct CursorTask {
    probe: Option<Probe>,
    /// An earlier probe's reading stays until the latest one's replaces it.
    reading: Option<CursorReading>,
    work: Option<LongColumn>,
}

impl Task for CursorTask {
    fn follow(&mut self, request: &FrameRequest) {
        self.probe.clone_from(&request.probe);
    }

    fn step(&mut self, takes: &Takes, compute: &Compute, time: Duration) -> bool {
        let subject = self.probe.as_ref().and_then(|probe| Some((probe, takes.tape(probe.key.tape)?)));
        let Some((probe, tape)) =
            subject.filter(|(probe, tape)| probe.key.complete_columns(tape).contains(&probe.column))
        else {
            self.reading = None;
            return false;
        };
        if self.reading.as_ref().is_some_and(|reading| reading.probe == *probe) {
            return false;
        }
        let samples = SAMPLES_PER_SECOND * time.as_secs_f64();
        let channels =
            LongColumn::advance(&mut self.work, (probe.key, probe.column), None, samples, tape, compute);
        self.reading = channels.map(|channels| reading(probe, channels, tape, compute));
        self.reading.is_none()
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.cursor.clone_from(&self.reading);
    }
}

fn reading(probe: &Probe, mut channels: Vec<Vec<f64>>, tape: &Tape, compute: &Compute) -> CursorReading {
    let Probe { key, column, crossovers, ref response } = *probe;
    let powers = channels.iter().cloned().reduce(Vec::greater).unwrap_or_default();
    if channels.len() == 1 {
        channels.clear();
    }
    let spectrum =
        Spectrum { bins: key.transform.bins(tape.format().rate), powers: Arc::new(powers), held: None };
    let windows = key.windows_of(column..column + 1);
    let centres = Span::new(key.grid().centre(windows.start), key.grid().centre(windows.end - 1));
    let bands = meters::around(centres, tape, key.channel, crossovers, response.as_ref(), compute);
    CursorReading { probe: probe.clone(), spectrum, channels: channels.into(), bands }
}

//! Measures the column under the cursor, from the samples and not from the picture.

use std::sync::Arc;

use super::Responses;
use super::long_column::LongColumn;
use crate::analysis::loudest::Greatest;
use crate::analysis::meters::{self, BandReadings};
use crate::analysis::spectrum::Spectrum;
use crate::backend::Compute;
use crate::plot::LayerKey;
use crate::settings::Crossovers;
use crate::tape::Tape;
use crate::units::Span;

/// A column to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub(crate) key: LayerKey,
    pub(crate) column: i64,
    pub(crate) crossovers: Crossovers,
}

/// What a probe found.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) probe: Probe,
    /// The column's windows, pooled as the picture pools them.
    pub(crate) spectrum: Spectrum,
    /// The powers of each channel, when the spectrum is the greatest of several.
    pub(crate) channels: Arc<[Vec<f64>]>,
    pub(crate) bands: BandReadings,
}

/// The latest probe, and its reading once that is ready.
#[derive(Default)]
pub(super) struct Prober {
    pub(super) probe: Option<Probe>,
    /// An earlier probe's reading stays until the latest one's replaces it.
    pub(super) reading: Option<Reading>,
    work: Option<LongColumn>,
}

impl Prober {
    /// Transforms about `samples` samples at most. Returns whether more is left to do.
    pub(super) fn step(
        &mut self,
        samples: f64,
        tape: &Tape,
        responses: &Responses,
        compute: &mut Compute,
    ) -> bool {
        let is_ready = |probe: &Probe| {
            probe.key.tape == tape.id() && probe.key.complete_columns(tape).contains(&probe.column)
        };
        let Some(probe @ Probe { key, column, crossovers }) = self.probe.filter(is_ready) else {
            self.reading = None;
            return false;
        };
        if self.reading.as_ref().is_some_and(|reading| reading.probe == probe) {
            return false;
        }
        let Some(mut channels) =
            LongColumn::advance(&mut self.work, (key, column), None, samples, tape, compute)
        else {
            self.reading = None;
            return true;
        };
        let powers = channels.iter().cloned().reduce(Vec::greater).unwrap_or_default();
        channels.pop_if(|_| key.channel.parts(tape.format().channels).len() == 1);
        let spectrum =
            Spectrum { bins: key.transform.bins(tape.format().rate), powers: Arc::new(powers), held: None };
        let windows = key.windows_of(column..column + 1);
        let centres = Span::new(key.grid().centre(windows.start), key.grid().centre(windows.end - 1));
        let bands = meters::around(
            centres,
            tape,
            key.channel,
            crossovers,
            responses.of(key.tape, key.channel),
            compute,
        );
        self.reading = Some(Reading { probe, spectrum, channels: channels.into(), bands });
        false
    }
}

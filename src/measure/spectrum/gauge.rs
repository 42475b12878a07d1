//! The measurement itself.

use std::sync::Arc;

use super::percentiles::Percentiles;
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::measure::average::{Average, WholeWindows};
use crate::measure::cursor::Extent;
use crate::measure::loudest::{Greatest, HasChannel};
use crate::measure::mean::Mean;
use crate::measure::spectrum::settings::{Averaging, SpectrumSettings};
use crate::measure::trace::{Trace, Tracer};
use crate::measure::{Gauge, Measurement};
use crate::settings::{AnalysisSettings, Channel, Transform};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, SampleRate};

/// Live percentiles look back at least this many seconds, so that a passing sound does pass.
const SHORTEST_LOOK_BACK: f64 = 10.0;

/// What a spectrum depends on. It leaves out what only changes the display.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpectrumRecipe {
    pub(super) transform: Transform,
    pub(super) hop: Frames,
    pub(super) channel: Channel,
    pub(super) averaging: Averaging,
    pub(super) seconds: f64,
    pub(super) has_percentiles: bool,
    pub(super) calibration: Calibration,
}

impl SpectrumRecipe {
    pub(crate) fn new(
        analysis: &AnalysisSettings,
        spectrum: &SpectrumSettings,
        rate: SampleRate,
        calibration: Calibration,
    ) -> Self {
        Self {
            transform: analysis.transform(rate),
            hop: analysis.grid(rate).hop,
            channel: analysis.channel,
            averaging: spectrum.averaging,
            seconds: if spectrum.averaging == Averaging::Endless { 0.0 } else { spectrum.seconds.seconds() },
            has_percentiles: spectrum.percentiles,
            calibration,
        }
    }
}

/// A trace keeps its address for as long as it is unchanged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spectra {
    pub(crate) mean: Arc<Trace>,
    /// The greatest power of any window.
    pub(crate) held: Arc<Trace>,
    /// The 10th, 50th and 90th.
    pub(crate) percentiles: Option<[Arc<Trace>; 3]>,
    /// How much audio has been measured.
    pub(crate) seconds: f64,
}

impl HasChannel for SpectrumRecipe {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

impl Greatest for Spectra {
    fn greater(self, other: Self) -> Self {
        Self {
            mean: self.mean.greater(other.mean),
            held: self.held.greater(other.held),
            percentiles: self.percentiles.greater(other.percentiles),
            ..self
        }
    }
}

pub(crate) struct SpectrumGauge {
    average: Average,
    /// The greatest power of each bin.
    held: Vec<f64>,
    percentiles: Option<Percentiles>,
    tracer: Tracer,
    calibration: Calibration,
    rate: SampleRate,
    hop_seconds: f64,
    /// The last reading, and how many windows there were then.
    latest: Option<(Spectra, usize)>,
    /// The last percentiles, and the time of audio at which the next are due.
    sorted: Option<([Arc<Trace>; 3], f64)>,
}

impl SpectrumGauge {
    fn add_up_to(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        self.average.add_each(compute, tape, extent, |powers| {
            self.held.iter_mut().zip(powers).for_each(|(held, &power)| *held = held.max(power));
            if let Some(percentiles) = &mut self.percentiles {
                percentiles.add(powers);
            }
        });
    }
}

impl Measurement for SpectrumGauge {
    /// `None` until there is a window.
    type Result = Option<Spectra>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.add_up_to(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        self.average.needed_from()
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Option<Spectra> {
        self.add_up_to(compute, tape, Extent::Final(end));
        self.tracer = Tracer::new(self.average.spectrum()?.transform, self.rate, &self.calibration);
        (self.latest, self.sorted) = (None, None);
        self.read(compute, tape, end)
    }
}

impl Gauge for SpectrumGauge {
    type Settings = SpectrumRecipe;

    fn start(recipe: &SpectrumRecipe, Format { rate, .. }: Format, start: Frame) -> Self {
        let (bins, hop_seconds) = (recipe.transform.bin_count(), rate.seconds_from_frames(recipe.hop));
        let windows_in = |seconds: f64| (seconds / hop_seconds).round().max(1.0) as usize;
        let mean = match recipe.averaging {
            Averaging::Exponential => Mean::decaying(bins, (-hop_seconds / recipe.seconds).exp()),
            Averaging::Linear => Mean::moving(bins, windows_in(recipe.seconds)),
            Averaging::Endless => Mean::decaying(bins, 1.0),
        };
        let depth = (recipe.averaging != Averaging::Endless)
            .then(|| windows_in(recipe.seconds.max(SHORTEST_LOOK_BACK)));
        let windows = WholeWindows::new(recipe.transform, recipe.hop, recipe.channel, start);
        Self {
            average: Average::with_mean(mean, windows),
            held: vec![0.0; bins],
            percentiles: recipe.has_percentiles.then(|| Percentiles::new(bins, depth)),
            tracer: Tracer::new(recipe.transform, rate, &recipe.calibration),
            calibration: recipe.calibration.clone(),
            rate,
            hop_seconds,
            latest: None,
            sorted: None,
        }
    }

    fn read(&mut self, compute: &Compute, _: &Tape, _: Frame) -> Option<Spectra> {
        let count = self.average.window_count();
        if count > self.latest.as_ref().map_or(0, |(_, count)| *count) {
            let seconds = count as f64 * self.hop_seconds;
            let trace = |powers: &[f64]| Arc::new(self.tracer.trace(powers));
            if let Some(percentiles) = &self.percentiles
                && self.sorted.as_ref().is_none_or(|(_, due)| seconds >= *due)
            {
                let traces = percentiles.sort(compute).map(|powers| trace(&powers));
                self.sorted = Some((traces, seconds + percentiles.rest()));
            }
            let percentiles = self.sorted.as_ref().map(|(traces, _)| traces.clone());
            let spectra = Spectra {
                mean: trace(&self.average.spectrum()?.powers),
                held: trace(&self.held),
                percentiles,
                seconds,
            };
            self.latest = Some((spectra, count));
        }
        self.latest.as_ref().map(|(spectra, _)| spectra.clone())
    }
}

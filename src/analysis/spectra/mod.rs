//! The Spectrum tab's measurement: each bin's average, maximum and percentiles.

mod mean;
mod percentiles;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use self::mean::Mean;
use self::percentiles::Percentiles;
use super::average::WholeWindows;
use super::gauge::Gauge;
use super::sweep::Measurement;
use super::trace::{Trace, Tracer};
use crate::analysis::loudest::{Greatest, HasChannel};
use crate::backend::{Compute, Job, Values};
use crate::settings::calibration::Calibration;
use crate::settings::spectrum::{Averaging, SpectrumSettings};
use crate::settings::{AnalysisSettings, Channel, Transform};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, SampleRate};

/// Live percentiles look back at least this many seconds, so that a passing sound does pass.
const SHORTEST_LOOK_BACK: f64 = 10.0;

/// What a spectrum depends on. It leaves out what only changes the display.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    transform: Transform,
    hop: Frames,
    channel: Channel,
    averaging: Averaging,
    seconds: f64,
    has_percentiles: bool,
    calibration: Calibration,
}

impl Recipe {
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

impl HasChannel for Recipe {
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
    windows: WholeWindows,
    tally: Tally,
    tracer: Tracer,
    calibration: Calibration,
    rate: SampleRate,
    hop_seconds: f64,
    /// The last reading, and how many windows there were then.
    latest: Option<(Spectra, usize)>,
    /// The last percentiles, and the time of audio at which the next are due.
    sorted: Option<([Arc<Trace>; 3], f64)>,
}

/// Everything that is kept of the windows so far.
struct Tally {
    count: usize,
    mean: Mean,
    held: Vec<f64>,
    percentiles: Option<Percentiles>,
    values: Values,
    powers: Vec<f64>,
}

impl Tally {
    fn add(&mut self, compute: &mut Compute, job: &Job<'_>) {
        compute.run(job, &mut self.values);
        for column in self.values.columns() {
            self.powers.clear();
            self.powers.extend(column);
            self.count += 1;
            self.mean.add(&self.powers);
            self.held.iter_mut().zip(&self.powers).for_each(|(held, &power)| *held = held.max(power));
            self.percentiles.iter_mut().for_each(|percentiles| percentiles.add(&self.powers));
        }
    }
}

impl Measurement for SpectrumGauge {
    /// `None` until there is a window.
    type Result = Option<Spectra>;

    fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        self.windows.advance(tape, end, |job| self.tally.add(compute, &job));
    }

    fn needed_from(&self) -> Frame {
        self.windows.needed_from()
    }

    fn finish(mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> Option<Spectra> {
        self.add(compute, tape, end);
        if let Some(job) = self.windows.stand_in() {
            self.tally.add(compute, &job);
            self.tracer = Tracer::new(job.transform, self.rate, &self.calibration);
        }
        (self.latest, self.sorted) = (None, None);
        self.read(compute, tape, end)
    }
}

impl Gauge for SpectrumGauge {
    type Settings = Recipe;

    fn start(recipe: &Recipe, Format { rate, .. }: Format, start: Frame) -> Self {
        let (bins, hop_seconds) = (recipe.transform.bin_count(), rate.seconds_from_frames(recipe.hop));
        let windows_in = |seconds: f64| (seconds / hop_seconds).round().max(1.0) as usize;
        let mean = match recipe.averaging {
            Averaging::Exponential => Mean::decaying(bins, (-hop_seconds / recipe.seconds).exp()),
            Averaging::Linear => Mean::moving(bins, windows_in(recipe.seconds)),
            Averaging::Endless => Mean::decaying(bins, 1.0),
        };
        let depth = (recipe.averaging != Averaging::Endless)
            .then(|| windows_in(recipe.seconds.max(SHORTEST_LOOK_BACK)));
        let tally = Tally {
            count: 0,
            mean,
            held: vec![0.0; bins],
            percentiles: recipe.has_percentiles.then(|| Percentiles::new(bins, depth)),
            values: Values::default(),
            powers: Vec::new(),
        };
        Self {
            windows: WholeWindows::new(recipe.transform, recipe.hop, recipe.channel, start),
            tally,
            tracer: Tracer::new(recipe.transform, rate, &recipe.calibration),
            calibration: recipe.calibration.clone(),
            rate,
            hop_seconds,
            latest: None,
            sorted: None,
        }
    }

    fn read(&mut self, compute: &mut Compute, _: &Tape, _: Frame) -> Option<Spectra> {
        let Tally { count, mean, held, percentiles, .. } = &self.tally;
        if *count > self.latest.as_ref().map_or(0, |(_, count)| *count) {
            let seconds = *count as f64 * self.hop_seconds;
            let trace = |powers: &[f64]| Arc::new(self.tracer.trace(powers));
            if let Some(percentiles) = percentiles
                && self.sorted.as_ref().is_none_or(|(_, due)| seconds >= *due)
            {
                let traces = percentiles.sort(compute).map(|powers| trace(&powers));
                self.sorted = Some((traces, seconds + percentiles.rest()));
            }
            let percentiles = self.sorted.as_ref().map(|(traces, _)| traces.clone());
            let spectra = Spectra { mean: trace(&mean.powers()), held: trace(held), percentiles, seconds };
            self.latest = Some((spectra, *count));
        }
        self.latest.as_ref().map(|(spectra, _)| spectra.clone())
    }
}

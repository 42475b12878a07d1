//! The present spectrum, with a slowly falling peak hold.

use std::sync::Arc;

use crate::backend::{Compute, Job, Values};
use crate::dsp::{Bins, Grid, Pool};
use crate::measure::loudest::Greatest;
use crate::measure::mean::FAST;
use crate::settings::{AnalysisSettings, Channel, Transform};
use crate::tape::{Signal, Tape};

/// How fast the hold falls, in dB a second.
const HOLD_FALL: f64 = 4.0;
/// The most samples to transform in one step, over all channels. Beyond this the spectrum skips to the present.
const BACKLOG: usize = 1 << 21;

/// A power for each bin.
#[derive(Clone, Debug)]
pub(crate) struct Spectrum {
    pub(crate) bins: Bins,
    pub(crate) powers: Arc<Vec<f64>>,
    /// The greatest recent powers, where time is passing.
    pub(crate) held: Option<Arc<Vec<f64>>>,
}

impl Greatest for Arc<Vec<f64>> {
    fn greater(self, other: Self) -> Self {
        Self::new(self.iter().zip(&*other).map(|(own, other)| own.max(*other)).collect())
    }
}

impl Greatest for Spectrum {
    fn greater(self, other: Self) -> Self {
        Self { powers: self.powers.greater(other.powers), held: self.held.greater(other.held), ..self }
    }
}

/// Follows the end of a take.
pub(crate) struct LiveSpectrum {
    channel: Channel,
    transform: Transform,
    grid: Grid,
    next_window: i64,
    spectrum: Option<Spectrum>,
    values: Values,
}

impl LiveSpectrum {
    pub(crate) fn new(tape: &Tape, settings: &AnalysisSettings) -> Self {
        let rate = tape.format().rate;
        let grid = settings.grid(rate);
        Self {
            channel: settings.channel,
            transform: settings.transform(rate),
            grid,
            next_window: grid.inside(tape.span()).end - 1,
            spectrum: None,
            values: Values::default(),
        }
    }

    /// Takes in the windows that have arrived.
    pub(crate) fn advance(&mut self, tape: &Tape, compute: &Compute) {
        let signal = Signal::from_tape(tape, self.channel);
        let ready = self.grid.inside(signal.span());
        let most = (BACKLOG / self.transform.length / tape.format().channels).max(1) as i64;
        let indices = self.next_window.max(ready.start).max(ready.end - most)..ready.end;
        if indices.is_empty() {
            return;
        }
        self.next_window = indices.end;
        let windows = self.grid.windows(indices);
        if tape.has_gap_in(windows.span(self.transform.size)) {
            self.spectrum = None;
            return;
        }
        compute.run(
            &Job::new(self.transform, signal, windows).pooled(windows.count, Pool::Mean),
            &mut self.values,
        );
        let rate = tape.format().rate;
        let seconds = rate.seconds_from_frames(self.grid.hop * windows.count as i64);
        let Some(Spectrum { powers, held: Some(held), .. }) = &mut self.spectrum else {
            let powers = Arc::new(self.values.column(0).collect::<Vec<_>>());
            self.spectrum =
                Some(Spectrum { bins: self.transform.bins(rate), held: Some(Arc::clone(&powers)), powers });
            return;
        };
        let (share, fall) = (1.0 - (-seconds / FAST).exp(), 10_f64.powf(-HOLD_FALL * seconds / 10.0));
        let bins = Arc::make_mut(powers).iter_mut().zip(Arc::make_mut(held));
        for ((mean, held), power) in bins.zip(self.values.column(0)) {
            // The floor keeps a long silence away from subnormal numbers, which are slow.
            *mean = (*mean + (power - *mean) * share).max(1e-40);
            *held = mean.max(*held * fall);
        }
    }

    /// `None` before the first whole window, and in a gap.
    pub(crate) fn spectrum(&self) -> Option<Spectrum> {
        self.spectrum.clone()
    }
}

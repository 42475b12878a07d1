//! The transfer function from a reference channel to a measured one, with the delay between them taken out.
//!
//! A search with one very long window finds the delay roughly. The channels are aligned by it, and averaged at
//! four window lengths. The longest that the decay calls for gives the impulse response, whose largest peak is the exact delay.

mod cross;
mod impulse;
#[cfg(test)]
mod tests;
mod tiers;

use std::sync::Arc;

use num_complex::Complex64;

use self::cross::CrossSpectrum;
pub(crate) use self::impulse::Impulse;
use self::impulse::{Inverter, clear_peak};
use self::tiers::Tiers;
use super::gauge::Gauge;
use super::sweep::{Ends, Extent, Measurement};
use super::trace::{LevelUnit, Trace, wrapped};
use crate::backend::Compute;
use crate::settings::calibration::Calibration;
use crate::settings::{Channel, Precision};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate};

/// The lengths below are multiples of the shortest window, which is 85 ms at 48 kHz.
const SEARCH_WINDOW: usize = 32;
/// A span's delay is looked for in this much audio at a time, all of which stays on the tape.
const SEARCHED: usize = 384;
/// How much the live search remembers, and how far back a live average starts when the delay has changed.
const RECENT: usize = 48;
/// Channels that are aligned within this share of the shortest window read less than 0.02 dB low.
const TOLERANCE: f64 = 1.0 / 64.0;
/// A channel is silent below this power, which is −200 dBFS.
const SILENCE: f64 = 1e-20;

/// Two channels of one input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pair {
    pub(crate) reference: Channel,
    pub(crate) measured: Channel,
    pub(crate) precision: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TransferRecipe {
    pub(crate) pair: Pair,
    /// For live audio, the seconds in which the average forgets, which may be infinite. `None` is a span's mean.
    pub(crate) live_seconds: Option<f64>,
    /// The seconds to take out, in place of the delay that would be found.
    pub(crate) held_delay: Option<f64>,
    /// Whether the treble keeps its short windows, which leave out late reverberation.
    pub(crate) is_direct: bool,
}

impl TransferRecipe {
    /// The most seconds that can be held, in either direction.
    pub(crate) const LONGEST_DELAY: f64 = 5.0;
}

/// The response at one frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub(crate) hz: Hz,
    pub(crate) gain: Complex64,
    pub(crate) coherence: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    /// In seconds, and positive when the measured channel is late.
    pub(crate) delay: Result<f64, NoDelay>,
    /// Whether the impulse response's largest peak is negative. `None` unless that peak gave the delay.
    pub(crate) is_inverted: Option<bool>,
    /// Ascending, and closer together in the bass.
    pub(crate) points: Vec<Point>,
    pub(crate) impulse: Arc<Impulse>,
}

impl Response {
    /// With the measured channel's microphone response undone.
    pub(crate) fn trace(&self, calibration: &Calibration) -> Trace {
        let list = |value: &dyn Fn(&Point) -> f64| self.points.iter().map(value).collect();
        Trace {
            unit: LevelUnit::Db,
            hz: list(&|point| point.hz.0),
            powers: list(&|point| point.gain.norm_sqr() * calibration.gain(point.hz)),
            phase: Some(list(&|point| wrapped(point.gain.arg().to_degrees() + calibration.phase(point.hz)))),
            coherence: Some(list(&|point| point.coherence)),
            ..Trace::default()
        }
    }
}

/// Why a transfer function has no delay.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum NoDelay {
    #[error("the channels have too little in common to find a delay")]
    Unrelated,
    #[error("a steady tone has no one delay; use pink noise")]
    Tonal,
    #[error("the signal repeats too soon to tell one delay from the next; use pink noise or a longer sweep")]
    Repeating,
}

/// Why there is no transfer function.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum NoResponse {
    #[error(
        "a transfer function compares two channels of one input, and this audio is mono. Split the test signal: \
         wire it straight to channel 1 as the reference, and through the device, or the loudspeaker and the \
         microphone, to channel 2"
    )]
    Mono,
    #[error("{0}")]
    Channels(String),
    #[error("there is too little audio for a transfer function")]
    TooShort,
    #[error("channel {0}, the reference, is silent")]
    SilentReference(Channel),
    #[error("channel {0}, which is measured, is silent")]
    SilentMeasured(Channel),
}

impl Pair {
    /// Refuses a pair that audio with so many channels doesn't have.
    pub(crate) fn check(self, channels: usize) -> Result<(), NoResponse> {
        if channels < 2 {
            return Err(NoResponse::Mono);
        }
        let both = self.reference.check(channels).and(self.measured.check(channels));
        both.map_err(|error| NoResponse::Channels(error.to_string()))
    }
}

pub(crate) struct TransferGauge {
    settings: TransferRecipe,
    rate: SampleRate,
    /// The first frame that a new alignment would be averaged from.
    from: Frame,
    /// `None` once the alignment is final.
    search: Option<CrossSpectrum>,
    /// The lag that the search last led to.
    found: Option<Frames>,
    /// The period of a reference that repeats.
    period: Option<Frames>,
    /// `None` while a span is being searched.
    tiers: Option<Tiers>,
    /// The impulse response and its delay beyond the alignment, until more audio outdates them.
    impulse: Option<(Arc<Impulse>, Frames)>,
    inverter: Inverter,
}

impl TransferGauge {
    /// For the mean over the span that begins at `start`.
    pub(crate) fn of_span(recipe: TransferRecipe, format: Format, start: Frame) -> Result<Self, NoResponse> {
        recipe.pair.check(format.channels)?;
        Ok(Self::start(&recipe, format, start))
    }

    fn windows(&self, count: usize) -> Frames {
        Frames::of(count * Tiers::shortest(self.rate))
    }

    fn is_near(&self, lag: Frames, other: Frames) -> bool {
        (lag.0.abs_diff(other.0) as f64) <= TOLERANCE * self.windows(1).0 as f64
    }

    fn start_search(&mut self) {
        let memory = self.settings.live_seconds.map_or(f64::INFINITY, |_| self.windows(RECENT).0 as f64);
        let (pair, size) = (self.settings.pair, self.windows(SEARCH_WINDOW).count());
        self.search = Some(CrossSpectrum::new(pair, size, Frames(0), memory, Ends::Overlapping, self.from));
    }

    fn align(&mut self, lag: Frames) {
        let memory = self.settings.live_seconds.unwrap_or(f64::INFINITY) * self.rate.hz();
        self.tiers = Some(Tiers::new(&self.settings, self.rate, lag, memory, self.from));
        self.impulse = None;
    }

    fn average(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        if self.tiers.as_mut().is_some_and(|tiers| tiers.add(compute, tape, end)) {
            self.impulse = None;
        }
    }

    /// Searches up to `extent`, and gives the lag if that brought new windows and one stands out.
    fn search(&mut self, compute: &mut Compute, tape: &Tape, extent: Extent) -> Option<Frames> {
        let search = self.search.as_mut()?;
        if !search.add(compute, tape, extent) {
            return None;
        }
        self.period = self.inverter.period(search);
        self.inverter.likely_lag(search)
    }

    /// Averages up to `end`, and does so again if the impulse response's peak lies far from the alignment.
    fn average_at_peak(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        self.average(compute, tape, end);
        let (lag, rest) = (self.tiers.as_ref().map(|tiers| tiers.lag), self.impulse().map(|(_, rest)| rest));
        if let Some((lag, rest)) = lag.zip(rest).filter(|&(_, rest)| !self.is_near(rest, Frames(0))) {
            self.align(lag + rest);
            self.average(compute, tape, end);
        }
    }

    /// Follows a delay that may change at any time.
    fn follow(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        let lag = self.search(compute, tape, Extent::SoFar(end));
        if let Some(lag) = lag.filter(|&lag| self.found.is_none_or(|found| !self.is_near(lag, found))) {
            self.found = Some(lag);
            self.align(lag);
        }
        // Without a clear delay, the impulse response's peak may lie anywhere.
        if lag.is_some() {
            self.average_at_peak(compute, tape, end)
        } else {
            self.average(compute, tape, end)
        }
        self.from = self.from.max(end - self.windows(RECENT));
    }

    /// Fixes a span's alignment by the audio up to `end`, or else passes over half of that audio.
    fn settle(&mut self, compute: &mut Compute, tape: &Tape, end: Frame, is_last_try: bool) {
        self.found = self.search(compute, tape, Extent::Final(end));
        if self.found.is_none() && !is_last_try {
            self.from += self.windows(SEARCHED / 2);
            return self.start_search();
        }
        self.search = None;
        self.align(self.found.unwrap_or(Frames(0)));
        self.average_at_peak(compute, tape, end);
    }

    fn impulse(&mut self) -> Option<(Arc<Impulse>, Frames)> {
        if self.impulse.is_none() {
            let lags = self.inverter.response(self.tiers.as_ref()?.finest()?);
            // A peak that doesn't stand out is noise, and the search's own delay holds.
            let rest = self.found.and_then(|_| clear_peak(&lags)).map_or(Frames(0), |(lag, _)| lag);
            self.impulse = Some((Arc::new(Impulse::around(lags, rest, self.rate)), rest));
        }
        self.impulse.clone()
    }

    fn response(&mut self) -> Result<Response, NoResponse> {
        let (impulse, rest) = self.impulse().ok_or(NoResponse::TooShort)?;
        let (tiers, pair) = (self.tiers.as_ref().ok_or(NoResponse::TooShort)?, self.settings.pair);
        match tiers.quickest().ok_or(NoResponse::TooShort)?.total_powers() {
            [..SILENCE, _] => Err(NoResponse::SilentReference(pair.reference)),
            [_, ..SILENCE] => Err(NoResponse::SilentMeasured(pair.measured)),
            _ => {
                let is_held = self.settings.held_delay.is_some();
                let delay = match is_held {
                    false if tiers.finest().is_some_and(CrossSpectrum::is_tonal) => Err(NoDelay::Tonal),
                    // The search also finds a peak in very short audio, and for a delay beyond its reach.
                    false if self.found.is_none() || !tiers.agree() => Err(NoDelay::Unrelated),
                    // Only a short delay is likelier than those a period away.
                    false
                        if self.period.is_some_and(|Frames(period)| {
                            !(-period / 64..period / 4).contains(&(tiers.lag + rest).0)
                        }) =>
                    {
                        Err(NoDelay::Repeating)
                    }
                    _ => Ok(self.rate.seconds_from_frames(tiers.lag + rest)),
                };
                let is_inverted = (delay.is_ok() && !is_held).then(|| impulse.samples[impulse.origin] < 0.0);
                Ok(Response { delay, is_inverted, points: tiers.points(rest), impulse })
            }
        }
    }
}

impl Measurement for TransferGauge {
    type Result = Result<Response, NoResponse>;

    fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        while self.tiers.is_none() && end >= self.from + self.windows(SEARCHED) {
            self.settle(compute, tape, self.from + self.windows(SEARCHED), false);
        }
        match (&self.tiers, &self.search) {
            (Some(_), Some(_)) => self.follow(compute, tape, end),
            _ => self.average(compute, tape, end),
        }
    }

    fn needed_from(&self) -> Frame {
        let searched = self.search.as_ref().map(|search| search.needed_from().min(self.from));
        searched
            .into_iter()
            .chain(self.tiers.as_ref().map(Tiers::needed_from))
            .fold(Frame(i64::MAX), Frame::min)
    }

    fn finish(mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> Self::Result {
        self.add(compute, tape, end);
        if self.tiers.is_none() {
            self.settle(compute, tape, end, true);
        }
        self.response()
    }
}

impl Gauge for TransferGauge {
    type Settings = TransferRecipe;

    fn start(&settings: &TransferRecipe, Format { rate, .. }: Format, start: Frame) -> Self {
        let (search, found, period, tiers, impulse, inverter) = Default::default();
        let mut gauge = Self { settings, rate, from: start, search, found, period, tiers, impulse, inverter };
        if settings.held_delay.is_none() {
            gauge.start_search();
        }
        if settings.held_delay.is_some() || settings.live_seconds.is_some() {
            gauge.align(rate.frames_from_seconds(settings.held_delay.unwrap_or(0.0)));
        }
        gauge
    }

    fn read(&mut self, _: &mut Compute, _: &Tape, _: Frame) -> Self::Result {
        self.response()
    }
}

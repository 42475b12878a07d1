//! Fractional-octave levels, with each band at the resolution that it needs.

mod plan;
mod scale;
#[cfg(test)]
mod tests;
mod tier;

use std::ops::Add;

pub(crate) use self::scale::{Band, nominal_third};
use self::tier::Tier;
use crate::analysis::loudest::{Greatest, HasChannel};
use super::gauge::Gauge;
use super::sweep::{Extent, Measurement};
use crate::backend::Compute;
use crate::dsp::Weighting;
use crate::settings::calibration::Calibration;
use crate::settings::octaves::{Fraction, Timing};
use crate::settings::{Channel, Precision};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Frames, Power, SampleRate, Span};

/// What is measured, and how.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Setup {
    pub(crate) fraction: Fraction,
    pub(crate) weighting: Weighting,
    pub(crate) calibration: Calibration,
    pub(crate) channel: Channel,
    pub(crate) precision: Precision,
    /// Live, only windows that lie inside the audio and touch no gap count, since a cut would spread each tone
    /// over the other bands. Otherwise every window that overlaps the span does, so that no energy is lost.
    pub(crate) is_live: bool,
}

/// A band's power under each [`Timing`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Powers {
    fast: f64,
    slow: f64,
    leq: f64,
    maximum: f64,
}

impl Powers {
    pub(crate) fn level(self, timing: Timing) -> Db {
        let power = match timing {
            Timing::Fast => self.fast,
            Timing::Slow => self.slow,
            Timing::Leq => self.leq,
            // In a very short span, Fast has no time to rise to the mean.
            Timing::Maximum => self.maximum.max(self.leq),
        };
        Power(power).db()
    }
}

impl Add for Powers {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fast: self.fast + other.fast,
            slow: self.slow + other.slow,
            leq: self.leq + other.leq,
            maximum: self.maximum + other.maximum,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Octaves {
    /// In ascending order. A band has no powers if it lies wholly above Nyquist, or has had no audio to measure.
    pub(crate) bands: Vec<(Band, Option<Powers>)>,
    /// The bands together.
    pub(crate) total: Option<Powers>,
    /// The length of the lowest band's window, in seconds.
    pub(crate) longest_window: f64,
}

impl Octaves {
    pub(crate) fn levels(&self, timing: Timing) -> impl Iterator<Item = (Band, Option<Db>)> {
        self.bands.iter().map(move |&(band, powers)| (band, powers.map(|powers| powers.level(timing))))
    }
}

impl HasChannel for Setup {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

impl Greatest for Powers {
    fn greater(self, other: Self) -> Self {
        Self {
            fast: self.fast.max(other.fast),
            slow: self.slow.max(other.slow),
            leq: self.leq.max(other.leq),
            maximum: self.maximum.max(other.maximum),
        }
    }
}

impl Greatest for Octaves {
    fn greater(mut self, other: Self) -> Self {
        self.bands.iter_mut().zip(other.bands).for_each(|(own, other)| own.1 = own.1.greater(other.1));
        Self { total: self.total.greater(other.total), ..self }
    }
}

pub(crate) struct OctavesGauge {
    bands: Vec<Band>,
    rate: SampleRate,
    start: Frame,
    is_live: bool,
    tiers: Vec<Tier>,
    /// Each tier's Fast total at the latest moment that all have reached.
    totals: Vec<f64>,
    greatest_total: f64,
}

impl OctavesGauge {
    fn sum(&mut self, compute: &mut Compute, tape: &Tape, extent: Extent) {
        self.tiers.iter_mut().for_each(|tier| tier.add(compute, tape, extent));
        // Longer windows report later, so the tiers' totals are merged by their windows' centres.
        let next_centre = |tier: &Tier| tier.totals.front().map(|&(centre, _)| centre);
        while let Some(now) = self.tiers.iter().map(next_centre).min().flatten() {
            for (tier, total) in self.tiers.iter_mut().zip(&mut self.totals) {
                *total = tier.totals.pop_front_if(|(centre, _)| *centre == now).map_or(*total, |next| next.1);
            }
            self.greatest_total = self.greatest_total.max(self.totals.iter().sum());
        }
    }

    fn octaves(&self, heard: Option<Frames>) -> Octaves {
        let empty = |&band: &Band| (band, (band.from < self.rate.nyquist()).then(Powers::default));
        let mut bands: Vec<_> = self.bands.iter().map(empty).collect();
        for (index, part) in self.tiers.iter().flat_map(|tier| tier.parts(heard)) {
            bands[index].1 = bands[index].1.zip(part).map(|(sum, part)| sum + part);
        }
        let total = bands.iter().filter_map(|&(_, powers)| powers).reduce(Add::add);
        Octaves {
            bands,
            total: total.map(|total| Powers { maximum: self.greatest_total.max(total.fast), ..total }),
            longest_window: self.tiers.last().map_or(0.0, |tier| self.rate.seconds_from_frames(tier.size())),
        }
    }
}

impl Measurement for OctavesGauge {
    type Result = Octaves;

    fn add(&mut self, compute: &mut Compute, tape: &Tape, end: Frame) {
        self.sum(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        self.tiers.iter().map(Tier::needed_from).fold(Frame(i64::MAX), Frame::min).max(self.start)
    }

    fn finish(mut self, compute: &mut Compute, tape: &Tape, end: Frame) -> Octaves {
        self.sum(compute, tape, Extent::Final(end));
        self.octaves((!self.is_live).then(|| tape.heard_in(Span::new(self.start, end))))
    }
}

impl Gauge for OctavesGauge {
    type Settings = Setup;

    fn start(setup: &Setup, Format { rate, .. }: Format, start: Frame) -> Self {
        let bands = Band::all(setup.fraction);
        let plans = plan::plans(setup, &bands, rate);
        let tiers: Vec<_> = plans.into_iter().map(|plan| Tier::new(plan, setup, rate, start)).collect();
        let totals = vec![0.0; tiers.len()];
        Self { bands, rate, start, is_live: setup.is_live, tiers, totals, greatest_total: 0.0 }
    }

    fn read(&mut self, _: &mut Compute, _: &Tape, _: Frame) -> Octaves {
        self.octaves(None)
    }
}

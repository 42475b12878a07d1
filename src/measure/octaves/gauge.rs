//! The measurement itself.

use super::Band;
use super::meter::{Meter, Needle};
use super::settings::OctavesRecipe;
use super::tier::Tier;
use crate::backend::Compute;
use crate::measure::cursor::Extent;
use crate::measure::loudest::Greatest;
use crate::measure::octaves::settings::Timing;
use crate::measure::trace::{LevelUnit, Trace};
use crate::measure::{Gauge, Measurement};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Frames, Power, SampleRate, Span};

/// A band's power under each [`Timing`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Powers {
    fast: f64,
    slow: f64,
    leq: f64,
    maximum: f64,
}

impl Powers {
    fn new(leq: f64, Needle { fast, slow, maximum }: Needle) -> Self {
        Self { fast, slow, leq, maximum }
    }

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
    /// The bands that have been measured, if there are at least two.
    pub(crate) fn trace(&self, timing: Timing, spl_offset: Option<f64>) -> Option<Trace> {
        let points = self.levels(timing).filter_map(|(band, level)| Some((band.hz.0, level?.power().0)));
        let (hz, powers): (Vec<_>, Vec<_>) = points.unzip();
        (hz.len() >= 2).then(|| Trace {
            unit: LevelUnit::DbfsPerBand,
            spl_offset,
            hz: hz.into(),
            powers: powers.into(),
            ..Trace::default()
        })
    }

    pub(crate) fn levels(&self, timing: Timing) -> impl Iterator<Item = (Band, Option<Db>)> {
        self.bands.iter().map(move |&(band, powers)| (band, powers.map(|powers| powers.level(timing))))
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
    meter: Option<Meter>,
}

impl OctavesGauge {
    fn sum(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        self.tiers.iter_mut().for_each(|tier| tier.add(compute, tape, extent));
        let (Extent::SoFar(end) | Extent::Final(end)) = extent;
        self.meter.iter_mut().for_each(|meter| meter.add(tape, end));
    }

    fn octaves(&self, heard: Option<Frames>) -> Octaves {
        let mut leqs: Vec<_> =
            self.bands.iter().map(|band| (band.from < self.rate.nyquist()).then_some(0.0)).collect();
        for (index, part) in self.tiers.iter().flat_map(|tier| tier.parts(heard)) {
            leqs[index] = leqs[index].zip(part).map(|(sum, part)| sum + part);
        }
        let needles = self.meter.iter().flat_map(Meter::bands).chain(std::iter::repeat(Needle::default()));
        let powers = leqs.iter().zip(needles).map(|(leq, needle)| leq.map(|leq| Powers::new(leq, needle)));
        let total = leqs.iter().flatten().copied().reduce(|sum, leq| sum + leq);
        Octaves {
            bands: self.bands.iter().copied().zip(powers).collect(),
            total: total
                .map(|leq| Powers::new(leq, self.meter.as_ref().map(Meter::total).unwrap_or_default())),
            longest_window: self.tiers.last().map_or(0.0, |tier| self.rate.seconds_from_frames(tier.size())),
        }
    }
}

impl Measurement for OctavesGauge {
    type Result = Octaves;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.sum(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        let metered = self.meter.as_ref().map_or(Frame(i64::MAX), |meter| meter.next);
        self.tiers.iter().map(Tier::needed_from).fold(metered, Frame::min).max(self.start)
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Octaves {
        self.sum(compute, tape, Extent::Final(end));
        self.octaves((!self.is_live).then(|| tape.heard_in(Span::new(self.start, end))))
    }
}

impl Gauge for OctavesGauge {
    type Settings = OctavesRecipe;

    fn start(recipe: &OctavesRecipe, Format { rate, .. }: Format, start: Frame) -> Self {
        let bands = Band::all(recipe.fraction);
        let plans = super::plan::plans(recipe, &bands, rate);
        let tiers: Vec<_> = plans.into_iter().map(|plan| Tier::new(plan, recipe, start)).collect();
        let meter = (!recipe.is_only_leq).then(|| Meter::new(recipe, &bands, rate, start));
        Self { bands, rate, start, is_live: recipe.is_live, tiers, meter }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Octaves {
        self.octaves(None)
    }
}

//! Traces that have phase and coherence beside their levels.

use std::sync::Arc;

use num_complex::Complex64;

use super::Trace;
use crate::dsp::smoothing::smooth;
use crate::units::Hz;

/// The same angle, from −180° up to 180°.
pub(crate) fn wrapped(degrees: f64) -> f64 {
    180.0 - (180.0 - degrees).rem_euclid(360.0)
}

impl Trace {
    /// The phase and the coherence of the point nearest to `hz`.
    pub(crate) fn phase_and_coherence(&self, hz: Hz) -> [Option<f64>; 2] {
        let above = self.hz.partition_point(|&own| own < hz.0).min(self.hz.len().saturating_sub(1));
        let distance = |index: &usize| self.hz.get(*index).map_or(0.0, |own| (own - hz.0).abs());
        let nearest =
            std::cmp::min_by(above.saturating_sub(1), above, |a, b| distance(a).total_cmp(&distance(b)));
        [&self.phase, &self.coherence].map(|list| list.as_ref()?.get(nearest).copied())
    }

    /// Smoothed over bands `octaves` wide. Levels are averaged in power, so that a turning phase doesn't lower them.
    pub(crate) fn smoothed(&self, octaves: f64) -> Self {
        let phase = |degrees: &Arc<[f64]>| {
            let gain =
                |(power, degrees): (&f64, &f64)| Complex64::from_polar(power.sqrt(), degrees.to_radians());
            let gains: Vec<_> = self.powers.iter().zip(degrees.iter()).map(gain).collect();
            smooth(&self.hz, &gains, octaves).iter().map(|gain| gain.arg().to_degrees()).collect()
        };
        Self {
            powers: smooth(&self.hz, &self.powers, octaves).into(),
            phase: self.phase.as_ref().map(phase),
            coherence: self.coherence.as_ref().map(|coherence| smooth(&self.hz, coherence, octaves).into()),
            ..self.clone()
        }
    }

    /// [`Self::minus`], with the difference of the phases and the lower of the coherences.
    pub(crate) fn relative_to(&self, other: &Self) -> Self {
        let levels = self.minus(other);
        let joined = |part: usize, join: fn(f64, f64) -> f64| {
            let at = |trace: &Self, hz: f64| trace.phase_and_coherence(Hz(hz))[part];
            levels.hz.iter().map(|&hz| Some(join(at(self, hz)?, at(other, hz)?))).collect()
        };
        Self { phase: joined(0, |own, other| wrapped(own - other)), coherence: joined(1, f64::min), ..levels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::trace::LevelUnit;

    fn flat(power: f64, degrees: [f64; 2]) -> Trace {
        Trace {
            unit: LevelUnit::Db,
            hz: (1..=400).map(f64::from).collect(),
            powers: [power; 400].into(),
            phase: Some(degrees.repeat(200).into()),
            coherence: Some([power / 4.0; 400].into()),
            ..Trace::default()
        }
    }

    #[test]
    fn phases_are_averaged_and_subtracted_around_the_circle() {
        let smoothed = flat(4.0, [170.0, -170.0]).smoothed(1.0);
        assert!(smoothed.phase_and_coherence(Hz(200.0))[0].unwrap().abs() > 179.9);
        assert!((smoothed.powers[200] - 4.0).abs() < 1e-9);
        let relative = flat(4.0, [170.0; 2]).relative_to(&flat(2.0, [-170.0; 2]));
        assert_eq!(
            (relative.powers[9], relative.phase_and_coherence(Hz(9.0))),
            (2.0, [Some(-20.0), Some(0.5)])
        );
    }
}

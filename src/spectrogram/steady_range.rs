//! Keeps the automatic levels of a live picture from pumping.

use crate::settings::LevelRange;

/// An end of the range stays while it lies no more than this many dB from where it would best be.
const TOLERANCE: f64 = 5.0;
/// The seconds for which it must have been further off than that before it moves.
const HOLD_SECONDS: f64 = 4.0;
/// The dB by which it then moves at each look.
const GLIDE: f64 = 1.0;
/// For these first seconds of a picture, too little has been seen to hold on to anything.
const SETTLING_SECONDS: f64 = 1.5;

#[derive(Default)]
pub(crate) struct SteadyRange {
    range: Option<LevelRange>,
    /// When the first range was found.
    started: f64,
    /// When each end last lay within the tolerance.
    suited_at: [f64; 2],
}

impl SteadyRange {
    pub(crate) fn get(&self) -> Option<LevelRange> {
        self.range
    }

    /// For a picture that stands still: takes `wanted` at once, unless the present range is near it.
    pub(crate) fn jump_to(&mut self, wanted: LevelRange) {
        let is_near = |range: &LevelRange| {
            range.get().iter().zip(wanted.get()).all(|(end, db)| (end - db).abs() <= TOLERANCE)
        };
        self.range = self.range.filter(is_near).or(Some(wanted));
    }

    /// For a live picture, at the time `now` in seconds. Only a sound that is too loud for the range moves it at once.
    pub(crate) fn glide_to(&mut self, wanted: LevelRange, now: f64) {
        if self.range.is_none() {
            self.started = now;
        }
        let Some(range) = self.range.filter(|_| now - self.started > SETTLING_SECONDS) else {
            self.suited_at = [now; 2];
            return self.jump_to(wanted);
        };
        let mut ends = range.get();
        for (index, (end, wanted)) in ends.iter_mut().zip(wanted.get()).enumerate() {
            let error = wanted - *end;
            if error.abs() <= TOLERANCE {
                self.suited_at[index] = now;
            } else if index == 1 && error > 0.0 {
                *end += (error / 2.0).ceil();
            } else if now - self.suited_at[index] > HOLD_SECONDS {
                *end += GLIDE.max((error.abs() / 10.0).round()).copysign(error);
            }
        }
        self.range = ends.try_into().ok().or(Some(wanted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_that_comes_and_goes_moves_the_range_once_and_a_lasting_change_is_followed_slowly() {
        let [quiet, loud] = ["-100,-50", "-100,-20"].map(|range| range.parse().unwrap());
        let mut steady = SteadyRange::default();
        let tops: Vec<f64> = (0..160)
            .map(|look| {
                let is_loud = (10..60).contains(&look) && look % 10 < 4;
                steady.glide_to(if is_loud { loud } else { quiet }, f64::from(look) / 2.0);
                steady.get().unwrap().get()[1]
            })
            .collect();
        assert_eq!(tops[9], -50.0);
        assert!(tops[12..60].iter().all(|&top| top == tops[12] && top >= -25.0), "{tops:?}");
        assert!(tops[60..].array_windows().all(|[before, after]| (0.0..=3.0).contains(&(before - after))));
        assert_eq!(tops[159], -45.0);
    }
}

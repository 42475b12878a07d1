//! A level axis that fits its data, and holds still while they only waver.

/// The widest axis, in dB.
const WIDEST: f64 = 180.0;
/// The share of the levels that may lie below the axis, as the notches between peaks do.
const BELOW: f64 = 0.03;
/// How long a live axis must have been much too wide before it narrows, in seconds.
const NARROWING_DELAY: f64 = 3.0;

#[derive(Default)]
pub(crate) struct LevelFit {
    range: Option<[f64; 2]>,
    /// When the axis last suited its data.
    suited_at: f64,
}

impl LevelFit {
    /// The axis for `levels`, at least `narrowest` dB wide, or `None` until there have been any. Live data
    /// come with the time in seconds.
    pub(crate) fn follow(
        &mut self,
        levels: impl Iterator<Item = f64>,
        narrowest: f64,
        now: Option<f64>,
    ) -> Option<[f64; 2]> {
        let mut levels: Vec<f64> = levels.filter(|level| level.abs() < 290.0).collect();
        let Some(highest) = levels.iter().copied().reduce(f64::max) else { return self.range };
        let rank = (BELOW * levels.len() as f64) as usize;
        let (lower, &mut floor, _) = levels.select_nth_unstable_by(rank, f64::total_cmp);
        // A narrow dip counts where it is no deeper than the rest is high, as an equaliser's cut is.
        let deepest = lower.iter().copied().fold(floor, f64::min);
        let lowest = if floor - deepest <= 3.0 * narrowest { deepest } else { floor }.max(highest - WIDEST);

        let margin = ((narrowest - (highest - lowest)) / 2.0).max(0.06 * (highest - lowest));
        let width = highest - lowest + 2.0 * margin;
        let step = [(15.0, 1.0), (60.0, 5.0)]
            .into_iter()
            .find(|(limit, _)| width < *limit)
            .map_or(10.0, |(_, step)| step);
        let wanted = [((lowest - margin) / step).floor() * step, ((highest + margin) / step).ceil() * step];
        let [low, high] = self.range.unwrap_or(wanted);
        let is_too_wide = high - low > 1.3 * (wanted[1] - wanted[0]);
        if !is_too_wide {
            self.suited_at = now.unwrap_or(0.0);
        }
        self.range = Some(match now {
            Some(now) if now - self.suited_at < NARROWING_DELAY => {
                [if lowest < low { wanted[0] } else { low }, if highest > high { wanted[1] } else { high }]
            }
            _ => wanted,
        });
        self.range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_of_4_db_fills_most_of_the_axis_whichever_way_it_goes() {
        let curve = |gain: f64| (0..200).map(move |point| if point == 70 { gain } else { 0.0 });
        assert_eq!(LevelFit::default().follow(curve(4.0), 6.0, None), Some([-1.0, 5.0]));
        assert_eq!(LevelFit::default().follow(curve(-4.0), 6.0, None), Some([-5.0, 1.0]));
        assert_eq!(LevelFit::default().follow([f64::NAN, -300.0].into_iter(), 6.0, None), None);
    }

    #[test]
    fn a_live_axis_widens_at_once_and_narrows_only_after_a_while() {
        let mut fit = LevelFit::default();
        let mut follow = |high: f64, now| fit.follow([-90.0, high].into_iter(), 20.0, Some(now)).unwrap();
        let quiet = follow(-70.0, 0.0);
        assert_eq!(follow(-69.0, 0.5), quiet);
        let loud = follow(-10.0, 1.0);
        assert!(loud[1] >= -10.0);
        assert_eq!([follow(-70.0, 2.0), follow(-70.0, 3.9), follow(-70.0, 4.1)], [loud, loud, quiet]);
    }
}

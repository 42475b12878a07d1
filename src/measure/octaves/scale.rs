//! Fractional-octave bands on base-10 centres (IEC 61260-1).

use crate::measure::octaves::settings::Fraction;
use crate::units::Hz;

/// The names of a decade's third-octave bands.
const NOMINAL: [f64; 10] = [10.0, 12.5, 16.0, 20.0, 25.0, 31.5, 40.0, 50.0, 63.0, 80.0];

/// The name of the third-octave band whose centre is 10^(`number` / 10) Hz, from number 10 up.
pub(crate) fn nominal_third(number: u32) -> Hz {
    Hz(NOMINAL[number as usize % 10] * f64::from(10_u32.pow(number / 10 - 1)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Band {
    /// The exact centre.
    pub(crate) hz: Hz,
    pub(crate) from: Hz,
    pub(crate) to: Hz,
}

impl Band {
    /// Every band whose centre lies from 20 Hz to 20 kHz nominal, in ascending order.
    pub(in crate::measure) fn all(fraction: Fraction) -> Vec<Self> {
        // Steps are half bands from 1 kHz, which is a centre for odd fractions and an edge for even ones.
        let count = fraction.get() as i32;
        let hz = |step: i32| Hz(1000.0 * 10_f64.powf(f64::from(3 * step) / f64::from(20 * count)));
        let steps = -34 * count / 3..=26 * count / 3;
        let centres = steps.filter(|step| (step + count) % 2 != 0);
        centres.map(|step| Self { hz: hz(step), from: hz(step - 1), to: hz(step + 1) }).collect()
    }

    /// What the band is called: the usual round number for octaves and thirds, and otherwise three digits.
    pub(crate) fn nominal(self) -> Hz {
        let thirds = 10.0 * self.hz.0.log10();
        if (thirds - thirds.round()).abs() < 1e-6 {
            return nominal_third(thirds.round() as u32);
        }
        let digit = 10_f64.powf(self.hz.0.log10().floor() - 2.0);
        Hz((self.hz.0 / digit).round() * digit)
    }
}

//! The sums that every stereo figure comes from.

use crate::units::{Db, Power};

/// Sums of the left and right channels' squares, and of their product.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Products {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) cross: f64,
}

impl Products {
    /// Less than this share of the power is rounding.
    const NOTHING: f64 = 1e-14;

    pub(super) fn of(left: &[f32], right: &[f32]) -> Self {
        left.iter().zip(right).fold(Self::default(), |sums, (&left, &right)| {
            let (left, right) = (f64::from(left), f64::from(right));
            sums.faded_into(1.0, Self { left: left * left, right: right * right, cross: left * right })
        })
    }

    /// These times `fade`, with `later` added.
    pub(super) fn faded_into(self, fade: f64, later: Self) -> Self {
        Self {
            left: self.left * fade + later.left,
            right: self.right * fade + later.right,
            cross: self.cross * fade + later.cross,
        }
    }

    pub(super) fn total(self) -> f64 {
        self.left + self.right
    }

    /// From −1 to 1, unless a channel is silent.
    pub(crate) fn correlation(self) -> Option<f64> {
        self.balance().map(|_| (self.cross / (self.left * self.right).sqrt()).clamp(-1.0, 1.0))
    }

    /// The left channel's level less the right's, unless one is silent.
    pub(crate) fn balance(self) -> Option<Db> {
        self.ratio(self.left, self.right)
    }

    /// The balance, which for a lone channel is infinite.
    pub(crate) fn leaning(self) -> Option<f64> {
        let lone = (self.total() > Power::SILENCE.0).then(|| f64::INFINITY.copysign(self.left - self.right));
        self.balance().map(|balance| balance.0).or(lone)
    }

    /// The level of the channels' difference less that of their sum, unless one is silent.
    pub(crate) fn side_to_mid(self) -> Option<Db> {
        self.ratio(self.total() - 2.0 * self.cross, self.total() + 2.0 * self.cross)
    }

    fn ratio(self, above: f64, below: f64) -> Option<Db> {
        (above.min(below) > (Self::NOTHING * self.total()).max(Power::SILENCE.0))
            .then(|| Power(above / below).db())
    }
}

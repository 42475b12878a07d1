//! Musical notes in equal temperament.

use std::fmt;
use std::ops::RangeInclusive;

use crate::invalid::Invalid;
use crate::units::Hz;

/// The note nearest a frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Note {
    /// The MIDI number: 69 is A4.
    pub(crate) number: i32,
    /// How far the frequency lies above the note, from −50 to 50.
    pub(crate) cents: f64,
}

impl Note {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    /// The usual tuning.
    pub(crate) const A4: Hz = Hz(440.0);
    /// The frequencies that A4 may have, in hertz.
    pub(crate) const TUNINGS: RangeInclusive<f64> = 300.0..=600.0;

    pub(crate) fn check_tuning(a4: Hz) -> Result<Hz, Invalid> {
        let (low, high) = Self::TUNINGS.into_inner();
        if Self::TUNINGS.contains(&a4.0) {
            Ok(a4)
        } else {
            Err(Invalid(format!("A4 runs from {low} to {high} Hz")))
        }
    }

    /// `None` below C0 and in ultrasound, where notes have no names.
    pub(crate) fn nearest(hz: Hz, a4: Hz) -> Option<Self> {
        let exact = 69.0 + 12.0 * (hz.0 / a4.0).log2();
        let number = exact.round();
        (number >= 12.0 && hz.0 <= 20_000.0)
            .then_some(Self { number: number as i32, cents: 100.0 * (exact - number) })
    }

    pub(crate) fn hz(self, a4: Hz) -> Hz {
        Hz(a4.0 * ((f64::from(self.number) - 69.0 + self.cents / 100.0) / 12.0).exp2())
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::NAMES[self.number.rem_euclid(12) as usize], self.number / 12 - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_match_the_equal_tempered_table() {
        let name =
            |hz| Note::nearest(Hz(hz), Note::A4).map(|note| (note.to_string(), note.cents.round() as i32));
        assert_eq!(name(440.0), Some(("A4".to_owned(), 0)));
        assert_eq!(name(277.183), Some(("C#4".to_owned(), 0)));
        assert_eq!(name(1065.0), Some(("C6".to_owned(), 30)));
        assert_eq!(name(0.0), None);
    }

    #[test]
    fn the_tuning_moves_every_note() {
        assert_eq!(Note::nearest(Hz(830.0), Hz(415.0)), Some(Note { number: 81, cents: 0.0 }));
        assert_eq!(Note { number: 57, cents: 0.0 }.hz(Hz(432.0)), Hz(216.0));
    }
}

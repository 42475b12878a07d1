//! Musical notes in equal temperament.

use std::fmt;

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
    const A4: f64 = 440.0;

    /// `None` below C0, where notes have no names.
    pub(crate) fn nearest(hz: Hz) -> Option<Self> {
        let exact = 69.0 + 12.0 * (hz.0 / Self::A4).log2();
        let number = exact.round();
        (number >= 12.0).then_some(Self { number: number as i32, cents: 100.0 * (exact - number) })
    }

    pub(crate) fn hz(self) -> Hz {
        Hz(Self::A4 * ((f64::from(self.number) - 69.0 + self.cents / 100.0) / 12.0).exp2())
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
        let name = |hz| Note::nearest(Hz(hz)).map(|note| (note.to_string(), note.cents.round() as i32));
        assert_eq!(name(440.0), Some(("A4".to_owned(), 0)));
        assert_eq!(name(277.183), Some(("C#4".to_owned(), 0)));
        assert_eq!(name(1065.0), Some(("C6".to_owned(), 30)));
        assert_eq!(name(0.0), None);
    }
}

//! Times and frequencies as users type them.

use crate::invalid::Invalid;
use crate::units::Hz;

/// The longest time, in seconds.
pub(super) const YEAR: f64 = 366.0 * 86_400.0;

/// A finite number that is not negative, followed by one of `units`, each given with its factor.
fn with_unit(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let scaled =
        |(unit, factor): &(&str, f64)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * factor);
    units.iter().find_map(scaled).filter(|value| value.is_finite() && *value >= 0.0)
}

/// Reads `440`, `440Hz`, `20k` or `20 kHz`.
pub(crate) fn parse_hz(text: &str) -> Result<Hz, Invalid> {
    let hz = with_unit(text, &[("", 1.0), ("hz", 1.0), ("k", 1e3), ("khz", 1e3), ("mhz", 1e6)]);
    hz.map(Hz).ok_or_else(|| Invalid(format!("{text:?} is not a frequency such as 440, 20k or 20kHz")))
}

/// Reads `90`, `1.5s`, `250ms`, `5min`, `2h`, `1:30` or `1:02:03`, up to a year.
pub(crate) fn parse_seconds(text: &str) -> Result<f64, Invalid> {
    const UNITS: [(&str, f64); 6] =
        [("", 1.0), ("s", 1.0), ("ms", 1e-3), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    let seconds = match text.matches(':').count() {
        0 => with_unit(text, &UNITS),
        1 | 2 => text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + with_unit(part, &UNITS[..1])?)),
        _ => None,
    };
    match seconds {
        Some(seconds) if seconds <= YEAR => Ok(seconds),
        Some(_) => Err(Invalid(format!("{text:?} is longer than the limit of a year"))),
        None => Err(Invalid(format!("{text:?} is not a time such as 90, 1.5s, 250ms, 1:30 or 2h"))),
    }
}

/// Reads `LOW,HIGH`, where the first must be the lesser.
pub(crate) fn parse_pair<T: PartialOrd>(
    text: &str,
    parse: impl Fn(&str) -> Result<T, Invalid>,
) -> Result<[T; 2], Invalid> {
    let [low, high] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err(Invalid(format!("{text:?} is not two values with a comma between them")));
    };
    let pair = [parse(low)?, parse(high)?];
    if pair[0] < pair[1] {
        Ok(pair)
    } else {
        Err(Invalid(format!("in {text:?}, the lower value must come first")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_in_every_spelling() {
        let cases = [
            ("90", 90.0),
            ("1.5s", 1.5),
            ("250 MS", 0.25),
            ("1:30", 90.0),
            ("2h", 7200.0),
            ("1:00:01", 3601.0),
        ];
        for (text, seconds) in cases {
            assert_eq!(parse_seconds(text), Ok(seconds), "{text}");
        }
        for text in ["", "-1", "nan", "inf", "1:", "1:2:3:4", "5 parsecs", "1e30"] {
            assert!(parse_seconds(text).is_err(), "{text}");
        }
    }

    #[test]
    fn frequency_pairs_take_units_and_must_ascend() {
        assert_eq!(parse_pair("20, 20kHz", parse_hz), Ok([Hz(20.0), Hz(20_000.0)]));
        assert!(parse_pair("4k,250", parse_hz).is_err());
        assert!(parse_pair("250", parse_hz).is_err());
    }
}

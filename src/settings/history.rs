//! How much live audio is kept.

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::parse_seconds;
use super::quantity::YEAR;
use crate::invalid::Invalid;

const MAX_BYTES: u64 = bytesize::PIB;

/// The limits that all live takes share. The shorter wins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HistorySettings {
    /// The length of the history, where 0 is off.
    pub(crate) seconds: f64,
    /// The size of the spool on disk.
    pub(crate) limit_bytes: u64,
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self { seconds: 3600.0, limit_bytes: 4 * bytesize::GIB }
    }
}

impl HistorySettings {
    pub(crate) fn is_off(&self) -> bool {
        self.seconds == 0.0
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        if !(0.0..=YEAR).contains(&self.seconds) {
            return Err(Invalid(format!(
                "a history of {} s is outside the limit of 0 to a year",
                self.seconds
            )));
        }
        check_bytes(self.limit_bytes)
    }
}

fn check_bytes(bytes: u64) -> Result<(), Invalid> {
    if bytes > MAX_BYTES {
        return Err(Invalid(format!("the size is above the limit of {}", ByteSize(MAX_BYTES))));
    }
    Ok(())
}

/// Reads a time as seconds, or `off` as 0.
pub(crate) fn parse_history(text: &str) -> Result<f64, Invalid> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(0.0);
    }
    parse_seconds(text).map_err(|error| Invalid(format!("{error}; give a time, or off")))
}

/// Reads `4GiB`, `500 MB` or a number of bytes.
pub(crate) fn parse_bytes(text: &str) -> Result<u64, Invalid> {
    let size = text.trim().parse();
    let ByteSize(bytes) =
        size.map_err(|_| Invalid(format!("{text:?} is not a size such as 4GiB or 500MB")))?;
    check_bytes(bytes).map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_binary_and_decimal_units() {
        for (text, bytes) in [("4GiB", 4 << 30), (" 500 MB", 500_000_000), ("1.5gib", 3 << 29), ("0", 0)] {
            assert_eq!(parse_bytes(text), Ok(bytes), "{text}");
        }
        for text in ["", "-1GiB", "GiB", "nan", "4 parsecs", "1,5GB", "99999999999 TB"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_history_is_a_time_or_off() {
        assert_eq!((parse_history("12h"), parse_history(" Off")), (Ok(43_200.0), Ok(0.0)));
        assert!(parse_history("always").is_err());
        assert_eq!(HistorySettings::default().check(), Ok(()));
        for seconds in [-1.0, f64::NAN, 1e9] {
            assert!(HistorySettings { seconds, ..Default::default() }.check().is_err());
        }
    }
}

//! A start time as a recorder wrote it.

use std::fmt;
use std::sync::LazyLock;

use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use regex_lite::Regex;

/// Where a time came from.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub(crate) enum TimeOrigin {
    #[strum(to_string = "what you typed")]
    Typed,
    #[strum(to_string = "GUANO metadata")]
    Guano,
    #[strum(to_string = "an AudioMoth comment")]
    AudioMoth,
    #[strum(to_string = "Broadcast WAV metadata")]
    Bwf,
    #[strum(to_string = "the file name")]
    Name,
    #[strum(to_string = "this computer's clock")]
    Computer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stamp {
    pub(crate) time: DateTime,
    /// `None` where the zone is unknown.
    pub(crate) offset: Option<Offset>,
    /// The seconds that it was rounded to.
    pub(crate) resolution: f64,
    pub(crate) origin: TimeOrigin,
}

impl Stamp {
    /// The resolution of a stamp with decimals, or with a count of samples.
    pub(crate) const EXACT: f64 = 0.002;

    /// Reads ISO 8601, and what recorders make of it: a space for the `T`, and any spelling of the offset.
    pub(crate) fn from_iso(text: &str, origin: TimeOrigin) -> Option<Self> {
        static FORM: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(\d{4}-\d\d-\d\d)[T ]+(\d\d:\d\d)(:\d\d)?([.,]\d{1,9})?\s*(.*)$"));
        let parts = FORM.captures(text.trim())?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let time = format!("{}T{}{}{}", part(1), part(2), part(3), part(4)).parse().ok()?;
        let offset = if part(5).is_empty() { None } else { Some(parse_offset(part(5))?) };
        let resolution = match (part(3), part(4)) {
            ("", _) => 60.0,
            (_, "") => 1.0,
            (_, decimals) => 10_f64.powi(1 - decimals.len() as i32).max(Self::EXACT),
        };
        Self { time, offset, resolution, origin }.checked()
    }

    /// Dates far from any recording's are mistakes, and would overflow sums.
    pub(crate) fn checked(self) -> Option<Self> {
        (1900..2200).contains(&self.time.year()).then_some(self)
    }

    /// Its instant, in `zone` if it has no offset of its own. Of an hour that comes twice, it takes the first or the second.
    pub(crate) fn resolved(self, zone: &TimeZone, is_second: bool) -> ZonedDateTime {
        let time = self.offset.map_or(zone.clone(), TimeZone::fixed).into_ambiguous_zoned_datetime(self.time);
        if is_second { time.later() } else { time.compatible() }.expect("a checked stamp is in range")
    }
}

impl fmt::Display for Stamp {
    /// Writes RFC 3339, with no offset where the zone is unknown.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(decimals) => write!(f, "{:.decimals$}", self.time)?,
            None => write!(f, "{}", self.time)?,
        }
        let Some(minutes) = self.offset.map(|offset| offset.seconds() / 60) else { return Ok(()) };
        write!(
            f,
            "{}{:02}:{:02}",
            if minutes < 0 { '-' } else { '+' },
            minutes.abs() / 60,
            minutes.abs() % 60
        )
    }
}

/// Reads `Z`, `UTC`, `UTC+1`, `-4:00`, `+0100` or `GMT+5:30`.
pub(super) fn parse_offset(text: &str) -> Option<Offset> {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:Z|UTC|GMT)?\s*(?:([-+−])(\d\d?):?(\d\d)?)?$"));
    let parts = FORM.captures(text.trim()).filter(|_| !text.trim().is_empty())?;
    let [hours, minutes] =
        [2, 3].map(|index| parts.get(index).and_then(|part| part.as_str().parse().ok()).unwrap_or(0));
    let sign = if parts.get(1).is_some_and(|sign| sign.as_str() != "+") { -1 } else { 1 };
    Offset::from_seconds(sign * (3600 * hours + 60 * minutes)).ok().filter(|_| hours <= 14 && minutes < 60)
}

/// One of this module's own patterns, in any letter case.
pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the pattern is valid")
}

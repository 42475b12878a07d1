//! What a user says about a take's time.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::anchors::Clock;
use super::name::stamp_in_name;
use super::stamp::{Stamp, TimeOrigin, parse_offset};
use crate::invalid::Invalid;
use crate::units::SampleRate;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timing {
    /// It takes the place of the first stamp.
    pub(crate) start: Option<GivenStart>,
    /// The zone of stamps that have none.
    pub(crate) zone: Option<Zone>,
    /// Whether other stamps are shown in that zone too.
    pub(crate) converts: bool,
    /// Whether the time between a timeline's files shrinks to a sliver.
    pub(crate) is_folded: bool,
}

impl Timing {
    /// The clock of a take whose file has the stamp `own`.
    pub(crate) fn clock(&self, rate: SampleRate, own: Option<Stamp>) -> Option<Clock> {
        let stamp = self.start.map_or(own, |start| start.0)?;
        let start = stamp.resolved(self.zone.as_ref().map_or(&TimeZone::UTC, |zone| &zone.rules), false);
        let start = self.shown_zone().map_or(start.clone(), |zone| start.with_time_zone(zone.clone()));
        Some(Clock::new(rate, &start, stamp.origin, stamp.offset.is_some() || self.zone.is_some()))
    }

    /// The zone that every time is shown in, if there is one.
    pub(crate) fn shown_zone(&self) -> Option<&TimeZone> {
        self.zone.as_ref().filter(|_| self.converts).map(|zone| &zone.rules)
    }
}

/// A typed start time. With none, the take has no clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct GivenStart(pub(crate) Option<Stamp>);

impl FromStr for GivenStart {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        let stamp = match Stamp::from_iso(text, TimeOrigin::Typed) {
            Some(stamp) => Some(stamp),
            None if text.trim().parse::<jiff::civil::Date>().is_ok() => {
                Stamp::from_iso(&format!("{text} 00:00"), TimeOrigin::Typed)
            }
            // A name may go on after its time, and what is typed may not.
            None => stamp_in_name(text)?.filter(|_| super::name::without_stamp(text).is_empty()),
        };
        let refusal = || {
            Invalid(format!("{text:?} is not a time such as 2026-06-01 21:30 or 2026-06-01T21:30:00+02:00"))
        };
        Ok(Self(Some(Stamp { origin: TimeOrigin::Typed, ..stamp.ok_or_else(refusal)? })))
    }
}

impl TryFrom<String> for GivenStart {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<GivenStart> for String {
    fn from(GivenStart(stamp): GivenStart) -> Self {
        stamp.map_or("none".to_owned(), |stamp| stamp.to_string())
    }
}

/// A time zone, under the name that it was given by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Zone {
    name: String,
    pub(crate) rules: TimeZone,
}

impl FromStr for Zone {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let name = text.trim();
        let local = name.eq_ignore_ascii_case("local").then(TimeZone::system);
        let rules = local
            .or(parse_offset(name).map(TimeZone::fixed))
            .or_else(|| TimeZone::get(&name.replace(' ', "_")).ok());
        let refusal =
            || Invalid(format!("{text:?} is not a zone such as Europe/Berlin, UTC, +02:00 or local"));
        Ok(Self { name: name.to_owned(), rules: rules.ok_or_else(refusal)? })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl TryFrom<String> for Zone {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name
    }
}

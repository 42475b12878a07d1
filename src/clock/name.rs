//! Dates and times in names, as recorders, phones and people write them.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex_lite::{Captures, Match, Regex};

use super::stamp::{Stamp, TimeOrigin, parse_offset, pattern};
use crate::invalid::Invalid;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Each spelling of a date. `a` and `b` are a day and a month in an order that isn't known.
const DATES: [&str; 5] = [
    r"(?<year>(?:19|20)\d\d)[-_. /]?(?<month>\d\d)[-_. /]?(?<day>\d\d)",
    r"(?<day>\d\d?)[-_. ]*(?<word>[a-z]{3,9})[-_., ]*(?<year>(?:19|20)\d\d)",
    r"(?<word>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_. ]*(?<day>\d\d?)[-_., ]+(?<year>(?:19|20)\d\d)",
    r"(?<a>\d\d?)[-_. /]?(?<b>\d\d?)[-_. /]?(?<year>(?:19|20)\d\d)",
    r"(?<a>\d\d)(?<apart>[-_./])?(?<b>\d\d)[-_./]?(?<c>\d\d)",
];
const TIME: &str = r"(?<lead>[-_ T.$,@]{0,3}|[ _](?:at|um|à|om|alle|kl\.?|a las)[ _])(?:(?<hour>\d\d)(?<minute>\d\d)(?:(?<second>\d\d)(?:\d{3}|\.\d{1,6})?)?|(?<h>\d\d?)[-_.:h](?<m>\d\d)(?:[-_.:m](?<s>\d\d))?)(?:[ _\x{202f}]?(?<half>[ap]\.?m))?(?<zone>Z|[ _]?UTC(?:[-+]\d\d?(?::?\d\d)?)?|[-+]\d\d:?\d\d)?";

static FORMS: LazyLock<[Regex; 5]> =
    LazyLock::new(|| DATES.map(|date| pattern(&format!(r"(?:^|\D)(?<all>{date}{TIME})(?:\D|$)"))));

/// The first date and time in `name`. One that can be read in two ways is an error.
pub(crate) fn stamp_in_name(name: &str) -> Result<Option<Stamp>, Invalid> {
    find(name).map(|(_, stamp)| stamp).transpose()
}

/// `name` without its date and time.
pub(crate) fn without_stamp(name: &str) -> String {
    let place = find(name).map_or(0..0, |(place, _)| place);
    [&name[..place.start], &name[place.end..]].concat().trim_matches(['-', '_', ' ', '.']).to_owned()
}

fn find(name: &str) -> Option<(Range<usize>, Result<Stamp, Invalid>)> {
    if name.bytes().filter(u8::is_ascii_digit).count() < 8 {
        return None;
    }
    FORMS.iter().find_map(|form| {
        let parts = form.captures(name)?;
        // The `am` of `amp` and the `Z` of `Zoo` mean nothing.
        let ends_word = |part: &Match<'_>| {
            !name[part.end()..].starts_with(char::is_alphabetic) || name[part.end()..].starts_with(['Z', 'U'])
        };
        let (all, time) = (parts.name("all")?, time_of(&parts, parts.name("half").filter(ends_word))?);
        let has_seconds = parts.name("second").or(parts.name("s")).is_some();
        // After a short date, four digits are more often a count of recordings.
        if parts.name("c").is_some() && !has_seconds && parts.name("hour").is_some() {
            return None;
        }
        let stamp = match dates_of(&parts)[..] {
            [] => return None,
            [date] => {
                // So are digits after a dash, unless the rest is ISO 8601.
                let is_iso = parts.name("lead").is_some_and(|lead| lead.as_str() == "T");
                let zone = parts
                    .name("zone")
                    .filter(ends_word)
                    .map(|zone| zone.as_str())
                    .filter(|zone| is_iso || !zone.starts_with('-'));
                Ok(Stamp {
                    time: date.to_datetime(time),
                    offset: zone.and_then(|zone| parse_offset(zone.trim_start_matches('_'))),
                    resolution: if has_seconds { 1.0 } else { 60.0 },
                    origin: TimeOrigin::Name,
                })
            }
            [one, other, ..] => Err(Invalid(format!(
                "the date in {:?} is ambiguous: it may be {} or {}",
                all.as_str(),
                one.strftime("%-d %B %Y"),
                other.strftime("%-d %B %Y")
            ))),
        };
        Some((all.range(), stamp))
    })
}

fn number(parts: &Captures<'_>, name: &str) -> Option<i16> {
    parts.name(name)?.as_str().parse().ok()
}

fn time_of(parts: &Captures<'_>, half: Option<Match<'_>>) -> Option<Time> {
    let either = |long, short| number(parts, long).or(number(parts, short));
    let hour = match (either("hour", "h")?, half) {
        (hour @ 1..=12, Some(half)) => hour % 12 + if half.as_str().starts_with(['p', 'P']) { 12 } else { 0 },
        (hour, _) => hour,
    };
    Time::new(hour as i8, either("minute", "m")? as i8, either("second", "s").unwrap_or(0) as i8, 0).ok()
}

/// Every date that the parts can stand for.
fn dates_of(parts: &Captures<'_>) -> Vec<Date> {
    let word = parts.name("word").map(|word| word.as_str().to_lowercase());
    let named =
        word.and_then(|word| Some(MONTHS.iter().position(|month| word.starts_with(month))? as i16 + 1));
    let [year, day, a, b, c] = ["year", "day", "a", "b", "c"].map(|name| number(parts, name));
    let date = |year: Option<i16>, month: Option<i16>, day: Option<i16>| {
        Date::new(year?, month? as i8, day? as i8).ok()
    };
    let in_century = |year: Option<i16>| Some(2000 + year?);
    let year_first = date(in_century(a), b, c).filter(|_| year.is_none());
    // Recorders that write six digits in a row put the year first.
    let is_usual = |date: &Date| {
        parts.name("apart").is_none() && (2010..=jiff::ZonedDateTime::now().year() + 1).contains(&date.year())
    };
    if let Some(date) = year_first.filter(is_usual) {
        return vec![date];
    }
    let last = year.or(in_century(c));
    let readings =
        [date(year, number(parts, "month").or(named), day), date(last, b, a), date(last, a, b), year_first];
    let mut dates: Vec<_> = readings.into_iter().flatten().collect();
    dates.dedup();
    dates
}

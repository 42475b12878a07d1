//! A time of day that a user types to go there.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex_lite::Regex;

use super::anchors::Clock;
use super::stamp::pattern;
use crate::invalid::Invalid;
use crate::units::Span;

/// The ways in which a day may be named.
const DAYS: [&str; 11] = [
    "",
    "%a",
    "%A",
    "%-d %b",
    "%-d %B",
    "%b %-d",
    "%B %-d",
    "%a %-d %b",
    "%-d %b %Y",
    "%-d %B %Y",
    "%Y-%m-%d",
];

/// The frame of a time such as `2:13`, `2am`, `Tue 02:13:41.5` or `3 Jun`. Of several, it is the one in `audio` that is
/// nearest to the frame `near`. It may lie outside `audio` if none is inside.
pub(crate) fn frame_of_typed(text: &str, clock: &Clock, audio: Span, near: f64) -> Result<f64, Invalid> {
    let refusal =
        || Invalid(format!("{text:?} is not a time in this audio such as 2:13, Tue 02:13:41 or 3 Jun 14:00"));
    let words = text.replace(", ", " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let (first, last) = (clock.at(audio.start), clock.at(audio.end));
    let days = || first.date().series(jiff::Span::new().days(1)).take_while(|day| *day <= last.date());
    let is_named = |day: &Date, name: &str| {
        DAYS.iter().any(|form| day.strftime(form).to_string().eq_ignore_ascii_case(name))
    };
    let frames_of = |day: Date, time: Time| {
        // The zone may change on the way, and an hour may come twice.
        let zones = [&first, &last].map(|end| end.time_zone().to_ambiguous_timestamp(day.to_datetime(time)));
        let instants = zones.into_iter().flat_map(|time| [time.earlier(), time.later()]).flatten();
        let is_shown = move |instant: &jiff::Timestamp| {
            instant.to_zoned_datetime(clock.at_fraction(clock.frame_at(*instant)).time_zone().clone()).time()
                == time
        };
        instants.filter(is_shown).map(|instant| clock.frame_at(instant))
    };
    if let Some(day) = days().find(|day| !words.is_empty() && is_named(day, &words)) {
        return frames_of(day, Time::midnight())
            .next()
            .map(|frame| frame.max(audio.start.0 as f64))
            .ok_or_else(refusal);
    }
    let (name, time) = day_and_time(&words).ok_or_else(refusal)?;
    let frames = days().filter(|day| is_named(day, name)).flat_map(|day| frames_of(day, time));
    let distance = |frame: f64| {
        (!(audio.start.0..=audio.end.0).contains(&(frame.round() as i64)), (frame - near).abs() as u64)
    };
    frames.min_by_key(|&frame| distance(frame)).ok_or_else(refusal)
}

fn day_and_time(words: &str) -> Option<(&str, Time)> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:(.*)[ T])??(\d\d?)(?:[:.h](\d\d)(?::(\d\d)([.,]\d{1,9})?)?)? ?(?:([ap])m)?$")
    });
    let parts = FORM.captures(words)?;
    let part = |index, otherwise| parts.get(index).map_or(otherwise, |part| part.as_str());
    let hour: u8 = part(2, "").parse().ok()?;
    let hour = match part(6, "") {
        "" => hour,
        _ if hour > 12 => return None,
        half => hour % 12 + if half.eq_ignore_ascii_case("p") { 12 } else { 0 },
    };
    Some((part(1, ""), format!("{hour:02}:{}:{}{}", part(3, "00"), part(4, "00"), part(5, "")).parse().ok()?))
}

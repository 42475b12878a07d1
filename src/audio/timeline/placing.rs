//! Gives files their places by their start times.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::listing::natural_key;
use super::member::Member;
use super::placed::{Placed, Timeline};
use crate::clock::{Clock, GivenStart, Stamp, Timing, without_stamp};
use crate::tape::{Encoding, Format};
use crate::units::{Frame, Frames, Span};

/// How far a recorder's samples may drift from its clock, as a ratio.
const DRIFT: f64 = 500e-6;
/// A file that starts more than this many seconds after the last is on another clock, such as one that was never set.
const LONGEST_PAUSE: f64 = 366.0 * 86_400.0;
/// The most takes that files which overlap become.
const MOST_TAKES: usize = 32;
/// Folded time is this many times shorter than the first file.
const FOLD: i64 = 50;
/// The most files that are named with one kind of warning.
pub(crate) const MOST_NAMED: usize = 5;

/// The takes that `members` make, the one with the most files first, and what the user should be told.
pub(crate) fn arrange(members: &[Arc<Member>], timing: &Timing) -> (Vec<Timeline>, Vec<String>) {
    let mut members = members.to_vec();
    members.sort_by_cached_key(|member| natural_key(&member.location.path));
    let warned = members.iter().flat_map(|member| {
        member.warnings.iter().map(|text| format!("{}: {text}", member.location.short_name()))
    });
    let mut messages: Vec<_> = warned.collect();
    if messages.len() > MOST_NAMED + 1 {
        messages[MOST_NAMED] =
            format!("there are {} more warnings about its files", messages.len() - MOST_NAMED);
        messages.truncate(MOST_NAMED + 1);
    }
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in members {
        let is_timed = member.tags.stamp.is_some() && timing.start != Some(GivenStart(None));
        kinds.entry((!is_timed, member.format.rate, member.format.channels)).or_default().push(member);
    }
    let mut takes = Vec::new();
    for ((is_untimed, ..), members) in kinds {
        match is_untimed {
            true => takes.push(end_to_end(members, timing)),
            false => takes.extend(by_time(members, timing, &mut messages)),
        }
    }
    takes.sort_by_key(|take| std::cmp::Reverse(take.files.len()));
    correct(&mut takes, timing);
    if let Some((main, others)) = takes.split_first() {
        messages.extend(others.iter().map(|other| why_apart(other, main)));
    }
    let has_lost_calibration = |take: &Timeline| {
        take.tags().calibrations.is_empty()
            && take.files.iter().any(|file| !file.member.tags.calibrations.is_empty())
    };
    if takes.iter().any(has_lost_calibration) {
        messages.push("its files carry different calibrations, so none is applied".to_owned());
    }
    (takes, messages)
}

/// Gives the first take that has stamps the start that was typed, and moves the others as far.
fn correct(takes: &mut [Timeline], timing: &Timing) {
    let mut error = None;
    for take in takes.iter_mut().filter(|take| take.files[0].member.tags.stamp.is_some()) {
        let Some(clock) = &mut take.clock else { continue };
        let Some(given) = timing.clock(clock.rate(), None) else {
            clock.shift(jiff::SignedDuration::ZERO, timing.shown_zone());
            continue;
        };
        let start = given.at(Frame(0));
        let error = *error.get_or_insert_with(|| start.duration_since(&clock.at(Frame(0))));
        clock.shift(error, Some(start.time_zone()));
        (clock.origin, clock.has_zone) = (given.origin, given.has_zone);
    }
}

fn why_apart(take: &Timeline, main: &Timeline) -> String {
    let (first, Format { rate, channels, .. }) = (&take.files[0].member, take.format);
    let files = match take.files.len() {
        1 => format!("{} is", first.location.short_name()),
        count => format!(
            "{count} files, from {} to {}, are",
            first.location.short_name(),
            take.files[count - 1].member.location.short_name()
        ),
    };
    let reason = match (first.tags.stamp, &main.files[0].member.tags.stamp) {
        _ if (rate, channels) != (main.format.rate, main.format.channels) => {
            format!("the rate or the channels differ: {rate}, {channels} ch")
        }
        (None, _) => "there is no start time".to_owned(),
        (Some(_), None) => "the others have no start times".to_owned(),
        (Some(own), Some(other))
            if own.time.duration_since(other.time).abs().as_secs_f64() > LONGEST_PAUSE =>
        {
            format!("the start time, {}, is over a year away", own.time.date())
        }
        _ => "the times overlap those of other files".to_owned(),
    };
    format!("{files} a separate take, because {reason}")
}

fn timeline(files: Vec<Placed>, clock: Option<Clock>) -> Timeline {
    let mut format = files[0].member.format;
    if files.iter().any(|file| file.member.format.encoding != format.encoding) {
        format.encoding = Encoding::Float;
    }
    Timeline { format, files, clock }
}

fn end_to_end(members: Vec<Arc<Member>>, timing: &Timing) -> Timeline {
    let (clock, mut end) = (timing.clock(members[0].format.rate, None), Frame(0));
    let place = |member: Arc<Member>| {
        let span = Span::at(end, member.length);
        end = span.end;
        Placed { span, member }
    };
    timeline(members.into_iter().map(place).collect(), clock)
}

/// `members` all have stamps.
fn by_time(members: Vec<Arc<Member>>, timing: &Timing, messages: &mut Vec<String>) -> Vec<Timeline> {
    // Stamps with no zone are most likely in that of the others. That places them, and the clock claims no zone.
    let known = members.iter().find_map(|member| member.tags.stamp?.offset).map(TimeZone::fixed);
    let zone = timing.zone.as_ref().map(|zone| zone.rules.clone()).or(known);
    let resolve =
        |stamp: Stamp, is_second| stamp.resolved(zone.as_ref().unwrap_or(&TimeZone::UTC), is_second);
    let mut queue = BTreeMap::new();
    for (number, member) in members.into_iter().enumerate() {
        queue.extend(
            member
                .tags
                .stamp
                .map(|stamp| ((resolve(stamp, false).timestamp(), number, false), (member, stamp))),
        );
    }
    let (mut runs, mut left_out): (Vec<Run>, Vec<_>) = Default::default();
    while let Some(((_, number, is_second), (member, stamp))) = queue.pop_first() {
        let start = resolve(stamp, is_second);
        let has_zone = timing.zone.is_some() || stamp.offset.is_some();
        let mut fitting: Vec<_> =
            runs.iter_mut().filter(|run| run.has_room_for(&member, stamp, &start)).collect();
        if fitting.len() > 1 {
            fitting.sort_by_cached_key(|run| recorder_of(&run.last().member) != recorder_of(&member));
        }
        if let Some(run) = fitting.first_mut() {
            run.clock.has_zone &= has_zone;
            run.add(member, stamp, start, timing.is_folded);
        } else if resolve(stamp, true) > start {
            // The clocks were put back, and this is the hour's second time round.
            queue.insert((resolve(stamp, true).timestamp(), number, true), (member, stamp));
        } else if runs.len() < MOST_TAKES {
            runs.push(Run::new(member, stamp, start, has_zone));
        } else {
            left_out.push(member);
        }
    }
    if let Some(first) = left_out.first() {
        let (count, name) = (left_out.len(), first.location.short_name());
        messages.push(format!("{count} files, from {name} on, are left out, because files that overlap make at most {MOST_TAKES} takes"));
    }
    runs.into_iter().map(|run| timeline(run.files, Some(run.clock))).collect()
}

/// What a recorder's files have in common: their folder, and their names without the time.
fn recorder_of(member: &Member) -> (Option<&Path>, String) {
    (
        member.location.path.parent(),
        without_stamp(&member.location.path.file_stem().unwrap_or_default().to_string_lossy()).to_lowercase(),
    )
}

/// A timeline that is being made, in order of time.
struct Run {
    files: Vec<Placed>,
    clock: Clock,
    /// The last file's stamp and start.
    last: (Stamp, ZonedDateTime),
    /// The frame that the clock was last set at.
    anchored: Frame,
}

impl Run {
    fn new(member: Arc<Member>, stamp: Stamp, start: ZonedDateTime, has_zone: bool) -> Self {
        let clock = Clock::new(member.format.rate, &start, stamp.origin, has_zone);
        let files = vec![Placed { span: Span::at(Frame(0), member.length), member }];
        Self { files, clock, last: (stamp, start), anchored: Frame(0) }
    }

    fn last(&self) -> &Placed {
        &self.files[self.files.len() - 1]
    }

    /// The seconds from the last file's end to `start` by their stamps, and how far rounding can have moved that.
    fn pause_until(&self, stamp: Stamp, start: &ZonedDateTime) -> (f64, f64) {
        let length = self.clock.rate().seconds_from_frames(self.last().member.length);
        let pause = start.timestamp().duration_since(self.last.1.timestamp()).as_secs_f64() - length;
        (pause, stamp.resolution.max(self.last.0.resolution) - 1e-7)
    }

    /// Whether the two files are known to be one recording, whatever the clock did meanwhile.
    fn is_followed_by(&self, member: &Member) -> bool {
        let last = &self.last().member;
        let both = last.tags.sequence.as_ref().zip(member.tags.sequence.as_ref());
        both.is_some_and(|(own, next)| {
            own.take == next.take && own.frame.0.checked_add(last.length.0) == Some(next.frame.0)
        })
    }

    fn has_room_for(&self, member: &Member, stamp: Stamp, start: &ZonedDateTime) -> bool {
        let (pause, rounding) = self.pause_until(stamp, start);
        let drift = DRIFT * self.clock.rate().seconds_from_frames(self.last().member.length);
        self.is_followed_by(member) || (-rounding.max(drift)..LONGEST_PAUSE).contains(&pause)
    }

    fn add(&mut self, member: Arc<Member>, stamp: Stamp, start: ZonedDateTime, is_folded: bool) {
        let (rate, end) = (self.clock.rate(), self.last().span.end);
        let ((pause, rounding), late) =
            (self.pause_until(stamp, &start), self.clock.error(end, start.timestamp()));
        // Pauses that each pass for rounding show when they add up.
        let drift = DRIFT * rate.seconds_from_frames(end - self.anchored);
        let is_joined = self.is_followed_by(&member) || pause < rounding && late < rounding + drift;
        let mut unrecorded =
            if is_joined { Frames(0) } else { rate.frames_from_seconds(late).max(Frames(1)) };
        if is_folded {
            unrecorded = unrecorded.min(Frames(self.files[0].member.length.0 / FOLD + 1));
        }
        let frame = end + unrecorded;
        if !is_joined || late.abs() > rounding.max(Clock::TOLERANCE) {
            self.clock.set(frame, &start);
            self.anchored = frame;
        } else if start.time_zone() != self.last.1.time_zone() {
            self.clock.set(frame, &self.clock.at(frame).with_time_zone(start.time_zone().clone()));
        }
        self.files.push(Placed { span: Span::at(frame, member.length), member });
        self.last = (stamp, start);
    }
}

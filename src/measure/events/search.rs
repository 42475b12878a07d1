//! Takes a search through a take, stretch by stretch, for the commands and for the window.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::borders::is_break;
use super::boxes::BoxMeter;
use super::detector::{Detector, EventSettings};
use super::event::Event;
use super::example::Examples;
use super::finder::{Finder, Stretch};
use super::matcher::Matcher;
use crate::backend::{Compute, Pace, Patch};
use crate::calibration::ResponseCurve;
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};
/// About how long a step takes, and so how long cancelling does.
const STEP: Duration = Duration::from_millis(50);

/// How long a search that has caught up with a growing take waits for more.
const INTERVAL: Duration = Duration::from_millis(400);

/// How far back a search may still read, in seconds.
const MEMORY: f64 = 90.0;

/// The most matches that refine the examples, their least score, and its least share of the best one's.
const REFINING: usize = 6;
const LEAST_LIKELY: f32 = 0.6;
const LIKELY_SHARE: f32 = 0.85;

/// The first eighth of a take, and at least so many seconds, is enough to refine by if it has that many with this score.
const OPENING: f64 = 300.0;
const SURE: f32 = 0.85;

#[derive(Clone, Debug)]
pub(crate) enum Query {
    Events(EventSettings),
    /// With the least score of a match, and how many of the best to keep.
    Like {
        examples: Arc<Examples>,
        least: f32,
        most: usize,
    },
}

#[derive(Clone)]
pub(crate) struct Search {
    pub(crate) tape: Arc<Tape>,
    pub(crate) query: Query,
    pub(crate) channel: Channel,
    /// The search follows a growing take as far as this goes.
    pub(crate) span: Span,
    /// A part to search before the rest.
    pub(crate) first: Option<Span>,
    /// Where one file follows another, in order.
    pub(crate) borders: Vec<Frame>,
    pub(crate) response: Option<ResponseCurve>,
}

pub(crate) struct SearchProgress<'a> {
    /// The share of the work that is done, or `None` while the search waits for more audio.
    pub(crate) share: Option<f32>,
    /// Gives what has been found so far, which may take a while.
    pub(crate) found: &'a dyn Fn() -> Vec<Event>,
}

/// It is told of each step, and says whether to go on.
type Report<'a> = &'a mut dyn FnMut(SearchProgress<'_>) -> bool;

impl Search {
    /// A search of all of a tape.
    pub(crate) fn new(tape: &Arc<Tape>, query: Query, channel: Channel) -> Self {
        Self {
            tape: Arc::clone(tape),
            query,
            channel,
            span: Span::onwards(Frame(0)),
            first: None,
            borders: Vec::new(),
            response: None,
        }
    }

    /// Events in order of time, or matches with the best first.
    pub(crate) fn run(&self, compute: &Compute, report: Report<'_>) -> Vec<Event> {
        let (meter, rate) = (BoxMeter::new(self.response.clone()), self.tape.format().rate);
        let finder = |likely: &[Patch], kept: (f32, usize)| -> Box<dyn Finder + '_> {
            match &self.query {
                Query::Events(settings) => {
                    Box::new(Detector::new(settings, &self.tape, self.channel, &meter, &self.borders))
                }
                Query::Like { examples, .. } => {
                    Box::new(Matcher::new(examples, likely, rate, self.channel, kept))
                }
            }
        };
        let kept =
            if let Query::Like { least, most, .. } = self.query { (least, most.max(1)) } else { (0.0, 0) };
        let mut pass = Pass {
            search: self,
            compute,
            report,
            earlier: Vec::new(),
            shares: [0.0, 0.0],
            step: Frames(1 << 18),
            is_cancelled: false,
        };
        if let Some(first) = self.first {
            pass.earlier =
                pass.run(&mut *finder(&[], kept), first.intersect(self.span).intersect(self.tape.span()));
        }
        let Query::Like { examples, .. } = &self.query else {
            pass.shares = [0.0, 1.0];
            return pass.run(&mut *finder(&[], kept), self.span);
        };
        // The mean of the best matches has less noise than any example.
        pass.shares = [0.0, 0.06];
        let shown = if self.first.is_some() {
            (kept.0.min(LEAST_LIKELY), kept.1.max(REFINING + 1))
        } else {
            (LEAST_LIKELY, REFINING + 1)
        };
        let all = self.span.intersect(self.tape.span());
        let opening = Span::at(all.start, Frames(all.length().0 / 8).max(rate.frames_from_seconds(OPENING)))
            .intersect(all);
        let mut found = pass.run(&mut *finder(&[], shown), opening);
        let is_enough = found.get(REFINING).is_some_and(|last| last.score >= Some(SURE));
        if !is_enough && opening != all {
            pass.earlier.splice(..0, found.iter().copied());
            pass.shares = [0.06, 0.5];
            found.extend(pass.run(&mut *finder(&[], shown), Span::new(opening.end, all.end)));
            found.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
        }
        let seen = std::mem::replace(&mut pass.earlier, found);
        // The very best is most often the example itself.
        let least = pass
            .earlier
            .get(1)
            .and_then(|second| second.score)
            .map_or(0.0, |score| LIKELY_SHARE * score)
            .max(LEAST_LIKELY);
        let (cpu, likely) = (
            Compute::cpu(),
            pass.earlier.iter().take(REFINING + 1).filter(|found| found.score >= Some(least)),
        );
        let likely: Vec<_> =
            likely.map(|found| examples.resolution.patch(&cpu, &self.tape, found.region)).collect();
        if is_enough {
            pass.earlier.extend(seen.into_iter().filter(|event| event.region.span.start >= opening.end));
        }
        pass.shares = [pass.shares[1], 1.0];
        pass.run(&mut *finder(&likely, kept), self.span)
    }
}

struct Pass<'a> {
    search: &'a Search,
    compute: &'a Compute,
    report: Report<'a>,
    /// What an earlier pass found, which stands until this one gets there.
    earlier: Vec<Event>,
    /// The share of all the work that is done at its start and at its end.
    shares: [f32; 2],
    step: Frames,
    is_cancelled: bool,
}

impl Pass<'_> {
    fn run(&mut self, finder: &mut dyn Finder, span: Span) -> Vec<Event> {
        let tape = &self.search.tape;
        let (mut position, mut start) = (span.start.max(tape.span().start), None);
        let (hold, first, mut breaks) = (tape.hold(position), position, HashMap::new());
        while !self.is_cancelled {
            let (is_finished, end) = (tape.is_finished(), tape.span().end.min(span.end));
            let may_grow = !is_finished && end < span.end;
            if start.is_none() {
                position = tape.next_heard(position.max(tape.span().start)).min(end.max(position));
            }
            if position >= end && start.is_none() && !may_grow {
                return finder.found();
            }
            let until = position + self.step.min(finder.longest_step());
            let stretch_end =
                self.stretch_end(start.unwrap_or(position), until, end, &mut breaks).max(position);
            let stretch = Stretch {
                span: Span::new(start.unwrap_or(position), stretch_end),
                is_open: may_grow && stretch_end >= end,
            };
            if !stretch.span.is_empty() {
                let (until, started) = (until.min(stretch_end), Instant::now());
                finder.advance(self.compute, tape, stretch, until);
                self.note_pace(until - position, started.elapsed(), end - until);
                (position, start) = (until, (!stretch.ends_at(until)).then_some(stretch.span.start));
                hold.advance(position - tape.format().rate.frames_from_seconds(MEMORY));
            }
            let is_waiting = may_grow && position >= end;
            let done = (position - first).0 as f32 / (end - first).0.max(1) as f32;
            let share = (!is_waiting).then(|| self.shares[0] + done * (self.shares[1] - self.shares[0]));
            let found = || so_far(finder, &self.earlier, Span::new(first, position));
            self.is_cancelled = !(self.report)(SearchProgress { share, found: &found });
            if is_waiting {
                thread::sleep(INTERVAL);
            }
        }
        so_far(finder, &self.earlier, Span::new(first, position))
    }

    /// Where the stretch from `start` ends, if that is by `end`. Breaks are looked for to a minute beyond `until`.
    fn stretch_end(
        &self,
        start: Frame,
        until: Frame,
        end: Frame,
        breaks: &mut HashMap<Frame, bool>,
    ) -> Frame {
        let Search { tape, borders, query, .. } = self.search;
        let end = tape.next_gap(start).map_or(end, |gap| gap.min(end));
        let reach = end.min(until + tape.format().rate.frames_from_seconds(60.0));
        let ahead = borders[borders.partition_point(|&border| border <= start)..]
            .iter()
            .copied()
            .take_while(|&border| border < reach);
        let mut ahead = ahead.filter(|_| matches!(query, Query::Events(_)));
        ahead.find(|&border| *breaks.entry(border).or_insert_with(|| is_break(tape, border))).unwrap_or(end)
    }

    fn note_pace(&mut self, frames: Frames, took: Duration, left: Frames) {
        if frames * 2 > self.step {
            self.step = Frames((frames.0 as f64 * STEP.div_duration_f64(took).clamp(0.5, 256.0)) as i64)
                .clamp(Frames(1 << 16), Frames(1 << 28));
            let channels = self.search.tape.format().channels as f64;
            self.compute.note_batch(Pace {
                seconds_per_sample: took.as_secs_f64() / (frames.0 as f64 * channels),
                samples_left: Some(left.0 as f64 * channels),
            });
        }
    }
}

fn so_far(finder: &dyn Finder, earlier: &[Event], done: Span) -> Vec<Event> {
    let mut found = finder.found();
    found.extend(earlier.iter().filter(|event| !done.covers(Span::at(event.region.span.start, Frames(1)))));
    found
}

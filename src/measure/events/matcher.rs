//! Finds the places that are most like some examples.

use super::event::{Event, EventKind, Region};
use super::example::{Columns, Examples, Resolution};
use super::finder::{Finder, Stretch};
use crate::backend::{Compute, DeviceKind, Patch, Scan, Templates};
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
const SIDE: i64 = Templates::SIDE as i64;
const REACH: i64 = Templates::REACH as i64;

/// The most places in a job: for a device that has shown that it takes them, and otherwise.
const MOST_PLACES: [i64; 2] = [1 << 20, 1 << 16];

pub(super) struct Matcher {
    columns: Columns,
    templates: Templates,
    /// A match's box, about its middle.
    length: Frames,
    band: [Hz; 2],
    channel: Channel,
    /// The first column of the next place, counted from the stretch's start.
    next: i64,
    /// Each match's score, box and channel. There are at least `most` if `least` has risen.
    best: Vec<(f32, Span, Channel)>,
    least: f32,
    most: usize,
    is_on_device: bool,
}

impl Matcher {
    /// It keeps the `most` best of those that score at `least` so much.
    pub(super) fn new(
        examples: &Examples,
        likely: &[Patch],
        rate: SampleRate,
        channel: Channel,
        (least, most): (f32, usize),
    ) -> Self {
        let Resolution { seconds, band } = examples.resolution;
        Self {
            columns: examples.resolution.columns(rate),
            templates: examples.templates(likely),
            length: rate.frames_from_seconds(seconds).max(Frames(1)),
            band: band.map(|hz| Hz(hz.0.min(rate.nyquist().0))),
            channel,
            next: -SIDE / 2,
            best: Vec::new(),
            least,
            most,
            is_on_device: false,
        }
    }

    /// Keeps the best, and of those in one place on several channels only one.
    fn rank(&self, all: &mut Vec<(f32, Span, Channel)>) {
        if self.channel == Channel::Loudest && all.iter().any(|found| found.2 != all[0].2) {
            all.sort_unstable_by_key(|found| (found.1.start, found.2.number()));
            all.dedup_by(|later, kept| {
                let is_same = later.1.start - kept.1.start < self.columns.step() * REACH && later.2 != kept.2;
                if is_same && later.0 > kept.0 {
                    *kept = *later;
                }
                is_same
            });
        }
        let order = |a: &(f32, Span, Channel), b: &(f32, Span, Channel)| {
            b.0.total_cmp(&a.0).then(a.1.start.cmp(&b.1.start))
        };
        if all.len() > self.most {
            all.select_nth_unstable_by(self.most, order);
            all.truncate(self.most);
        }
        all.sort_unstable_by(order);
    }
}

impl Finder for Matcher {
    fn advance(&mut self, compute: &Compute, tape: &Tape, stretch: Stretch, until: Frame) {
        let (start, step) = (stretch.span.start, self.columns.step());
        let whole = (stretch.span.length().0 - self.columns.length().0).div_euclid(step.0) + 1;
        // The middle of every place lies in the stretch.
        let last = if stretch.is_open { whole - SIDE - REACH } else { whole - SIDE / 2 + 1 };
        let end = if stretch.ends_at(until) { last } else { last.min((until - start).0 / step.0) };
        if whole > 0 && self.next < end {
            let (first, count) = (self.next - REACH, end - self.next + 2 * REACH);
            let columns = first.max(0)..(first + count + SIDE - 1).min(whole);
            let scan = Scan::Likeness {
                templates: &self.templates,
                first: (first - columns.start) as i32,
                count: count as usize,
                least: self.least,
            };
            for channel in self.channel.parts(tape.format().channels) {
                let places = compute
                    .scan(&self.columns.job(Signal::from_tape(tape, channel), start, columns.clone()), scan);
                let middle =
                    |place: u32| start + step * (first + i64::from(place)) + self.columns.middle_of_patch();
                let span = |place| {
                    Span::at(middle(place) - Frames(self.length.0 / 2), self.length).intersect(stretch.span)
                };
                self.best.extend(
                    places
                        .into_iter()
                        .map(|place| (place.value.clamp(-1.0, 1.0), span(place.column), channel)),
                );
            }
            (self.next, self.is_on_device) = (end, compute.device().kind == DeviceKind::Gpu);
            if self.best.len() > self.most.saturating_mul(2) {
                let mut best = std::mem::take(&mut self.best);
                self.rank(&mut best);
                self.least = best.get(self.most - 1).map_or(self.least, |worst| worst.0);
                self.best = best;
            }
        }
        if stretch.ends_at(until) {
            self.next = -SIDE / 2;
        }
    }

    /// The best first.
    fn found(&self) -> Vec<Event> {
        let mut best = self.best.clone();
        self.rank(&mut best);
        let event = |(score, span, _): (f32, Span, Channel)| Event {
            region: Region { span, band: Some(self.band), channel: self.channel },
            kind: EventKind::Match,
            score: Some(score),
            measures: None,
        };
        best.into_iter().map(event).collect()
    }

    fn longest_step(&self) -> Frames {
        (self.columns.step() * MOST_PLACES[usize::from(!self.is_on_device)])
            .min(Frames(if self.is_on_device { 1 << 28 } else { 1 << 23 }))
    }
}

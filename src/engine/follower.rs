//! Takes a gauge through its audio, a short slice at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::analysis::gauge::Gauge;
use crate::backend::Compute;
use crate::tape::{Hold, Tape};
use crate::units::{Frame, Frames};

/// How long a slice should take.
const SLICE: Duration = Duration::from_millis(8);
/// The least and the most frames in a slice.
const SLICE_FRAMES: [i64; 2] = [1 << 12, 1 << 20];
/// The seconds of live audio from one reading to the next.
const LIVE_INTERVAL: f64 = 0.035;
/// The time from one reading to the next while there is audio to catch up with.
const CATCHING_UP_INTERVAL: Duration = Duration::from_millis(250);

/// What a gauge is to measure.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wish<S> {
    /// The tape's id.
    pub(crate) tape: u64,
    pub(crate) from: Frame,
    /// `None` follows the tape to its end.
    pub(crate) until: Option<Frame>,
    pub(crate) settings: S,
}

/// What a gauge has found.
pub(crate) struct Shown<R> {
    pub(crate) reading: Option<Arc<R>>,
    /// How much of the audio has been measured, while there is much left.
    pub(crate) progress: Option<f32>,
}

impl<R> Default for Shown<R> {
    fn default() -> Self {
        Self { reading: None, progress: None }
    }
}

impl<R> Clone for Shown<R> {
    fn clone(&self) -> Self {
        Self { reading: self.reading.clone(), progress: self.progress }
    }
}

pub(super) struct Follower<G: Gauge> {
    wish: Option<Wish<G::Settings>>,
    run: Option<Run<G>>,
    is_finished: bool,
    pub(super) shown: Shown<G::Result>,
}

struct Run<G> {
    gauge: G,
    hold: Hold,
    start: Frame,
    position: Frame,
    slice: i64,
    /// The position and the time of the last reading.
    read: Option<(Frame, Instant)>,
}

impl<G: Gauge> Default for Follower<G> {
    fn default() -> Self {
        Self { wish: None, run: None, is_finished: false, shown: Shown::default() }
    }
}

impl<G: Gauge> Follower<G> {
    pub(super) fn want(&mut self, wish: Option<Wish<G::Settings>>) {
        if wish != self.wish {
            *self = Self { wish, ..Self::default() };
        }
    }

    /// Measures one slice, if the wish is for `tape`. Returns whether more is left to do.
    pub(super) fn step(&mut self, tape: &Arc<Tape>, compute: &mut Compute) -> bool {
        let Some(wish) = self.wish.as_ref().filter(|wish| wish.tape == tape.id() && !self.is_finished) else {
            return false;
        };
        let (has_ended, audio) = (tape.is_finished(), tape.span());
        // Audio that has been cleared away would read as silence.
        self.run.take_if(|run| run.hold.start() < audio.start);
        let run = self.run.get_or_insert_with(|| {
            let start = wish.from.max(audio.start);
            let gauge = G::start(&wish.settings, tape.format(), start);
            Run { gauge, hold: tape.hold(start), start, position: start, slice: SLICE_FRAMES[0], read: None }
        });
        let end = wish.until.map_or(audio.end, |until| until.min(audio.end)).max(run.start);
        let is_whole = has_ended || wish.until.is_some_and(|until| until <= audio.end);
        let (interval, since) =
            (tape.format().rate.frames_from_seconds(LIVE_INTERVAL), run.read.map(|read| read.0));
        if !is_whole && end < since.unwrap_or(run.start) + interval.max(Frames(1)) {
            return false;
        }
        run.advance(tape, end, compute);

        let is_behind = run.position < end;
        let is_far_behind = run.position + interval * 30 < end;
        self.shown.progress =
            is_far_behind.then(|| (run.position - run.start).0 as f32 / (end - run.start).0 as f32);
        if !is_behind && is_whole {
            self.is_finished = true;
            self.shown.reading = self.run.take().map(|run| Arc::new(run.gauge.finish(compute, tape, end)));
        } else if !is_behind || run.read.is_none_or(|(_, at)| at.elapsed() > CATCHING_UP_INTERVAL) {
            self.shown.reading = Some(Arc::new(run.gauge.read(compute, tape, run.position)));
            run.read = Some((run.position, Instant::now()));
        }
        is_behind
    }
}

impl<G: Gauge> Run<G> {
    fn advance(&mut self, tape: &Tape, end: Frame, compute: &mut Compute) {
        let (started, target) = (Instant::now(), self.position + Frames(self.slice));
        self.position = target.min(end);
        self.gauge.add(compute, tape, self.position);
        self.hold.advance(self.gauge.needed_from().min(self.position));
        let slice = match started.elapsed() {
            took if took > SLICE => self.slice / 2,
            took if took < SLICE / 2 && target <= end => self.slice * 2,
            _ => self.slice,
        };
        self.slice = slice.clamp(SLICE_FRAMES[0], SLICE_FRAMES[1]);
    }
}

//! Which take is viewed, and which part of it.

use std::collections::HashMap;

use crate::clock::Clock;
use crate::engine::{Snapshot, Take};
use crate::settings::{DisplaySettings, FrequencyRange};
use crate::tape::{Tape, TapeId};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
use crate::workspace::TakeView;

/// How far behind the input the picture runs, in seconds, beyond what the analysis needs. It hides the
/// steps in which audio arrives: 21 ms from PipeWire, and 40 ms from ALSA.
const MARGIN: f64 = 0.05;
/// The most seconds that the picture waits for a long window. Beyond this, the unfinished part shows as blank.
const LONGEST_WAIT: f64 = 0.25;
/// How quickly the picture's clock is pulled towards the input's, per second.
const PULL: f64 = 2.0;
/// The seconds without a move after which the view is at rest.
pub(super) const REST: f64 = 0.15;

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    /// The right edge follows the input.
    #[default]
    Live,
    /// The right edge stays at this frame.
    Still(f64),
    /// All of the take is in view, however it grows.
    Whole,
}

/// A take's place, and its zoom where that differs from the settings.
#[derive(Clone, Copy, Default)]
struct Framing {
    place: Place,
    seconds: Option<f64>,
    freq: Option<FrequencyRange>,
}

#[derive(Default)]
pub(super) struct Viewing {
    /// The id of the tape on screen.
    tape: Option<TapeId>,
    /// When the newest file that has been shown was opened.
    newest_file: u64,
    framing: Framing,
    /// How the other takes were left.
    left: HashMap<TapeId, Framing>,
    /// The frame that is arriving now, followed smoothly though audio comes in blocks.
    now: f64,
    /// The frames at the edges, as last drawn.
    edges: [f64; 2],
    /// The seconds for which they have stayed there.
    rested: f64,
}

impl Viewing {
    pub(super) fn is_live(&self) -> bool {
        self.framing.place == Place::Live
    }

    pub(super) fn tape(&self) -> Option<TapeId> {
        self.tape
    }

    /// Whether the view has stood still for long enough to be worth measuring.
    pub(super) fn is_at_rest(&self) -> bool {
        self.rested >= REST
    }

    /// The take to draw. A file that was just opened comes into view, and a take that has gone gives way.
    pub(super) fn take<'a>(&mut self, snapshot: &'a Snapshot) -> Option<&'a Take> {
        let newest_file = snapshot.takes.iter().filter(|take| take.is_file).max_by_key(|take| take.opened);
        if let Some(file) = newest_file.filter(|file| file.opened > self.newest_file) {
            self.newest_file = file.opened;
            self.show(file.tape.id());
        }
        if let Some(successor) =
            snapshot.takes.iter().find(|take| take.replaces.is_some() && take.replaces == self.tape)
        {
            self.show(successor.tape.id());
        }
        if !self.is_live() {
            if let Some(held) = self.tape.and_then(|tape| snapshot.find_take(tape)) {
                return Some(held);
            }
            if let Some(file) = newest_file.filter(|_| snapshot.status.is_none() && snapshot.take.is_none()) {
                self.show(file.tape.id());
                return Some(file);
            }
        }
        self.go_live(snapshot);
        snapshot.take.as_ref()
    }

    fn switch_to(&mut self, tape: Option<TapeId>) {
        if self.tape != tape {
            self.left.extend(self.tape.map(|old| (old, self.framing)));
            self.framing = tape.and_then(|tape| self.left.remove(&tape)).unwrap_or_default();
            (self.tape, self.now) = (tape, 0.0);
        }
    }

    /// Shows a take that stands still, as it was left, or else all of it.
    pub(super) fn show(&mut self, tape: TapeId) {
        self.switch_to(Some(tape));
        if self.is_live() {
            self.show_whole();
        }
    }

    /// Shows the same seconds and frequencies of another take.
    pub(super) fn carry_over(&mut self, from: &Take, to: &Take) {
        let (rate, freq) = (to.tape.format().rate, self.framing.freq);
        let edges = self.edges.map(|frame| frame * rate.hz() / from.tape.format().rate.hz());
        self.switch_to(Some(to.tape.id()));
        self.framing.freq = freq;
        self.show_frames(edges, rate);
    }

    /// Shows on a timeline that has replaced another what was in view of that one, whose clock is `earlier`.
    pub(super) fn keep_time(&mut self, earlier: Option<&Clock>, take: &Take) {
        let Some(framing) = take.replaces.and_then(|tape| self.left.remove(&tape)) else { return };
        self.framing.freq = framing.freq;
        if let (Place::Still(_), Some(earlier), Some(clock)) = (framing.place, earlier, take.tape.clock()) {
            let rate = take.tape.format().rate;
            let [left, right] =
                self.edges.map(|frame| clock.frame_at(earlier.at_fraction(frame).timestamp()));
            self.show_frames([left, right.max(left + DisplaySettings::shortest_view(rate))], rate);
        }
    }

    pub(super) fn show_whole(&mut self) {
        (self.framing.place, self.framing.freq) = (Place::Whole, None);
    }

    pub(super) fn go_live(&mut self, snapshot: &Snapshot) {
        self.switch_to(snapshot.take.as_ref().map(|take| take.tape.id()));
        self.framing.place = Place::Live;
    }

    /// Holds a live view where it is. Any other view is still already.
    pub(super) fn pause(&mut self) {
        if self.is_live() {
            self.framing.place = Place::Still(self.edges[1]);
        }
    }

    /// Forgets the zoom, so that the settings' time span and frequencies show.
    pub(super) fn reset_zoom(&mut self) {
        (self.framing.seconds, self.framing.freq) = (None, None);
    }

    pub(super) fn edges(&self) -> [f64; 2] {
        self.edges
    }

    pub(super) fn show_frames(&mut self, [left, right]: [f64; 2], rate: SampleRate) {
        let seconds = (right - left).max(DisplaySettings::shortest_view(rate)) / rate.hz();
        // Rounding must not change the zoom of a view that only moves, or every pixel would be painted anew.
        let unchanged = self.framing.seconds.filter(|old| (old / seconds - 1.0).abs() < 1e-6);
        self.framing.seconds = Some(unchanged.unwrap_or(seconds));
        if self.edges != [left, right] {
            self.rested = f64::NEG_INFINITY;
        }
        (self.framing.place, self.edges) = (Place::Still(right), [left, right]);
    }

    /// Moves as little as it takes to show `span`, and zooms if that is too long for the view or too short to be seen.
    pub(super) fn bring_into_view(&mut self, span: Span, rate: SampleRate) {
        const LEAST_SHARE: f64 = 0.005;
        const ZOOMED_SHARE: f64 = 0.05;
        let ([left, right], [start, end]) = (self.edges, [span.start, span.end].map(|frame| frame.0 as f64));
        let length = match (end - start) / (right - left) {
            _ if span.is_empty() => right - left,
            ..LEAST_SHARE => (end - start) / ZOOMED_SHARE,
            1.0.. => 1.2 * (end - start),
            _ => right - left,
        };
        if length == right - left && left <= start && end <= right {
            return self.pause();
        }
        let left = (start.midpoint(end) - length / 2.0).max(0.0);
        self.show_frames([left, left + length], rate);
    }

    /// The zoom and the place on `tape`, if that is in view.
    pub(super) fn view_of(&self, tape: TapeId) -> Option<TakeView> {
        let frames = matches!(self.framing.place, Place::Still(_)).then_some(self.edges);
        (self.tape == Some(tape) && !self.is_live()).then(|| TakeView {
            frames,
            freq: self.framing.freq,
            ..TakeView::default()
        })
    }

    pub(super) fn restore(&mut self, view: &TakeView, rate: SampleRate) {
        self.framing.freq = view.freq;
        if let Some(edges) = view.frames.filter(|[left, right]| left < right && left.abs().max(*right) < 1e15)
        {
            self.show_frames(edges, rate);
        }
    }

    pub(super) fn show_frequencies(&mut self, range: [Hz; 2]) {
        self.framing.freq = range.try_into().ok().or(self.framing.freq);
    }

    /// `settings` with the zoom applied.
    pub(super) fn zoomed(&self, settings: DisplaySettings) -> DisplaySettings {
        let Framing { seconds, freq, .. } = self.framing;
        DisplaySettings {
            seconds: seconds.unwrap_or(settings.seconds),
            freq: freq.or(settings.freq),
            ..settings
        }
    }

    /// The frames across the view.
    pub(super) fn length(&self, take: &Take, settings: DisplaySettings) -> f64 {
        let rate = take.tape.format().rate;
        let frames = match self.framing.place {
            Place::Whole => (whole_end(take) - take.tape.span().start).0 as f64,
            Place::Live | Place::Still(_) => self.zoomed(settings).seconds * rate.hz(),
        };
        frames.max(DisplaySettings::shortest_view(rate))
    }

    /// Moves on by `seconds`. A live view keeps `delay` behind the input.
    pub(super) fn advance(&mut self, take: &Take, settings: DisplaySettings, delay: Frames, seconds: f64) {
        let length = self.length(take, settings);
        let end = match self.framing.place {
            Place::Live => self.follow(&take.tape, delay, seconds),
            Place::Still(end) => end,
            Place::Whole => whole_end(take).0 as f64,
        };
        self.rested = if end == self.edges[1] { (self.rested + seconds).max(0.0) } else { 0.0 };
        self.edges = [end - length, end];
        // A view of a take that is being captured holds still, since it would be painted anew for every frame.
        if self.framing.place == Place::Whole && !take.is_file && self.tape == Some(take.tape.id()) {
            self.show_frames(self.edges, take.tape.format().rate);
        }
    }

    fn follow(&mut self, tape: &Tape, delay: Frames, seconds: f64) -> f64 {
        let (rate, (latest, arrived)) = (tape.format().rate.hz(), tape.latest());
        let target = latest.0 as f64 + arrived.elapsed().as_secs_f64().min(0.1) * rate;
        let expected = self.now + seconds * rate;
        let error = target - expected;
        self.now = match error.abs() < 0.1 * rate {
            true => (expected + error * (PULL * seconds).min(1.0)).max(self.now),
            false => target.max(self.now),
        };
        self.now - (delay.0 as f64).min(LONGEST_WAIT * rate) - MARGIN * rate
    }
}

/// Where a take ends, or will once it has loaded.
pub(super) fn whole_end(take: &Take) -> Frame {
    let expected = take.expected.filter(|_| !take.tape.is_finished());
    take.tape.span().end.max(Frame(0) + expected.unwrap_or(Frames(0)))
}

/// The frame of `to` that lies as far into it as `frame` does into `from`.
pub(super) fn convert(frame: Frame, from: &Take, to: &Take) -> Frame {
    Frame((frame.0 as f64 * to.tape.format().rate.hz() / from.tape.format().rate.hz()).round() as i64)
}

/// The span that covers all of `takes`, in the frames of `take`.
pub(super) fn extent<'a>(take: &Take, takes: impl IntoIterator<Item = &'a Take>) -> Span {
    takes.into_iter().fold(take.tape.span(), |all, other| {
        let Span { start, end } = other.tape.span();
        Span::new(all.start.min(convert(start, other, take)), all.end.max(convert(end, other, take)))
    })
}

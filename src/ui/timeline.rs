//! Which take is viewed, and which part of it.

use crate::engine::{Snapshot, Take};
use crate::settings::{DisplaySettings, FrequencyRange};
use crate::tape::{Tape, TapeId};
use crate::units::{Frame, Frames, Hz, SampleRate};
use crate::workspace::TakeView;

/// How far behind the input the picture runs, in seconds, beyond what the analysis needs. It hides the
/// steps in which audio arrives: 21 ms from PipeWire, and 40 ms from ALSA.
const MARGIN: f64 = 0.05;
/// The most seconds that the picture waits for a long window. Beyond this, the unfinished part shows as blank.
const LONGEST_WAIT: f64 = 0.25;
/// How quickly the picture's clock is pulled towards the input's, per second.
const PULL: f64 = 2.0;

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

#[derive(Default)]
pub(super) struct Timeline {
    /// The id of the tape on screen.
    tape: Option<TapeId>,
    newest_file: Option<TapeId>,
    place: Place,
    /// The frame that is arriving now, followed smoothly though audio comes in blocks.
    now: f64,
    /// The frames at the edges, as last drawn.
    edges: [f64; 2],
    /// The zoom, where it differs from the settings.
    seconds: Option<f64>,
    freq: Option<FrequencyRange>,
}

impl Timeline {
    pub(super) fn is_live(&self) -> bool {
        self.place == Place::Live
    }

    /// The take to draw. A file that was just opened comes into view, and a take that has gone gives way.
    pub(super) fn take<'a>(&mut self, snapshot: &'a Snapshot) -> Option<&'a Take> {
        let newest_file = snapshot.takes.iter().rfind(|take| take.is_file);
        if let Some(file) = newest_file.filter(|file| Some(file.tape.id()) > self.newest_file) {
            self.newest_file = Some(file.tape.id());
            // A pipe that ends leaves alone a view that the user has placed on it.
            if self.tape != self.newest_file || self.is_live() {
                self.show_whole(file);
            }
        }
        let held =
            snapshot.takes.iter().find(|take| Some(take.tape.id()) == self.tape).filter(|_| !self.is_live());
        let take = held.or(snapshot.take.as_ref()).or(newest_file.filter(|_| snapshot.status.is_none()));
        match take {
            Some(take) if Some(take.tape.id()) == self.tape => {}
            Some(file) if file.is_file => self.show_whole(file),
            _ => {
                *self = Self {
                    tape: take.map(|take| take.tape.id()),
                    newest_file: self.newest_file,
                    ..Self::default()
                }
            }
        }
        take
    }

    pub(super) fn show_whole(&mut self, take: &Take) {
        if self.tape.replace(take.tape.id()) != self.tape {
            self.now = 0.0;
        }
        (self.place, self.freq) = (Place::Whole, None);
    }

    pub(super) fn go_live(&mut self) {
        self.place = Place::Live;
    }

    /// Holds a live view where it is. Any other view is still already.
    pub(super) fn pause(&mut self) {
        if self.is_live() {
            self.place = Place::Still(self.edges[1]);
        }
    }

    /// Forgets the zoom, so that the settings' time span and frequencies show.
    pub(super) fn reset_zoom(&mut self) {
        (self.seconds, self.freq) = (None, None);
    }

    pub(super) fn edges(&self) -> [f64; 2] {
        self.edges
    }

    pub(super) fn show_frames(&mut self, [left, right]: [f64; 2], rate: SampleRate) {
        let seconds = ((right - left) / rate.hz()).max(DisplaySettings::SECONDS[0]);
        // Rounding must not change the zoom of a view that only moves, or every pixel would be painted anew.
        self.seconds = Some(self.seconds.filter(|old| (old / seconds - 1.0).abs() < 1e-6).unwrap_or(seconds));
        (self.place, self.edges) = (Place::Still(right), [left, right]);
    }

    /// The zoom and the place on `tape`, if that is in view.
    pub(super) fn view_of(&self, tape: TapeId) -> Option<TakeView> {
        let frames = matches!(self.place, Place::Still(_)).then_some(self.edges);
        (self.tape == Some(tape) && !self.is_live()).then(|| TakeView {
            frames,
            freq: self.freq,
            ..TakeView::default()
        })
    }

    pub(super) fn restore(&mut self, view: &TakeView, rate: SampleRate) {
        self.freq = view.freq;
        if let Some(edges) = view.frames.filter(|[left, right]| left < right && left.abs().max(*right) < 1e15)
        {
            self.show_frames(edges, rate);
        }
    }

    pub(super) fn show_frequencies(&mut self, range: [Hz; 2]) {
        self.freq = range.try_into().ok().or(self.freq);
    }

    /// `settings` with the zoom applied.
    pub(super) fn zoomed(&self, settings: DisplaySettings) -> DisplaySettings {
        DisplaySettings {
            seconds: self.seconds.unwrap_or(settings.seconds),
            freq: self.freq.or(settings.freq),
            ..settings
        }
    }

    /// The frames across the view.
    pub(super) fn length(&self, take: &Take, settings: DisplaySettings) -> f64 {
        let rate = take.tape.format().rate.hz();
        let frames = match self.place {
            Place::Whole => (whole_end(take) - take.tape.span().start).0 as f64,
            Place::Live | Place::Still(_) => self.zoomed(settings).seconds * rate,
        };
        frames.max(DisplaySettings::SECONDS[0] * rate)
    }

    /// Moves on by `seconds`. A live view keeps `delay` behind the input.
    pub(super) fn advance(&mut self, take: &Take, settings: DisplaySettings, delay: Frames, seconds: f64) {
        let length = self.length(take, settings);
        let end = match self.place {
            Place::Live => self.follow(&take.tape, delay, seconds),
            Place::Still(end) => end,
            Place::Whole => whole_end(take).0 as f64,
        };
        self.edges = [end - length, end];
        // A view of a take that is being captured holds still, since it would be painted anew for every frame.
        if self.place == Place::Whole && !take.is_file && self.tape == Some(take.tape.id()) {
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

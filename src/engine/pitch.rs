//! The pitch of what is in view, worked out in short slices and remembered.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::analysis::pitch::{Contour, Pitch, Tracker};
use crate::backend::Compute;
use crate::dsp::Grid;
use crate::plot::TimeAxis;
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Span};

/// The frames that one step's points may depend on, counted point by point. They take a few milliseconds.
const SLICE: usize = 1 << 17;
/// The most points to remember for one lane. Beyond this, those out of view are forgotten.
const REMEMBERED: usize = 1 << 15;
/// The readout of the present moves on every this many points, so that its digits can be read.
const READOUT_STRIDE: i64 = 5;

/// The pitch that the window shows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PitchWanted {
    pub(crate) tape: u64,
    pub(crate) lanes: Vec<Channel>,
    pub(crate) time: TimeAxis,
    pub(crate) readout: Option<(Channel, Moment)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    Present,
    At(Frame),
}

/// What has been found so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct PitchShown {
    pub(crate) tape: u64,
    pub(crate) contours: HashMap<Channel, Arc<Contour>>,
    pub(crate) readout: Option<Pitch>,
}

#[derive(Default)]
pub(super) struct PitchFollower {
    pub(super) wanted: Option<PitchWanted>,
    pub(super) shown: PitchShown,
    /// For the tape that is shown.
    tracker: Option<Tracker>,
    lanes: HashMap<Channel, Lane>,
}

#[derive(Default)]
struct Lane {
    known: HashMap<Frame, Option<Pitch>>,
}

impl PitchFollower {
    pub(super) fn forget(&mut self) {
        *self = Self { wanted: self.wanted.take(), ..Self::default() };
    }

    /// Serves the readout, then a slice of the first unfinished line. Returns whether more is left to do.
    pub(super) fn step(&mut self, tape: &Tape, compute: &mut Compute) -> bool {
        if self.wanted.is_none() || self.shown.tape != tape.id() {
            self.forget();
        }
        let Some(wanted) = self.wanted.as_ref().filter(|wanted| wanted.tape == tape.id()) else {
            return false;
        };
        let tracker = self.tracker.get_or_insert_with(|| Tracker::new(tape.format().rate));
        let (fine, grid) = (tracker.grid(), tracker.grid_for(wanted.time.frames_per_pixel));
        let mut measure = |channel, grid: Grid, indices| {
            tracker.track(compute, tape, Signal::from_tape(tape, channel), grid.windows(indices))
        };
        self.lanes.retain(|channel, _| wanted.lanes.contains(channel));
        self.shown.contours.retain(|channel, _| wanted.lanes.contains(channel));
        self.shown.tape = tape.id();
        self.shown.readout = wanted.readout.and_then(|(channel, moment)| {
            let index = moment.index(fine, tape)?;
            let known = self.lanes.entry(channel).or_default().known.entry(fine.centre(index));
            *known.or_insert_with(|| measure(channel, fine, index..index + 1)[0])
        });

        let (indices, mut room) = (in_view(grid, wanted.time, tape), (SLICE / grid.size.count()).max(1));
        for &channel in &wanted.lanes {
            let lane = self.lanes.entry(channel).or_default();
            while let Some(run) = lane.newest_unknown(grid, indices.clone(), room) {
                let pitches = measure(channel, grid, run.clone());
                room -= pitches.len();
                lane.known.extend(run.map(|index| grid.centre(index)).zip(pitches));
            }
            lane.trim(grid, indices.clone());
            self.shown.contours.insert(channel, Arc::new(lane.contour(grid, indices.clone())));
            if room == 0 {
                return true;
            }
        }
        false
    }
}

impl Lane {
    /// The last run of up to `most` points that are still to do.
    fn newest_unknown(&self, grid: Grid, indices: Range<i64>, most: usize) -> Option<Range<i64>> {
        let is_known = |index: &i64| self.known.contains_key(&grid.centre(*index));
        let mut run = indices.rev().skip_while(is_known).take_while(|index| !is_known(index)).take(most);
        let last = run.next()?;
        Some(run.last().unwrap_or(last)..last + 1)
    }

    fn trim(&mut self, grid: Grid, indices: Range<i64>) {
        if self.known.len() > REMEMBERED {
            self.known
                .retain(|frame, _| frame.0 % grid.hop.0 == 0 && indices.contains(&(frame.0 / grid.hop.0)));
        }
    }

    fn contour(&self, grid: Grid, indices: Range<i64>) -> Contour {
        let point = |frame| Some((frame, (*self.known.get(&frame)?)?.hz));
        Contour { hop: grid.hop, points: indices.map(|index| grid.centre(index)).filter_map(point).collect() }
    }
}

impl Moment {
    /// The number of its point, once that can be measured.
    fn index(self, grid: Grid, tape: &Tape) -> Option<i64> {
        let ready = ready(grid, tape);
        let index = match self {
            Self::Present => (ready.end - 1) / READOUT_STRIDE * READOUT_STRIDE,
            Self::At(frame) => (frame.0 + grid.hop.0 / 2) / grid.hop.0,
        };
        ready.contains(&index).then_some(index)
    }
}

/// The points that later audio can't change.
fn ready(grid: Grid, tape: &Tape) -> Range<i64> {
    let (is_finished, audio) = (tape.is_finished(), tape.span());
    let with_lead_in = Span::new(audio.start - grid.size, audio.end);
    let end = if is_finished { grid.centred_in(audio).end } else { grid.inside(with_lead_in).end };
    grid.first_from(audio.start)..end
}

/// The points that are ready along `time`, and one beyond each edge.
fn in_view(grid: Grid, time: TimeAxis, tape: &Tape) -> Range<i64> {
    let [left, right] = [0.0, 1.0].map(|side| Frame(time.frame_from_position(side) as i64));
    let (shown, ready) = (grid.centred_in(Span::new(left - grid.hop, right + grid.hop)), ready(grid, tape));
    shown.start.max(ready.start)..shown.end.min(ready.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rig::sine;
    use crate::tape::Format;

    #[test]
    fn a_line_followed_live_equals_one_made_afterwards() {
        let samples = [sine(220.0, 0.1, 24_000), vec![0.0; 12_000], sine(330.0, 0.1, 24_000)].concat();
        let (tape, mut compute) = (Tape::new(Format::float(48_000, 1)), Compute::cpu());
        let wanted = PitchWanted {
            tape: tape.id(),
            lanes: vec![Channel::Mix],
            time: TimeAxis::ending_at(60_000.0, 60_000.0, 500),
            readout: Some((Channel::Mix, Moment::Present)),
        };
        let [mut live, mut later] =
            [(); 2].map(|()| PitchFollower { wanted: Some(wanted.clone()), ..Default::default() });
        for block in samples.chunks(777) {
            tape.append(block, std::time::Instant::now());
            while live.step(&tape, &mut compute) {}
        }
        while later.step(&tape, &mut compute) {}
        assert_eq!(live.shown.contours, later.shown.contours);
        let strokes = live.shown.contours[&Channel::Mix].strokes();
        assert_eq!(
            strokes.map(|stroke| stroke[stroke.len() / 2].1.0.round()).collect::<Vec<_>>(),
            [220.0, 330.0]
        );
        assert_eq!(live.shown.readout.map(|pitch| pitch.hz.0.round()), Some(330.0));
    }
}

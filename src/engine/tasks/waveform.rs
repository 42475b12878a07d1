//! The waveforms that are on screen.

use std::time::{Duration, Instant};

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::{FrameRequest, Stretch, WaveformRequest};
use crate::engine::snapshot::{Snapshot, WaveformReading};
use crate::engine::take::Take;
use crate::engine::takes::Takes;
use crate::plot::TimeAxis;
use crate::plot::waveform::{self, Waveform};
use crate::tape::Tape;
use crate::units::{Frames, Span};

/// How often a draft is drawn again while its summaries are being made.
const DRAFT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct WaveformTask {
    requests: Vec<WaveformRequest>,
    /// An earlier request's reading stays until the latest one's replaces it.
    readings: Vec<WaveformReading>,
    drafted: Option<Instant>,
}

impl Task for WaveformTask {
    fn follow(&mut self, request: &FrameRequest) {
        self.requests.clone_from(&request.waveforms);
        self.readings
            .retain(|reading| request.waveforms.iter().any(|wanted| wanted.is_like(&reading.request)));
    }

    fn step(&mut self, takes: &Takes, _: &Compute, time: Duration) -> bool {
        let (mut has_worked, deadline) = (false, Instant::now() + time);
        let is_draft_due = self.drafted.is_none_or(|at| at.elapsed() > DRAFT_INTERVAL);
        for &request in &self.requests {
            let Some(take @ Take { tape, .. }) = takes.find(request.tape) else { continue };
            let place = self.readings.iter().position(|reading| reading.request.is_like(&request));
            let earlier = place.map(|place| self.readings.remove(place));
            let is_asked_again = earlier
                .as_ref()
                .is_some_and(|earlier| earlier.request == request && is_current(earlier, tape));
            let was_draft = earlier.as_ref().is_some_and(|earlier| earlier.waveform.is_draft);
            let is_draft = (was_draft || !is_asked_again) && !summarise(take, request.stretch, deadline);
            has_worked |= was_draft;
            self.readings.push(match earlier {
                Some(earlier) if is_asked_again && is_draft == was_draft && !(is_draft && is_draft_due) => {
                    earlier
                }
                _ => {
                    has_worked = true;
                    self.drafted = is_draft.then(Instant::now).or(self.drafted);
                    read(request, tape, is_draft, earlier.as_ref().map(|reading| &reading.waveform))
                }
            });
        }
        has_worked
    }

    fn publish(&self, snapshot: &mut Snapshot) {
        snapshot.waveforms.clone_from(&self.readings);
    }

    fn forget(&mut self) {
        self.readings.clear();
    }
}

/// Whether the tape has gained or lost nothing that the reading should show.
fn is_current(WaveformReading { request, waveform, .. }: &WaveformReading, tape: &Tape) -> bool {
    match request.stretch {
        Stretch::View(time) | Stretch::Overview(time) => {
            time.span().intersect(waveform.audio).length() == time.span().intersect(tape.span()).length()
        }
        Stretch::Triggered { .. } => waveform.audio == tape.span(),
    }
}

/// Makes the summaries that a stretch of a file is drawn from, until `deadline`. Returns whether it has them all.
fn summarise(Take { tape, summaries, .. }: &Take, stretch: Stretch, deadline: Instant) -> bool {
    let (Stretch::View(time) | Stretch::Overview(time)) = stretch else { return true };
    if Tape::summary_step(time.frames_per_pixel) == Frames(1) {
        tape.load(time.span());
        return true;
    }
    let missing = tape.unsummarised(Span::new(
        time.span().start - Frames(time.frames_per_pixel as i64),
        time.span().end + Frames(time.frames_per_pixel as i64),
    ));
    for (turn, chunks) in missing.chunks(2 * rayon::current_num_threads()).enumerate() {
        if turn > 0 && Instant::now() > deadline {
            return false;
        }
        tape.summarise(chunks);
    }
    if let Some(summaries) = summaries.as_ref().filter(|_| !missing.is_empty()) {
        summaries.keep_outline(tape);
    }
    true
}

fn read(
    request: WaveformRequest,
    tape: &Tape,
    is_draft: bool,
    earlier: Option<&Waveform>,
) -> WaveformReading {
    let (time, is_triggered) = match request.stretch {
        Stretch::View(time) | Stretch::Overview(time) => (time, false),
        Stretch::Triggered { channel, frames, width } => {
            let after = (1.0 - Stretch::TRIGGER_POSITION) * frames;
            let latest = tape.span().end - Frames(after.ceil() as i64 + 1);
            let found = waveform::trigger(tape, channel, latest);
            (TimeAxis::ending_at(found.unwrap_or(latest.0 as f64) + after, frames, width), found.is_some())
        }
    };
    WaveformReading { request, time, is_triggered, waveform: Waveform::of(tape, time, is_draft, earlier) }
}

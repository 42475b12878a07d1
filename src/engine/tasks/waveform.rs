//! The waveforms that are on screen.

use std::time::Duration;

use super::task::Task;
use crate::backend::Compute;
use crate::engine::request::{FrameRequest, Stretch, WaveformRequest};
use crate::engine::snapshot::{Snapshot, WaveformReading};
use crate::engine::takes::Takes;
use crate::plot::TimeAxis;
use crate::plot::waveform::{self, Waveform};
use crate::tape::Tape;
use crate::units::Frames;

#[derive(Default)]
pub(super) struct WaveformTask {
    requests: Vec<WaveformRequest>,
    /// An earlier request's reading stays until the latest one's replaces it.
    readings: Vec<WaveformReading>,
}

impl Task for WaveformTask {
    fn follow(&mut self, request: &FrameRequest) {
        self.requests.clone_from(&request.waveforms);
        self.readings
            .retain(|reading| request.waveforms.iter().any(|wanted| wanted.is_like(&reading.request)));
    }

    fn step(&mut self, takes: &Takes, _: &mut Compute, _: Duration) -> bool {
        let mut has_worked = false;
        for &request in &self.requests {
            let Some(tape) = takes.tape(request.tape) else { continue };
            let place = self.readings.iter().position(|reading| reading.request.is_like(&request));
            let earlier = place.map(|place| self.readings.remove(place));
            self.readings.push(match earlier {
                Some(earlier) if earlier.request == request && is_current(&earlier, tape) => earlier,
                _ => {
                    has_worked = true;
                    read(request, tape, earlier.as_ref().map(|reading| &reading.waveform))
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

fn read(request: WaveformRequest, tape: &Tape, earlier: Option<&Waveform>) -> WaveformReading {
    let (time, is_triggered) = match request.stretch {
        Stretch::View(time) | Stretch::Overview(time) => (time, false),
        Stretch::Triggered { channel, frames, width } => {
            let after = (1.0 - Stretch::TRIGGER_POSITION) * frames;
            let latest = tape.span().end - Frames(after.ceil() as i64 + 1);
            let found = waveform::trigger(tape, channel, latest);
            (TimeAxis::ending_at(found.unwrap_or(latest.0 as f64) + after, frames, width), found.is_some())
        }
    };
    WaveformReading { request, time, is_triggered, waveform: Waveform::of(tape, time, earlier) }
}

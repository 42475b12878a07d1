//! Gives a recording of ultrasound settings of its own, in which its calls are in plain view.

use std::collections::HashMap;

use crate::engine::{MeasureRequest, Snapshot, Take};
use crate::measure::ultrasound::{DOUBTFUL_RATES, UltrasoundGauge};
use crate::settings::{FrequencyRange, Look};
use crate::tape::TapeId;
use crate::units::{Frame, Span};

/// How much of a file's start is searched for ultrasound, in seconds.
const SEARCHED_SECONDS: f64 = 60.0;
/// A window that lasts no longer than this many seconds suits calls already.
const SHORT_WINDOW: f64 = 0.01;

#[derive(Default)]
pub(super) struct Ultrasound {
    /// Whether the command line has chosen the look, which then holds for every take.
    pub(super) is_look_given: bool,
    verdicts: HashMap<TapeId, bool>,
    /// They last for this run, and leave the saved settings alone.
    looks: HashMap<TapeId, Look>,
}

impl Ultrasound {
    /// Judges the takes that are new, given the user's `usual` look. Returns what must be measured for that.
    pub(super) fn follow(&mut self, snapshot: &Snapshot, usual: Look) -> Vec<MeasureRequest> {
        let mut requests = Vec::new();
        for take in &snapshot.takes {
            let (tape, rate) = (take.tape.id(), take.tape.format().rate);
            if self.verdicts.contains_key(&tape) {
                continue;
            }
            let mut is_ultrasonic = rate > DOUBTFUL_RATES[1];
            if take.is_file && (DOUBTFUL_RATES[0]..=DOUBTFUL_RATES[1]).contains(&rate) {
                let start = Span::at(Frame(0), rate.frames_from_seconds(SEARCHED_SECONDS));
                let request = MeasureRequest::new::<UltrasoundGauge>(tape, ()).within(start);
                let Some(verdict) =
                    snapshot.reading::<UltrasoundGauge>(&request).result.and_then(|verdict| *verdict)
                else {
                    requests.push(request);
                    continue;
                };
                is_ultrasonic = verdict;
            }
            self.verdicts.insert(tape, is_ultrasonic);
            if is_ultrasonic && !self.is_look_given && !suits(usual, take) {
                self.looks.insert(tape, usual.for_ultrasound());
            }
        }
        requests
    }

    pub(super) fn holds_for(&self, tape: TapeId) -> bool {
        self.verdicts.get(&tape) == Some(&true)
    }

    pub(super) fn own_look(&mut self, tape: TapeId) -> Option<&mut Look> {
        self.looks.get_mut(&tape)
    }
}

fn suits(look: Look, take: &Take) -> bool {
    let rate = take.tape.format().rate;
    rate.seconds_from_frames(look.analysis.grid(rate).size) <= SHORT_WINDOW
        && look.display.axis(rate).high > FrequencyRange::AUDIBLE.get()[1]
}

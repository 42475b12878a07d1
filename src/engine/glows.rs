//! Keeps each lane's persistence up with the moment that is shown.

use crate::analysis::persistence::{Glow, Persistence, Phosphor};
use crate::backend::Compute;
use crate::tape::Tape;
use crate::units::Frame;

/// The persistence that is on screen.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WantedGlows {
    pub(crate) lanes: Vec<Phosphor>,
    /// `None` is the end of the audio.
    pub(crate) moment: Option<Frame>,
}

#[derive(Default)]
pub(super) struct Glows {
    pub(super) wanted: WantedGlows,
    lanes: Vec<Persistence>,
}

impl Glows {
    /// Returns whether more is left to do.
    pub(super) fn step(&mut self, tape: &Tape, compute: &mut Compute) -> bool {
        let wanted = self.wanted.lanes.iter().filter(|lane| lane.tape == tape.id());
        if !self.lanes.iter().map(|lane| &lane.phosphor).eq(wanted.clone()) {
            self.lanes = wanted.map(|&phosphor| Persistence::new(phosphor, tape)).collect();
        }
        let moment = self.wanted.moment.unwrap_or(tape.span().end);
        self.lanes.iter_mut().any(|lane| lane.advance(tape, moment, compute))
    }

    pub(super) fn latest(&self) -> Vec<Glow> {
        self.lanes.iter().filter_map(Persistence::glow).collect()
    }
}

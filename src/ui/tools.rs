//! What the user has marked, and which aids are on. None of it is saved.

use super::calibration::Calibrating;
use super::dock::traces::Traces;
use super::generator::GeneratorPanel;
use crate::analysis::selection::Selection;
use crate::settings::LevelRange;
use crate::units::Frame;

/// A named moment of a take.
pub(super) struct Marker {
    /// The tape's id.
    pub(super) tape: u64,
    pub(super) frame: Frame,
    pub(super) name: String,
    /// A number that no other marker has.
    pub(super) serial: usize,
}

/// How a selection is played.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ListeningStyle {
    pub(super) is_looped: bool,
    pub(super) is_limited: bool,
    pub(super) is_slowed: bool,
    /// An output's id. `None` is the default output.
    pub(super) output: Option<String>,
}

#[derive(Default)]
pub(super) struct Tools {
    /// Whether a plain drag selects, and doesn't pan.
    pub(super) drag_selects: bool,
    pub(super) shows_harmonics: bool,
    pub(super) shows_piano: bool,
    pub(super) shows_clock: bool,
    pub(super) shows_help: bool,
    pub(super) shows_settings: bool,
    /// The level range that suits what is in view, while the range is automatic.
    pub(super) fitted_range: Option<LevelRange>,
    pub(super) selection: Option<Selection>,
    pub(super) listening: ListeningStyle,
    pub(super) calibrating: Calibrating,
    pub(super) generator: GeneratorPanel,
    pub(super) markers: Vec<Marker>,
    markers_made: usize,
    pub(super) traces: Traces,
}

impl Tools {
    pub(super) fn add_marker(&mut self, tape: u64, frame: Frame) {
        self.markers_made += 1;
        self.markers.push(Marker {
            tape,
            frame,
            serial: self.markers_made,
            name: format!("Marker {}", self.markers_made),
        });
    }
}

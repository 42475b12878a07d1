//! How a take is played.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::units::Hz;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlaybackSettings {
    /// An id from the catalog of outputs. `None` is the default output.
    pub(crate) output: Option<String>,
    /// Whether quiet audio is raised by itself. The gain is added to that.
    pub(crate) auto_gain: bool,
    /// Whether the view moves on when the playhead leaves it.
    pub(crate) view_follows: bool,
    /// Whether the dock measures what is being played, and not the whole take.
    pub(crate) dock_follows: bool,
    // The others suit one recording and would spoil the next, so they last for one run.
    #[serde(skip)]
    pub(crate) gain_db: f64,
    /// Pitch changes with it, as on a tape recorder.
    #[serde(skip)]
    pub(crate) speed: f64,
    /// The frequency that is shifted down to 0 Hz, as in a bat detector.
    #[serde(skip)]
    pub(crate) heterodyne: Option<Hz>,
    #[serde(skip)]
    pub(crate) is_looped: bool,
    /// Whether only the selection's frequencies are played.
    #[serde(skip)]
    pub(crate) is_box_only: bool,
}

impl Default for PlaybackSettings {
    fn default() -> Self {
        Self {
            output: None,
            auto_gain: false,
            view_follows: true,
            dock_follows: false,
            gain_db: 0.0,
            speed: 1.0,
            heterodyne: None,
            is_looped: false,
            is_box_only: false,
        }
    }
}

impl PlaybackSettings {
    pub(crate) const SPEEDS: [f64; 8] = [0.05, 0.1, 0.2, 0.5, 0.75, 1.0, 1.5, 2.0];
    pub(crate) const GAINS: RangeInclusive<f64> = -40.0..=60.0;
}

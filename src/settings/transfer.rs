//! The choices of the Transfer tab.

use serde::{Deserialize, Serialize};

use super::Channel;
use super::spectrum::{AveragingTime, Smoothing};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TransferSettings {
    pub(crate) reference: Channel,
    pub(crate) channel: Channel,
    /// The time constant of a live average, unless that is endless.
    pub(crate) seconds: AveragingTime,
    pub(crate) endless: bool,
    pub(crate) smoothing: Smoothing,
    /// Whether the treble's windows stay short, and so leave out late reverberation.
    pub(crate) direct: bool,
}

impl Default for TransferSettings {
    fn default() -> Self {
        Self {
            reference: Channel::Index(0),
            channel: Channel::Index(1),
            seconds: AveragingTime::default(),
            endless: false,
            direct: false,
            smoothing: Smoothing::try_from(24).unwrap_or_default(),
        }
    }
}

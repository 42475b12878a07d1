//! A source, a sink or an application of a sound server.

use std::fmt;
use std::hash::{Hash, Hasher};

use pulseaudio::protocol::{ChannelMap, SampleSpec};

use super::pipewire::Graph;
use crate::units::SampleRate;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Source,
    /// The source that carries what a sink plays.
    Monitor {
        sink_id: String,
    },
    /// Whatever the program of this device's name plays.
    Application,
    Sink,
}

#[derive(Clone, Debug)]
pub(super) struct Device {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) role: Role,
    /// The server's number for the source or sink.
    pub(super) index: u32,
    pub(super) is_default: bool,
    pub(super) spec: SampleSpec,
    pub(super) map: ChannelMap,
    /// `None` on PulseAudio.
    pub(super) graph: Option<Graph>,
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.role) == (&other.id, &other.role)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The limits of the server's converters.
pub(super) const MAX_RATE: SampleRate = SampleRate(384_000);

pub(super) const MAX_CHANNELS: u16 = 32;

//! A labelled place that a WAV file carries.

use serde::{Deserialize, Serialize};

use crate::settings::Channel;
use crate::units::{Hz, Span};

/// A cue point, or a region if its span has a length.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cue {
    pub(crate) span: Span,
    pub(crate) band: Option<[Hz; 2]>,
    pub(crate) channel: Channel,
    pub(crate) label: String,
    pub(crate) note: String,
}

/// What WAV's own chunks can't say of a cue. Our `anno` chunk is a JSON list of these.
#[derive(Serialize, Deserialize)]
pub(super) struct CueExtras {
    /// The id of its cue point.
    pub(super) point: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) band: Option<[Hz; 2]>,
    pub(super) channel: Channel,
    /// The span, label and note of one that lies beyond the 32 bits of a cue point, and so has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) far: Option<(Span, String, String)>,
}

//! The microphones' responses, for the readings that are summed over frequency before the window sees them.

use crate::settings::Channel;
use crate::settings::calibration::Response;

/// Each response, with its tape's id and its channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Responses(pub(crate) Vec<(u64, Channel, Response)>);

impl Responses {
    pub(super) fn of(&self, tape: u64, channel: Channel) -> Option<&Response> {
        self.0.iter().find(|entry| (entry.0, entry.1) == (tape, channel)).map(|(.., response)| response)
    }
}

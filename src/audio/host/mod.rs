//! The system's inputs and outputs, as cpal devices. `docs/development/capture.md` describes the hosts.
//!
//! A PulseAudio or PipeWire server is a cpal host of our own. Without one, cpal's native host serves.
//! Any call to a device may hang, so none is made on a thread that must go on.

mod catalog;
mod endpoint;
mod errors;
mod native;
mod priority;
#[cfg(target_os = "linux")]
mod pulse;
mod watcher;

pub(crate) use self::catalog::{Catalog, InputInfo, InputKind, OutputInfo};
pub(super) use self::endpoint::Endpoint;
pub(crate) use self::endpoint::FormatRequest;
pub(super) use self::errors::{NOT_ANSWERING, cannot_open, cannot_play};
pub(crate) use self::native::restore_rates;
pub(super) use self::priority::Priority;
pub(super) use self::watcher::survey_in_time;
pub(crate) use self::watcher::{CatalogWatcher, list};
use super::AudioError;

/// Finds `input`, and never another in its place.
pub(super) fn find_input(input: &InputInfo, request: FormatRequest) -> Result<Endpoint, AudioError> {
    #[cfg(target_os = "linux")]
    if pulse::owns(input) {
        return pulse::find_input(input, request);
    }
    native::find_input(input, request)
}

/// Finds the output with this id, and never another in its place, or the default one.
pub(super) fn find_output(id: Option<&str>, request: FormatRequest) -> Result<Endpoint, AudioError> {
    #[cfg(target_os = "linux")]
    if let Some(endpoint) = pulse::find_output(id, request)? {
        return Ok(endpoint);
    }
    native::find_output(id, request)
}

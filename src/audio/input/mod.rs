//! Live inputs, captured by cpal, and the demo signal. `docs/capture.md` describes the route.
//!
//! ```text
//! cpal callback → ring → link thread → Live → the feed's tape
//! ```
//!
//! Only the link thread talks to drivers and servers, any of which may hang.

mod catalog;
mod demo;
mod device;
mod link;
mod live;
mod pacer;
#[cfg(target_os = "linux")]
pub(super) mod pulse;
mod ring;
mod stream;
mod system;
mod tap;
mod timeline;
mod watcher;

use serde::{Deserialize, Serialize};

pub(crate) use catalog::{Catalog, InputInfo, OutputInfo};
pub(crate) use demo::Demo;
pub(crate) use watcher::{CatalogWatcher, list};

use super::{AudioError, Source};
use crate::settings::{InputChoice, Invalid};
use crate::tape::Format;
use crate::units::SampleRate;

/// The format to capture. What is left out is the input's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FormatRequest {
    pub(crate) rate: Option<SampleRate>,
    pub(crate) channels: Option<usize>,
}

impl FormatRequest {
    pub(super) fn applied_to(self, own: Format) -> Result<Format, Invalid> {
        Format::new(self.rate.unwrap_or(own.rate), self.channels.unwrap_or(own.channels), own.encoding)
    }
}

/// Starts to capture an input. The demo has one format, whatever the request.
pub(crate) fn open(choice: &InputChoice, request: FormatRequest) -> Result<Box<dyn Source>, AudioError> {
    // A request outside the program's limits is refused before any driver sees it.
    request.applied_to(Demo::FORMAT)?;
    if *choice == InputChoice::Demo {
        return Ok(Box::new(Demo::new()));
    }
    let input = watcher::survey_in_time()?.choose(choice)?.clone();
    Ok(Box::new(live::Live::open(input, request)?))
}

#[cfg(test)]
#[cfg(target_os = "linux")]
pub(crate) mod tests;

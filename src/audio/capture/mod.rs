//! Live inputs and the demo signal. `docs/development/capture.md` describes the route.
//!
//! ```text
//! cpal stream → callback → ring → Live, on the capture thread → the feed's tape
//! ```
//!
//! Only the link thread opens and closes streams, since either may hang.

mod demo;
mod link;
mod live;
mod moment;
mod ring;
mod sequencer;
mod stream;

pub(crate) use demo::Demo;

use super::host::{self, FormatRequest};
use super::{AudioError, Source};
use crate::settings::InputChoice;

/// Starts to capture an input, for the calling thread to read. The demo has one format, whatever the request.
pub(crate) fn open(choice: &InputChoice, request: FormatRequest) -> Result<Box<dyn Source>, AudioError> {
    // A request outside the program's limits is refused before any driver sees it.
    request.applied_to(Demo::FORMAT)?;
    if *choice == InputChoice::Demo {
        return Ok(Box::new(Demo::new()));
    }
    let input = host::survey_in_time()?.choose(choice)?.clone();
    Ok(Box::new(live::Live::open(input, request)?))
}

#[cfg(test)]
#[cfg(target_os = "linux")]
pub(crate) mod tests;

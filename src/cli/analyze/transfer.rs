//! `analyze`'s delay between two channels.

use std::io;

use serde::Serialize;

use super::measures::{Finding, UnderWay, boxed};
use crate::analysis::transfer::{NoResponse, Response, TransferGauge};
use crate::cli::request::Request;
use crate::cli::terminal::print_table;
use crate::tape::Format;
use crate::units::Frame;

/// It serializes as the value of this measurement's key.
#[derive(Default, Serialize)]
pub(super) struct Found {
    pub(super) delay_ms: Option<f64>,
    delay_frames: Option<i64>,
    /// Whether the impulse response's largest peak is negative. A held delay has no peak.
    inverted: Option<bool>,
    /// Why there is no delay.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(super) fn start(
    request: &Request,
    format: Format,
    start: Frame,
) -> Result<Box<dyn UnderWay>, NoResponse> {
    let gauge = TransferGauge::of_span(request.transfer(), format, start)?;
    Ok(boxed(gauge, |response| Finding::Transfer(Found::from(response))))
}

impl From<Result<Response, NoResponse>> for Found {
    fn from(response: Result<Response, NoResponse>) -> Self {
        let missing = |reason: String| Self { reason: Some(reason), ..Self::default() };
        match response {
            Ok(Response { delay: Ok(seconds), is_inverted, impulse, .. }) => Self {
                delay_ms: Some(1000.0 * seconds),
                delay_frames: Some(impulse.rate.frames_from_seconds(seconds).0),
                inverted: is_inverted,
                reason: None,
            },
            Ok(Response { delay: Err(reason), .. }) => missing(reason.to_string()),
            Err(reason) => missing(reason.to_string()),
        }
    }
}

impl Found {
    pub(super) fn print(&self, request: &Request) -> io::Result<()> {
        let title = format!("Transfer, channel {} to {}", request.pair.reference, request.pair.measured);
        let Some((ms, frames)) = self.delay_ms.zip(self.delay_frames) else {
            return print_table(
                [&title],
                1,
                [[format!("None: {}", self.reason.as_deref().unwrap_or_default())]],
            );
        };
        let polarity = match self.inverted {
            Some(true) => "Inverted polarity",
            Some(false) => "Normal polarity",
            None => "Held",
        };
        print_table(
            [&title, "Delay, ms", "Frames"],
            1,
            [[polarity.to_owned(), format!("{ms:.3}"), frames.to_string()]],
        )
    }
}

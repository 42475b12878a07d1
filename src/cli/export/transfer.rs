//! `export transfer`.

use crate::analysis::transfer::TransferGauge;
use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::cli::terminal;
use crate::export::TransferFormat;

pub(super) fn bytes(
    format: TransferFormat,
    request: &Request,
    reader: &mut Reader,
    compute: &mut Compute,
) -> anyhow::Result<Vec<u8>> {
    let gauge = TransferGauge::of_span(request.transfer(), reader.tape().format(), reader.span().start)?;
    let response = reader.measure(gauge, compute)??;
    if let Err(reason) = response.delay {
        terminal::warn(&format!("{}: {reason}", reader.name()));
    }
    Ok(format.bytes(&response.trace(&request.calibration), &response.impulse)?)
}

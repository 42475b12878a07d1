//! SKELETON.

use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::export::Sheet;

/// Use `reader.measure(measurement, compute)`.
pub(super) fn sheet(_: &Request, _: &mut Reader, _: &mut Compute) -> anyhow::Result<Sheet> {
    anyhow::bail!("not built")
}

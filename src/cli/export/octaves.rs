//! `export octaves`: each band's Leq.

use crate::analysis::gauge::Gauge;
use crate::analysis::loudest::PerChannel;
use crate::analysis::octaves::OctavesGauge;
use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::export::Sheet;
use crate::settings::octaves::Timing;

pub(super) fn sheet(request: &Request, reader: &mut Reader, compute: &mut Compute) -> anyhow::Result<Sheet> {
    let gauge =
        PerChannel::<OctavesGauge>::start(&request.octaves(), reader.tape().format(), reader.span().start);
    Ok(reader.measure(gauge, compute)?.sheet(Timing::Leq, request.calibration.spl_offset))
}

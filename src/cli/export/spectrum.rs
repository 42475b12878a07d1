//! `hertzfall export spectrum`: the mean level of each bin.

use anyhow::Context;

use crate::analysis::average::Average;
use crate::analysis::loudest::PerChannel;
use crate::analysis::trace::{LevelUnit, Presentation, Tracer};
use crate::backend::Compute;
use crate::cli::reader::Reader;
use crate::cli::request::Request;
use crate::export::{Sheet, trace};

pub(super) fn sheet(request: &Request, reader: &mut Reader, compute: &mut Compute) -> anyhow::Result<Sheet> {
    let (analysis, rate) = (&request.analysis, reader.tape().format().rate);
    let average = PerChannel::new(analysis.channel, reader.tape().format().channels, |channel| {
        Average::new(analysis.transform(rate), analysis.grid(rate).hop, channel, reader.span().start)
    });
    let presentation = Presentation {
        unit: if request.density { LevelUnit::DbfsPerHz } else { LevelUnit::Dbfs },
        is_spl: request.calibration.spl_offset.is_some(),
        weighting: request.weighting,
        ..Presentation::default()
    };
    let spectrum = reader.measure(average, compute)?.and_then(|mean| {
        Tracer::new(mean.transform, rate, &request.calibration).trace(&mean.powers).presented(presentation)
    });
    Ok(trace::sheet(&spectrum.context("all of the audio was lost, so it has no spectrum")?, &[]))
}

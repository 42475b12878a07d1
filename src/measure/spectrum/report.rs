//! `export spectrum`: the mean level of each bin.

use super::settings::SpectrumSettings;
use crate::measure::average::Average;
use crate::measure::loudest::PerChannel;
use crate::measure::offer::{Destination, Export, Exporter, Measure, MeasureError};
use crate::measure::request::{Request, SharedFlag, Start};
use crate::measure::trace::{LevelUnit, Presentation, Tracer, file};
use crate::settings::Sections;

pub(in crate::measure) const MEASURE: Measure = Measure {
    copy_settings: Sections::copy::<SpectrumSettings>,
    export: Some(Export {
        endings: Export::TABLES,
        uses: &[SharedFlag::Calibration, SharedFlag::SplOffset, SharedFlag::Density, SharedFlag::Weighting],
        start: export,
    }),
    ..Measure::named("spectrum")
};

fn export(
    request: &Request,
    Start { format, frame }: Start,
    destination: Destination,
) -> Result<Exporter, MeasureError> {
    let (analysis, calibration, rate) = (request.analysis, request.calibration.clone(), format.rate);
    let average = PerChannel::new(analysis.channel, format.channels, |channel| {
        Average::new(analysis.transform(rate), analysis.grid(rate).hop, channel, frame)
    });
    let presentation = Presentation {
        unit: if request.density { LevelUnit::DbfsPerHz } else { LevelUnit::Dbfs },
        is_spl: calibration.spl_offset.is_some(),
        weighting: request.weighting,
        ..Presentation::default()
    };
    Ok(Exporter::of_sheet(average, destination, move |mean| {
        let trace = mean.and_then(|mean| {
            Tracer::new(mean.transform, rate, &calibration).trace(&mean.powers).presented(presentation)
        });
        let lost = || MeasureError::Unsuited("all of the audio was lost, so it has no spectrum".into());
        Ok(file::sheet(&trace.ok_or_else(lost)?, &[]))
    }))
}

//! `hertzfall analyze`: measurements of whole sources.

mod report;
mod summary;

use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use clap::builder::PossibleValuesParser;

use self::summary::Summary;
use super::exit::{UsageError, is_closed_pipe};
use super::flags::AnalysisFlags;
use super::reader::Opening;
use super::request::{Offer, RequestFlags, channel_needed};
use super::sources::SourceFlags;
use super::terminal;
use crate::backend::Compute;
use crate::measure::{Measure, Request, run_through};

const EXAMPLES: &str = "Examples:
  hertzfall analyze song.flac
  hertzfall analyze recordings/ --json --measure levels
  hertzfall analyze albums/ --measure bandwidth
  hertzfall analyze tone.wav --measure distortion --freq 20,20k
  hertzfall analyze --input default --duration 10s";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Analyze {
    /// Print one JSON object a line, in place of tables
    #[arg(long)]
    json: bool,
    /// What to measure, with commas between
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = names(), default_values = default_names())]
    measure: Vec<String>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    request: RequestFlags,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(Offer::Analyze.measures().map(|measure| measure.name).chain(["all"]))
}

fn default_names() -> Vec<&'static str> {
    let is_default = |measure: &&Measure| measure.analyze.as_ref().is_some_and(|analyze| analyze.is_default);
    Offer::Analyze.measures().filter(is_default).map(|measure| measure.name).collect()
}

impl Analyze {
    fn names(&self, name: &str) -> bool {
        self.measure.iter().any(|given| given.eq_ignore_ascii_case(name))
    }

    fn wanted(&self) -> Vec<&'static Measure> {
        Offer::Analyze.measures().filter(|measure| self.names("all") || self.names(measure.name)).collect()
    }

    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        self.request.check_used(Offer::Analyze, &self.wanted())?;
        let request = Request { is_for_all: self.names("all"), ..self.request.request(&self.analysis)? };
        for measure in self.wanted().into_iter().filter(|measure| self.names(measure.name)) {
            (measure.check)(&request).map_err(UsageError::from)?;
        }
        terminal::take_warnings();
        let origins = self.sources.origins()?;
        let mut openings =
            origins.into_iter().map(|origin| origin.map(Opening::start_until_interrupted)).peekable();
        // The first source is captured or decoded while the device opens.
        openings.peek();
        let compute = self.analysis.open_device()?;

        let (mut status, mut summary) = (ExitCode::SUCCESS, Summary::default());
        for opening in openings {
            let outcome = opening.and_then(|opening| {
                let name = opening.origin.to_string();
                let outcome = self.analyze(opening, &request, &compute, &mut summary);
                summary.close_row(&name);
                outcome.context(name)
            });
            match outcome {
                Ok(()) => {}
                Err(error) if is_closed_pipe(&error) => return Ok(status),
                Err(error) => {
                    terminal::take_warnings();
                    terminal::report(&error);
                    status = ExitCode::FAILURE;
                }
            }
        }
        if !self.json {
            summary.print()?;
        }
        Ok(status)
    }

    fn analyze(
        &self,
        opening: Opening,
        request: &Request,
        compute: &Compute,
        summary: &mut Summary,
    ) -> anyhow::Result<()> {
        let wanted = self.wanted();
        let reader = opening.into_reader(self.sources.time, channel_needed(&wanted, request))?;
        let mut reader = reader.in_whole_batches().with_progress(&request.analysis);
        let request = &self.request.calibration.complete_request(request, &reader);
        let offers = wanted.iter().filter_map(|measure| measure.analyze.as_ref());
        let running =
            offers.map(|offer| (offer.start)(request, reader.start())).collect::<Result<Vec<_>, _>>()?;
        let reports: Vec<_> = wanted
            .iter()
            .map(|measure| measure.name)
            .zip(run_through(running, &mut reader, compute)?)
            .collect();

        reports.iter().flat_map(|(_, report)| &report.warnings).for_each(|warning| reader.warn(warning));
        reader.give_last_warnings(compute);
        summary.measure(&reader, reports.iter().flat_map(|(_, report)| report.summary.clone()));
        if self.json {
            let calibration = self.request.calibration.file.as_deref();
            terminal::print_json(&report::json(&reader, request, calibration, &compute.device(), &reports))?;
        } else {
            report::print(&reader, &compute.device(), &reports)?;
        }
        reader.check(compute)
    }
}

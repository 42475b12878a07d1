//! `hertzfall analyze`: measurements of whole sources.

mod bandwidth;
mod distortion;
mod loudness;
mod measures;
mod octaves;
mod peaks;
mod report;
mod summary;
mod transfer;

use std::process::ExitCode;

use anyhow::Context;
use clap::Args;

use self::distortion::DistortionFlags;
use self::measures::{Finding, Measure};
use self::report::Report;
use self::summary::Summary;
use super::flags::AnalysisFlags;
use super::reader::Opening;
use super::request::{Request, RequestFlags, Wanted};
use super::sources::SourceFlags;
use super::{is_closed_pipe, terminal};
use crate::backend::Compute;
use crate::settings::Channel;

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
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        ignore_case = true,
        default_value = measures::DEFAULT
    )]
    measure: Vec<Measure>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    request: RequestFlags,
    #[command(flatten)]
    distortion: DistortionFlags,
}

impl Analyze {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        measures::check_calibration(&self.measure, &self.request.calibration)?;
        let wants = |measure| self.measure.contains(&measure) || self.measure.contains(&Measure::All);
        let (octaves, transfer) = (wants(Measure::Octaves), wants(Measure::Transfer));
        self.request.check_used(Wanted { octaves, transfer, ..Wanted::default() })?;
        self.distortion.check_used(wants(Measure::Distortion))?;
        let request =
            Request { distortion: self.distortion.settings(), ..self.request.request(&self.analysis)? };
        if self.measure.contains(&Measure::Transfer) {
            request.check_pair()?;
        }
        terminal::take_warnings();
        let origins = self.sources.origins()?;
        let mut openings =
            origins.into_iter().map(|origin| origin.map(Opening::start_until_interrupted)).peekable();
        // The first source is captured or decoded while the device opens.
        openings.peek();
        let mut compute = self.analysis.open_device()?;

        let (mut status, mut summary) = (ExitCode::SUCCESS, Summary::default());
        for opening in openings {
            let outcome = opening.and_then(|opening| {
                let name = opening.origin.to_string();
                let outcome = self.analyze(opening, &request, &mut compute, &mut summary);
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
        compute: &mut Compute,
        summary: &mut Summary,
    ) -> anyhow::Result<()> {
        // A transfer function checks its own channels, and doesn't use the mix.
        let channel =
            if self.measure == [Measure::Transfer] { Channel::Index(0) } else { request.analysis.channel };
        let mut reader = opening
            .into_reader(self.sources.time, channel)?
            .in_whole_batches()
            .with_progress(&request.analysis);
        let findings = measures::take(&self.measure, &mut reader, request, compute)?;
        for finding in &findings {
            if let Finding::Distortion(found) = finding {
                found.warnings().for_each(|warning| reader.warn(warning));
            }
        }
        reader.give_last_warnings(compute);
        summary.measure(&reader, &findings);
        let report = Report::new(&reader, request, compute, findings);
        if self.json {
            terminal::print_json(&report)
        } else {
            report.print(reader.tape().format(), request)
        }?;
        reader.check(compute)
    }
}

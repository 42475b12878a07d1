//! The flags of measurements, and which of them a call may use.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, FromArgMatches};

use super::calibration::CalibrationFlags;
use super::exit::UsageError;
use super::flags::{AnalysisFlags, TuningFlag};
use crate::dsp::{Note, Weighting};
use crate::measure::{self, Measure, Request, SharedFlag};
use crate::settings::Channel;

/// Which of the two commands that take measurements.
#[derive(Clone, Copy)]
pub(super) enum Offer {
    Analyze,
    Export,
}

impl Offer {
    /// The shared flags that a measurement uses in this command, if the command has it.
    fn uses(self, measure: &Measure) -> Option<&'static [SharedFlag]> {
        match self {
            Self::Analyze => Some(measure.analyze.as_ref()?.uses),
            Self::Export => Some(measure.export.as_ref()?.uses),
        }
    }

    pub(super) fn measures(self) -> impl Iterator<Item = &'static Measure> {
        measure::ALL.iter().filter(move |measure| self.uses(measure).is_some())
    }

    pub(super) fn add_flags(self, command: clap::Command) -> clap::Command {
        self.measures().fold(command, |command, measure| (measure.add_flags)(command))
    }

    /// The long names of every flag that changes a measurement's result here.
    fn flags_of(self, measure: &Measure) -> Vec<String> {
        let shared = self.uses(measure).unwrap_or_default().iter().map(SharedFlag::to_string);
        own_flags(measure).into_iter().map(|(_, long)| long).chain(shared).collect()
    }
}

/// The id and the long name of each flag that is a measurement's alone.
fn own_flags(measure: &Measure) -> Vec<(clap::Id, String)> {
    let command = (measure.add_flags)(clap::Command::new(measure.name));
    command
        .get_arguments()
        .filter_map(|flag| Some((flag.get_id().clone(), flag.get_long()?.to_owned())))
        .collect()
}

/// All of the command line. It adds no flags, so each command calls [`Offer::add_flags`].
#[derive(Clone, Debug)]
pub(super) struct CommandLine(ArgMatches);

impl FromArgMatches for CommandLine {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}

impl Args for CommandLine {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Readings")]
pub(super) struct RequestFlags {
    /// Give a spectrum's or a spectrogram's levels per hertz
    #[arg(long)]
    density: bool,
    /// The weighting of octaves and the spectrum [default: z]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "z|a|c")]
    weighting: Option<Weighting>,
    #[command(flatten)]
    tuning: TuningFlag,
    #[command(flatten)]
    pub(super) calibration: CalibrationFlags,
    #[command(flatten)]
    command_line: CommandLine,
}

impl RequestFlags {
    /// Refuses a flag that would change nothing of `wanted`, so that no one takes a plain level for a weighted one.
    pub(super) fn check_used(&self, offer: Offer, wanted: &[&Measure]) -> Result<(), UsageError> {
        let shared = [
            (SharedFlag::Density, self.density),
            (SharedFlag::Weighting, self.weighting.is_some()),
            (SharedFlag::Calibration, self.calibration.file.is_some()),
            (SharedFlag::SplOffset, self.calibration.spl_offset.is_some()),
        ];
        let shared = shared.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag.to_string());
        let is_given = |(id, _): &(clap::Id, _)| {
            self.command_line.0.value_source(id.as_str()) == Some(ValueSource::CommandLine)
        };
        for flag in offer.measures().flat_map(own_flags).filter(is_given).map(|(_, long)| long).chain(shared)
        {
            if wanted.iter().any(|measure| offer.flags_of(measure).contains(&flag)) {
                continue;
            }
            let users = |offer: Offer| -> Vec<_> {
                offer
                    .measures()
                    .filter(|measure| offer.flags_of(measure).contains(&flag))
                    .map(|measure| measure.name)
                    .collect()
            };
            let users = match users(offer) {
                own if own.is_empty() => format!("the exports {}", users(Offer::Export).join(", ")),
                own => own.join(", "),
            };
            return Err(UsageError(format!("--{flag} applies to {users}")));
        }
        Ok(())
    }

    pub(super) fn request(&self, analysis: &AnalysisFlags) -> anyhow::Result<Request> {
        let plain =
            Request::new(analysis.settings()?, self.calibration.read()?, self.tuning.a4.unwrap_or(Note::A4));
        Ok(Request {
            density: self.density,
            weighting: self.weighting.unwrap_or_default(),
            command_line: Some(self.command_line.0.clone()),
            ..plain
        })
    }
}

/// The channel that a source must have for these measurements.
pub(super) fn channel_needed(wanted: &[&Measure], request: &Request) -> Channel {
    if wanted.iter().all(|measure| measure.has_own_channels) {
        Channel::Index(0)
    } else {
        request.analysis.channel
    }
}

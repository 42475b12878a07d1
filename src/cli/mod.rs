//! The command line: one subcommand a file, beside the parts that they share.

mod analyze;
mod devices;
mod export;
mod flags;
mod output;
mod reader;
mod sources;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// A real-time audio analyzer that keeps every sample and runs its transforms on the GPU
#[derive(Parser)]
#[command(name = "hertzfall", version, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the audio inputs and outputs, and the compute devices
    Devices(devices::Devices),
    /// Measure files or live input
    Analyze(analyze::Analyze),
    /// Write levels over time as CSV or NPY
    Export(export::Export),
}

/// A mistake in the call itself, as opposed to something that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongCall(String);

pub(crate) fn run() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Some(Command::Devices(devices)) => devices.run(),
        Some(Command::Analyze(analyze)) => analyze.run(),
        Some(Command::Export(export)) => export.run(),
        None => print_help(),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        terminal::report(&error);
        if error.is::<WrongCall>() { ExitCode::from(2) } else { ExitCode::FAILURE }
    })
}

fn print_help() -> anyhow::Result<ExitCode> {
    Arguments::command().print_help()?;
    Ok(ExitCode::SUCCESS)
}

/// Whether the reader of standard output has had enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Arguments::command().debug_assert();
    }
}

//! `hertzfall export`: levels or pitch over time, as CSV or NPY.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Args, ValueEnum};

use super::WrongCall;
use super::flags::{AnalysisFlags, TuningFlag};
use super::output::OutputFile;
use super::reader::Opening;
use super::sources::{Origin, SourceFlags};
use crate::dsp::Note;
use crate::export::{FileFormat, Quantity, Series, Table};

const EXAMPLES: &str = "Examples:
  hertzfall export spectrogram song.flac -o song.npy --fft 8192
  hertzfall export bands song.flac -o bands.csv --start 1:30 --duration 20s
  hertzfall export pitch voice.wav -o voice.csv --a4 442
  hertzfall export bands --input system --duration 1h -o -";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", |source| source.help("An audio file, or - for standard input")))]
pub(super) struct Export {
    /// What each row holds
    #[arg(ignore_case = true)]
    kind: Kind,
    /// FILE.csv, FILE.npy, or - for CSV on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    /// Give a spectrogram's levels in dBFS per hertz
    #[arg(long)]
    density: bool,
    #[command(flatten)]
    tuning: TuningFlag,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Spectrogram,
    Bands,
    Pitch,
}

/// Where the table goes, and in what form.
enum Destination {
    StandardOutput,
    File(FileFormat, File),
}

impl Export {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let (settings, quantity, origin) =
            (self.analysis.settings()?, self.quantity()?, self.sources.one("export")?);
        let (output, destination) = self.create_output(&origin)?;
        let name = || origin.to_string();
        // The source is captured or decoded while the device opens.
        let opening = Opening::start(origin.clone());
        let mut compute = self.analysis.open_device()?;
        let mut reader = opening.into_reader(self.sources.time, settings.channel).with_context(name)?;

        let mut series = Series::new(quantity, &settings, reader.tape().format().rate, reader.span().start);
        let unwritten = || format!("can't write {}", self.output.display());
        let mut table = match destination {
            Destination::StandardOutput => Table::csv(io::stdout(), &series.columns()),
            Destination::File(format, file) => format.start(file, &series.columns()),
        }
        .with_context(unwritten)?;
        while let Some(end) = reader.next_batch(series.needed_from()).with_context(name)? {
            series.add(&mut compute, reader.tape(), end, &mut table).with_context(unwritten)?;
        }
        series.finish(&mut compute, reader.tape(), reader.span().end, table).with_context(unwritten)?;
        output.map(OutputFile::commit).transpose()?;
        reader.conclude(&mut compute).with_context(name)?;
        Ok(ExitCode::SUCCESS)
    }

    fn quantity(&self) -> Result<Quantity, WrongCall> {
        match (self.kind, self.density) {
            (Kind::Spectrogram, false) => Ok(Quantity::Bins),
            (Kind::Spectrogram, true) => Ok(Quantity::Density),
            (Kind::Bands, false) => Ok(Quantity::Bands),
            (Kind::Pitch, false) => Ok(Quantity::Pitch(self.tuning.a4.unwrap_or(Note::A4))),
            (Kind::Bands | Kind::Pitch, true) => {
                Err(WrongCall("--density applies to a spectrogram, not to bands or pitch".to_owned()))
            }
        }
    }

    fn create_output(&self, origin: &Origin) -> anyhow::Result<(Option<OutputFile>, Destination)> {
        if self.output.as_os_str() == "-" {
            return Ok((None, Destination::StandardOutput));
        }
        if let Some(input) = origin.path() {
            OutputFile::check_differs(&self.output, input)?;
        }
        let format = FileFormat::of(&self.output)
            .ok_or_else(|| WrongCall("the output is FILE.csv, FILE.npy or -".to_owned()))?;
        let (output, file) = OutputFile::create(&self.output, self.force)?;
        Ok((Some(output), Destination::File(format, file)))
    }
}

//! `hertzfall export`: measurements as CSV or NPY.

mod octaves;
mod spectrum;
mod transfer;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use std::io::IsTerminal;

use super::WrongCall;
use super::flags::AnalysisFlags;
use super::output::OutputFile;
use super::reader::{Opening, Reader};
use super::request::{Request, RequestFlags, Wanted};
use super::sources::{Origin, SourceFlags};
use super::terminal;
use crate::backend::Compute;
use crate::export::{FileFormat, Quantity, Series, Sheet, Table, TransferFormat};
use crate::settings::Channel;

/// The user is told beforehand of a table of more bytes than this.
const LARGE_OUTPUT: u64 = 1 << 30;

const EXAMPLES: &str = "Examples:
  hertzfall export spectrogram song.flac -o song.npy --fft 8192
  hertzfall export bands song.flac -o bands.csv --start 1:30 --duration 20s
  hertzfall export octaves room.wav -o room.csv --fraction 6 --weighting a
  hertzfall export transfer room.wav -o room.frd --reference 1 --channel 2
  hertzfall export pitch voice.wav -o voice.csv --a4 442
  hertzfall export bands --input system --duration 1h -o -";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", |source| source.help("An audio file, or - for standard input")))]
pub(super) struct Export {
    /// What to export
    #[arg(ignore_case = true)]
    kind: Kind,
    /// FILE.csv, FILE.npy, or - for CSV on standard output. A transfer function may be FILE.frd, and its impulse response FILE.wav
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    request: RequestFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Spectrogram,
    Bands,
    Spectrum,
    Octaves,
    Pitch,
    Transfer,
}

/// Where the table goes.
enum Destination {
    StandardOutput,
    File(File),
}

impl Export {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let (flags, has_levels) = (&self.request.calibration, !matches!(self.kind, Kind::Pitch));
        flags.check_file(has_levels, "levels, not to pitch")?;
        let is_transfer = matches!(self.kind, Kind::Transfer);
        flags.check_offset(has_levels && !is_transfer, "levels, not to pitch or a transfer function")?;
        self.request.check_used(Wanted {
            spectrogram: matches!(self.kind, Kind::Spectrogram),
            spectrum: matches!(self.kind, Kind::Spectrum),
            octaves: matches!(self.kind, Kind::Octaves),
            transfer: is_transfer,
        })?;
        let (request, origin) = (self.request.request(&self.analysis)?, self.sources.one("export")?);
        let inputs = origin.path().into_iter().chain(flags.file.as_deref());
        inputs
            .filter(|_| !self.is_piped())
            .try_for_each(|input| OutputFile::check_differs(&self.output, input))?;
        let format = match is_transfer {
            true => request.check_pair().and(self.transfer_format()).map(|_| FileFormat::Csv),
            false => self.table_format(),
        }?;
        let (output, destination) = self.create_output()?;
        let name = || origin.to_string();
        // The source is captured or decoded while the device opens.
        let opening = Opening::start_until_interrupted(origin.clone());
        let mut compute = self.analysis.open_device()?;
        // A transfer function checks its own channels, and doesn't use the mix.
        let channel = if is_transfer { Channel::Index(0) } else { request.analysis.channel };
        let reader = opening.into_reader(self.sources.time, channel).with_context(name)?;
        // A bar would get between the rows of a live table.
        let is_watched = self.is_piped() && io::stdout().is_terminal();
        let mut reader = if is_watched { reader } else { reader.with_progress(&request.analysis) };

        let mut export = Exporting {
            request: &request,
            reader: &mut reader,
            compute: &mut compute,
            path: &self.output,
            origin: &origin,
            format,
        };
        match self.kind {
            Kind::Spectrogram if request.density => export.series(Quantity::Density, destination),
            Kind::Spectrogram => export.series(Quantity::Bins, destination),
            Kind::Bands => export.series(Quantity::Bands, destination),
            Kind::Pitch => export.series(Quantity::Pitch(request.a4), destination),
            Kind::Spectrum => export.sheet(spectrum::sheet, destination),
            Kind::Octaves => export.sheet(octaves::sheet, destination),
            Kind::Transfer => export.transfer(self.transfer_format()?, destination),
        }?;
        output.map(OutputFile::commit).transpose()?;
        reader.conclude(&mut compute).with_context(name)?;
        Ok(ExitCode::SUCCESS)
    }

    fn table_format(&self) -> Result<FileFormat, WrongCall> {
        let format = if self.is_piped() { Some(FileFormat::Csv) } else { FileFormat::of(&self.output) };
        format.ok_or_else(|| WrongCall("the output is FILE.csv, FILE.npy or -".to_owned()))
    }

    fn transfer_format(&self) -> Result<TransferFormat, WrongCall> {
        match self.is_piped() {
            true => Ok(TransferFormat::Table(FileFormat::Csv)),
            false => TransferFormat::of(&self.output).map_err(|error| WrongCall(error.to_string())),
        }
    }

    fn is_piped(&self) -> bool {
        self.output.as_os_str() == "-"
    }

    fn create_output(&self) -> anyhow::Result<(Option<OutputFile>, Destination)> {
        if self.is_piped() {
            return Ok((None, Destination::StandardOutput));
        }
        let (output, file) = OutputFile::create(&self.output, self.force)?;
        Ok((Some(output), Destination::File(file)))
    }
}

/// An export whose source and device are open.
struct Exporting<'a> {
    request: &'a Request,
    reader: &'a mut Reader,
    compute: &'a mut Compute,
    origin: &'a Origin,
    path: &'a Path,
    format: FileFormat,
}

impl Exporting<'_> {
    /// Writes rows as the audio arrives.
    fn series(&mut self, quantity: Quantity, destination: Destination) -> anyhow::Result<()> {
        let Self { request, reader, compute, origin, path, format } = self;
        let (name, unwritten) = (|| origin.to_string(), || format!("can't write {}", path.display()));
        let mut series =
            Series::new(quantity, &request.analysis, reader.tape().format().rate, reader.span().start)
                .calibrated(&request.calibration);
        let bytes = reader.expected_length().map_or(0, |length| series.likely_bytes(length, *format));
        if bytes > LARGE_OUTPUT {
            terminal::note(&format!("{}: the table will take about {}", reader.name(), ByteSize(bytes)));
        }
        // A source that has nothing to give fails before the header is out.
        let mut batch = reader.next_batch(series.needed_from()).with_context(name)?;
        let mut table = match destination {
            Destination::StandardOutput => Table::csv(io::stdout(), &series.columns()),
            Destination::File(file) => format.start(file, &series.columns()),
        }
        .with_context(unwritten)?;
        while let Some(end) = batch {
            series.add(compute, reader.tape(), end, &mut table).with_context(unwritten)?;
            batch = reader.next_batch(series.needed_from()).with_context(name)?;
        }
        series.finish(compute, reader.tape(), reader.span().end, table).with_context(unwritten)
    }

    /// Writes what `measure` makes of the whole source.
    fn sheet(
        &mut self,
        measure: fn(&Request, &mut Reader, &mut Compute) -> anyhow::Result<Sheet>,
        destination: Destination,
    ) -> anyhow::Result<()> {
        let sheet =
            measure(self.request, self.reader, self.compute).with_context(|| self.origin.to_string())?;
        self.write(&sheet.bytes(self.format)?, destination)
    }

    fn transfer(&mut self, format: TransferFormat, destination: Destination) -> anyhow::Result<()> {
        let bytes = transfer::bytes(format, self.request, self.reader, self.compute);
        self.write(&bytes.with_context(|| self.origin.to_string())?, destination)
    }

    fn write(&self, bytes: &[u8], destination: Destination) -> anyhow::Result<()> {
        match destination {
            Destination::StandardOutput => io::stdout().write_all(bytes),
            Destination::File(mut file) => file.write_all(bytes),
        }
        .with_context(|| format!("can't write {}", self.path.display()))
    }
}

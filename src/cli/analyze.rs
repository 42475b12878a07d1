//! `hertzfall analyze`: measurements of whole sources.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::flags::AnalysisFlags;
use super::reader::{Opening, Reader};
use super::sources::SourceFlags;
use super::{is_closed_pipe, terminal};
use crate::analysis::bands::{BandLevel, Bands};
use crate::analysis::levels::ChannelLevel;
use crate::backend::Compute;
use crate::dsp::Window;
use crate::settings::{AnalysisSettings, Channel, Crossovers, Precision};
use crate::tape::{Format, Gap};
use crate::units::{Frame, Frames, SampleRate};

const EXAMPLES: &str = "Examples:
  hertzfall analyze song.flac
  hertzfall analyze recordings/ --json --measure levels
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
        default_value = "levels,bands"
    )]
    measure: Vec<Measure>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Measure {
    Levels,
    Bands,
    All,
}

impl Analyze {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let settings = self.analysis.settings()?;
        let origins = self.sources.origins()?;
        let mut openings = origins.into_iter().map(|origin| origin.map(Opening::start)).peekable();
        // The first source is captured or decoded while the device opens.
        openings.peek();
        let mut compute = self.analysis.open_device()?;

        let mut status = ExitCode::SUCCESS;
        for opening in openings {
            let outcome = opening.and_then(|opening| {
                let name = opening.origin.to_string();
                self.analyze(opening, &settings, &mut compute).context(name)
            });
            match outcome {
                Ok(()) => {}
                Err(error) if is_closed_pipe(&error) => break,
                Err(error) => {
                    terminal::report(&error);
                    status = ExitCode::FAILURE;
                }
            }
        }
        Ok(status)
    }

    fn analyze(
        &self,
        opening: Opening,
        settings: &AnalysisSettings,
        compute: &mut Compute,
    ) -> anyhow::Result<()> {
        let mut reader = opening.into_reader(self.sources.time, settings.channel)?;
        let (rate, start) = (reader.tape().format().rate, reader.span().start);
        let mut bands = self.wants(Measure::Bands).then(|| Bands::new(settings, rate, start));
        while let Some(end) = reader.next_batch(bands.as_ref().map_or(Frame(i64::MAX), Bands::needed_from))? {
            if let Some(bands) = &mut bands {
                bands.add(compute, reader.tape(), end);
            }
        }
        let bands = bands.map(|bands| bands.finish(compute, reader.tape(), reader.span().end));
        let levels = self.wants(Measure::Levels).then(|| reader.levels().channels());

        let report = Report { levels, bands, ..Report::new(&reader, settings, compute) };
        if self.json { terminal::print_json(&report) } else { report.print(reader.tape().format()) }?;
        reader.conclude(compute)
    }

    fn wants(&self, measure: Measure) -> bool {
        self.measure.contains(&measure) || self.measure.contains(&Measure::All)
    }
}

/// One source's results. Scripts rely on the names of these fields.
#[derive(Serialize)]
struct Report {
    source: String,
    sample_rate: SampleRate,
    channels: usize,
    frames: Frames,
    device: Device,
    settings: Settings,
    gaps: Vec<Gap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    levels: Option<Vec<ChannelLevel>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bands: Option<[BandLevel; 3]>,
}

#[derive(Serialize)]
struct Device {
    id: String,
    name: String,
}

/// The settings in force, under their flags' names.
#[derive(Serialize)]
struct Settings {
    fft: usize,
    overlap: f64,
    hop: Frames,
    window: Window,
    pad: usize,
    precision: Precision,
    channel: Channel,
    crossovers: Crossovers,
    start: f64,
    duration: f64,
}

impl Report {
    /// A report with no measurements yet.
    fn new(reader: &Reader, settings: &AnalysisSettings, compute: &Compute) -> Self {
        let (Format { rate, channels, .. }, span) = (reader.tape().format(), reader.span());
        Self {
            source: reader.name().to_owned(),
            sample_rate: rate,
            channels,
            frames: span.length(),
            device: Device { id: compute.device().id.clone(), name: compute.device().name.clone() },
            settings: Settings {
                fft: settings.transform(rate).size,
                overlap: settings.overlap_percent(rate),
                hop: settings.grid(rate).hop,
                window: settings.window,
                pad: settings.pad,
                precision: settings.precision,
                channel: settings.channel,
                crossovers: settings.crossovers,
                start: rate.seconds_from_frames(span.start - Frame(0)),
                duration: rate.seconds_from_frames(span.length()),
            },
            gaps: reader.gaps(),
            levels: None,
            bands: None,
        }
    }

    fn print(&self, format: Format) -> io::Result<()> {
        let (source, device) = (terminal::escaped(&self.source), terminal::escaped(&self.device.name));
        writeln!(io::stdout(), "{source}\n{format} · {:.3} s · {device}\n", self.settings.duration)?;
        if let Some(levels) = &self.levels {
            let headings = ["Channel", "RMS dBFS", "Peak dBFS", "DC offset", "Clipped"];
            terminal::print_table(headings, 1, levels.iter().map(level_row))?;
        }
        if let Some(bands) = &self.bands {
            let title = format!("Band, channel {}", self.settings.channel);
            terminal::print_table([&title, "From", "To", "dBFS"], 1, bands.iter().map(band_row))?;
        }
        Ok(())
    }
}

fn level_row(level: &ChannelLevel) -> [String; 5] {
    [
        level.channel.to_string(),
        format!("{:.2}", level.rms_dbfs),
        format!("{:.2}", level.peak_dbfs),
        // Adding zero turns −0 into 0.
        format!("{:.6}", (level.dc_offset * 1e6).round() / 1e6 + 0.0),
        level.clipped.to_string(),
    ]
}

fn band_row(band: &BandLevel) -> [String; 4] {
    let level = band.dbfs.map_or("none".to_owned(), |level| format!("{level:.2}"));
    [band.name.to_owned(), band.from_hz.to_string(), band.to_hz.to_string(), level]
}

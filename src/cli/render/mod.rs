//! `hertzfall render`: spectrogram pictures of whole sources.

mod names;

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use anyhow::{Context, ensure};
use clap::Args;
use parking_lot::Mutex;

use super::calibration::CalibrationFlags;
use super::exit::UsageError;
use super::flags::{AnalysisFlags, DisplayFlags, Lanes};
use super::output::OutputFile;
use super::reader::{Opening, Reader};
use super::sources::{Origin, SourceFlags};
use super::{progress, terminal};
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::clock::TimeOrigin;
use crate::invalid::Invalid;
use crate::measure::{Batches, run_through};
use crate::plot::TimeLabels;
use crate::protected::Protected;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings, Preset};
use crate::spectrogram::figure::{self, Figure, FigureSpec, Margins};
use crate::units::SampleRate;

const EXAMPLES: &str = "Examples:
  hertzfall render song.flac
  hertzfall render album/ --out-dir pictures --preset transcode
  hertzfall render talk.wav -o vowel.png --start 1:30 --duration 2s --preset speech
  hertzfall render bats.wav -o bats.png --bare --size 512x256 --palette gray
  ffmpeg -i film.mkv -f wav - | hertzfall render - -o film.png --channel all";

/// The most pictures that are under way at once, and the most pixels in them. These bound the memory.
const MAX_PICTURES: usize = 8;
const MAX_PIXELS: usize = 1 << 24;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    /// The PNG file for one source [default: the source's name, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The folder for the pictures, which is made if need be
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// Replace pictures that exist
    #[arg(long)]
    force: bool,
    /// The image's size in pixels, up to 16384 a side
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [usize; 2],
    /// Fill the image with the plot alone
    #[arg(long)]
    bare: bool,
    /// The heading [default: the source's name]
    #[arg(long, value_name = "TEXT", conflicts_with = "bare", allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    calibration: CalibrationFlags,
}

/// A source, and the file for its picture.
struct Task {
    origin: Origin,
    path: PathBuf,
}

/// What the pictures of one run share.
struct Batch {
    analysis: AnalysisSettings,
    display: DisplaySettings,
    calibration: Calibration,
    inputs: Protected,
    compute: Compute,
}

impl Render {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let analysis = self.analysis.applied_to_defaults()?;
        let mut display = self.analysis.preset.map(Preset::display).unwrap_or_default();
        self.display.apply(&mut display, self.calibration.spl_offset)?;
        let has_scale = !self.bare || self.display.has_fixed_range();
        let idle = || {
            UsageError(
                "--spl-offset applies to the colour bar and --range, and this picture has neither".to_owned(),
            )
        };
        ensure!(has_scale || self.calibration.spl_offset.is_none(), idle());
        let calibration = self.calibration.read()?;
        figure::check_size(self.size, self.margins()).map_err(|error| {
            UsageError(format!("{error}; use a larger --size, or --bare for the plot alone"))
        })?;
        let origins = self.sources.origins()?;
        let inputs = Protected::new(
            origins.iter().flatten().flat_map(Origin::paths).chain(self.calibration.file.as_deref()),
        );
        let tasks = self.tasks(origins, &inputs)?;
        let batch = Batch { analysis, display, calibration, inputs, compute: self.analysis.open_device()? };
        if let Some(folder) = &self.out_dir {
            fs::create_dir_all(folder)
                .with_context(|| format!("can't make the folder {}", folder.display()))?;
        }
        self.render_all(tasks, &batch)
    }

    /// Pairs each source with its picture's path. Errors keep their places.
    fn tasks(
        &self,
        origins: Vec<anyhow::Result<Origin>>,
        inputs: &Protected,
    ) -> anyhow::Result<Vec<anyhow::Result<Task>>> {
        let mut paths = match &self.output {
            Some(path) => {
                inputs.check(path).map_err(UsageError::from)?;
                check_output(path, origins.len())?;
                vec![path.clone()]
            }
            None => {
                let names = names::picture_names(&origins.iter().flatten().collect::<Vec<_>>());
                names.iter().map(|name| self.out_dir.clone().unwrap_or_default().join(name)).collect()
            }
        }
        .into_iter();
        let task =
            |origin: anyhow::Result<_>| Ok(Task { origin: origin?, path: paths.next().unwrap_or_default() });
        Ok(origins.into_iter().map(task).collect())
    }

    fn render_all(&self, tasks: Vec<anyhow::Result<Task>>, batch: &Batch) -> anyhow::Result<ExitCode> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers =
            (MAX_PIXELS / (self.size[0] * self.size[1])).clamp(1, MAX_PICTURES).min(cores).min(tasks.len());
        let (bar, has_failed) = (progress::batch_bar(tasks.len()), AtomicBool::new(false));
        let queue = Mutex::new(tasks.into_iter());
        let next = || queue.lock().next();
        let work = || {
            while let Some(task) = next() {
                let render = |task: Task| self.render(&task, batch).with_context(|| task.origin.to_string());
                if let Err(error) = task.and_then(render) {
                    terminal::report(&error);
                    has_failed.store(true, Ordering::Relaxed);
                }
                bar.inc(1);
            }
        };
        thread::scope(|scope| {
            (0..workers).try_for_each(|_| {
                thread::Builder::new().name("render".to_owned()).spawn_scoped(scope, work).map(drop)
            })
        })?;
        Ok(if has_failed.into_inner() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn render(&self, Task { origin, path }: &Task, batch: &Batch) -> anyhow::Result<()> {
        batch.inputs.check(path)?;
        let (output, file) = OutputFile::create(path, self.force)?;
        let shows_all = self.analysis.channel.map_or(batch.display.all_channels, |lanes| lanes == Lanes::All);
        // With a lane for each channel there is no mix to warn of.
        let channel = if shows_all { Channel::Index(0) } else { batch.analysis.channel };
        let mut reader = Opening::start(origin.clone())
            .into_reader(self.sources.time, channel)?
            .for_picture()
            .with_progress(&batch.analysis);
        warn_of_empty_range(&reader, &batch.display);
        let name = origin.short_name().unwrap_or_else(|| reader.name().to_owned());
        let every_channel = (0..reader.tape().format().channels).map(Channel::Index);
        let lanes: Vec<_> = if shows_all { every_channel.collect() } else { vec![channel] };
        let spec = FigureSpec {
            tape: reader.tape().clone(),
            title: self.title.clone().unwrap_or_else(|| name.clone()),
            calibrations: lanes
                .iter()
                .map(|&lane| self.calibration.complete(&batch.calibration, &reader, lane))
                .collect(),
            lanes,
            analysis: batch.analysis,
            display: batch.display,

            time_labels: reader
                .tape()
                .clock()
                .filter(|clock| clock.origin != TimeOrigin::Computer)
                .map_or(TimeLabels::Take, |clock| TimeLabels::Clock { clock, has_dates: false }),
            annotations: Vec::new(),
            size: self.size,
        };
        let figure = Figure::new(spec, self.margins(), reader.span().start)?;
        let figure = run_through(figure, &mut reader, &batch.compute)?;
        // The samples are freed before the image takes its memory.
        reader.tape().forget_before(reader.span().end);
        figure.write(file).with_context(|| output.failure())?;
        output.commit()?;
        if self.output.is_none() {
            // The other pictures are still wanted when nobody reads their names.
            terminal::bars()
                .suspend(|| writeln!(io::stdout(), "{}", terminal::escaped(&path.to_string_lossy())))
                .ok();
        }
        reader.conclude(&batch.compute)
    }

    fn margins(&self) -> Margins {
        if self.bare { Margins::None } else { Margins::Labelled }
    }
}

fn warn_of_empty_range(reader: &Reader, display: &DisplaySettings) {
    let nyquist = reader.tape().format().rate.nyquist();
    // At a rate that no range exceeds, the axis is as it was asked for.
    if display.axis(SampleRate(u32::MAX)).low >= nyquist && display.freq.is_some() {
        reader
            .warn(&format!("the frequency range lies above Nyquist, {nyquist}, so the default one is drawn"));
    }
}

/// Insisting on `.png` also keeps a slip such as `a.wav -o b.wav --force` from replacing audio.
fn check_output(path: &Path, sources: usize) -> anyhow::Result<()> {
    ensure!(
        sources == 1,
        UsageError(format!(
            "-o takes one source, and these are {sources} sources or takes; use --out-dir for several"
        ))
    );
    ensure!(
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")),
        UsageError("the output is FILE.png; a folder is given with --out-dir".to_owned())
    );
    Ok(())
}

fn parse_size(text: &str) -> Result<[usize; 2], Invalid> {
    let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse::<NonZero<usize>>().ok());
    match sides.collect::<Vec<_>>()[..] {
        [Some(width), Some(height)] => {
            let size = [width.get(), height.get()];
            figure::check_size(size, Margins::None).map(|()| size)
        }
        _ => {
            Err(Invalid("a size is a width and a height of 1 to 16384 pixels, such as 1920x1080".to_owned()))
        }
    }
}

//! `hertzfall record`: live input to a file, or to a folder of them.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Context;
use clap::Args;

use super::calibration::CalibrationFlags;
use super::exit::UsageError;
use super::flags::{InputFlags, TimeFlags, parse_duration};
use super::output::OutputFile;
use super::reader::{Opening, Reader};
use super::sources::Origin;
use super::{interrupt, terminal};
use crate::audio::Tags;
use crate::audio::record::{Coding, Recorder, Recording, RecordingFolder, RecordingStatus, name_for};
use crate::measure::Batches;
use crate::plot::ticks::rough_duration;
use crate::settings::{
    Calibrations, Channel, Container, Depth, InputChoice, RecordingSettings, SettingsFile, parse_keep,
};
use crate::units::Frame;
use crate::workspace::{Folder, annotated_until};

const EXAMPLES: &str = "Examples:
  hertzfall record --out-dir night --split 1h --keep 50GB
  hertzfall record -o talk.flac --bits 16
  hertzfall record -o song.wav --input system --duration 3:30";

/// How often the command looks at its input and its recorder.
const POLL: Duration = Duration::from_millis(50);

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("uncalibrated", |flag| flag.help("Leave out the calibration that the window has for the input")))]
pub(super) struct Record {
    /// FILE.wav or FILE.flac [default: the input's name and the time]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Record into this folder, in files that are named by their start times
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "force"])]
    out_dir: Option<PathBuf>,
    /// Start a new file at every multiple of this on the clock [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "out_dir", conflicts_with = "output")]
    split: Option<f64>,
    /// Delete the oldest recordings in the folder beyond this size, such as 50GB, unless they are annotated
    #[arg(long, value_name = "SIZE", value_parser = parse_keep, requires = "out_dir", conflicts_with = "output")]
    keep: Option<u64>,
    /// The kind of file [default: wav, or the ending of --output]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "wav|flac")]
    format: Option<Container>,
    /// The samples' depth, where 32 is float [default: 32, or for FLAC the input's own]
    #[arg(long, hide_possible_values = true, value_name = "16|24|32")]
    bits: Option<Depth>,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    /// How long to record, gaps included, such as 90, 1:30 or 2h [default: until Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<f64>,
    #[command(flatten)]
    live: InputFlags,
    #[command(flatten)]
    calibration: CalibrationFlags,
}

impl Record {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let (settings, given) = (self.settings()?, self.calibration.read()?);
        self.output.iter().try_for_each(|path| OutputFile::check_free(path, self.force))?;
        // The input opens first, so that a mistake in its name costs no file.
        let mut reader = self.open_input()?;
        let (interrupts, format) = (interrupt::channel(), reader.tape().format());
        Coding::of(settings, format)
            .map_err(|reason| UsageError(format!("the input is {format}: {reason} (--bits, --format)")))?;
        let saved = self.saved_calibrations();
        let of = |channel| {
            given
                .clone()
                .or(saved.get(&reader.id(), if format.channels == 1 { Channel::Index(0) } else { channel }))
        };
        let recording = Recording {
            tags: Tags::calibrated(format.channels, of),
            settings,
            ..Recording::of(reader.tape(), reader.wanted())
        };
        let named =
            || format!("{}.{}", name_for(reader.name(), reader.tape(), Frame(0)), settings.format).into();
        let path = self.out_dir.clone().or(self.output.clone()).unwrap_or_else(named);
        let recorder = match self.out_dir {
            Some(_) => recording.split(
                RecordingFolder {
                    path: path.clone(),
                    settings,
                    annotated_until: annotated_until(Folder::usual()),
                },
                || {},
            ),
            None => recording.grow(&path, self.force, || {}),
        };
        let recorder = recorder.with_context(|| format!("can't write {}", path.display()))?;
        terminal::note(&format!(
            "recording {} ({format}) to {}; Ctrl-C ends it",
            reader.name(),
            path.display()
        ));
        self.tell_of_room(recorder.progress().seconds_left);
        let (progress, input_outcome) = follow(&recorder, &mut reader, &interrupts);
        let verb = if self.keep.is_some() { "was given" } else { "holds" };
        terminal::note(&format!("{} {verb} {:.3} s", path.display(), progress.seconds()));
        progress.outcome.transpose()?;
        let format_held = if progress.is_folder { Ok(()) } else { reader.check_format_held() };
        input_outcome.and(format_held).with_context(|| reader.name().to_owned())?;
        Ok(ExitCode::SUCCESS)
    }

    fn settings(&self) -> Result<RecordingSettings, UsageError> {
        let usual = RecordingSettings::default();
        let split_seconds = self.split.unwrap_or(usual.split_seconds);
        let settings = RecordingSettings {
            format: self.format.unwrap_or_default(),
            bits: self.bits,
            split_seconds,
            keep_bytes: self.keep,
        };
        settings.check()?;
        let Some(path) = &self.output else { return Ok(settings) };
        let settings = settings.for_file(path);
        let format = self.format.unwrap_or(settings.format);
        match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format.to_string())) {
            true => Ok(settings),
            false if self.format.is_some() => {
                Err(UsageError(format!("with --format {format}, the output is FILE.{format}")))
            }
            false => Err(UsageError(
                "the output is FILE.wav or FILE.flac; a folder is given with --out-dir".to_owned(),
            )),
        }
    }

    /// Those that the window has for inputs.
    fn saved_calibrations(&self) -> Calibrations {
        let path = SettingsFile::default_path().filter(|_| !self.calibration.uncalibrated);
        path.map(|path| SettingsFile::read_only(&path).calibrations).unwrap_or_default()
    }

    fn tell_of_room(&self, seconds_left: Option<f64>) {
        match (seconds_left, self.duration) {
            (Some(left), Some(wanted)) if left < wanted => {
                terminal::warn(&format!("the disk has room for only {}", rough_duration(left)))
            }
            (_, Some(_)) if self.out_dir.is_none() => {}
            (Some(left), _) => terminal::note(&format!("the disk has room for {}", rough_duration(left))),
            (None, _) if self.keep.is_some() => terminal::note("old files make room, so the disk won't fill"),
            (None, _) => {}
        }
    }

    fn open_input(&self) -> anyhow::Result<Reader> {
        let choice = self.live.input.clone().unwrap_or(InputChoice::Default);
        let origin = Origin::Input(choice, self.live.format());
        let time = TimeFlags { start: None, duration: self.duration };
        Opening::start(origin.clone()).into_reader(time, Channel::Mix).with_context(|| origin.to_string())
    }
}

/// Warns of each gap as it closes, until the recording ends. Returns its end, and how the input fared.
fn follow(
    recorder: &Recorder,
    reader: &mut Reader,
    interrupts: &mpsc::Receiver<()>,
) -> (RecordingStatus, anyhow::Result<()>) {
    let mut warned = 0;
    loop {
        if interrupts.recv_timeout(POLL).is_ok() {
            recorder.stop();
        }
        let progress = recorder.progress();
        if progress.tape != reader.tape().id() {
            reader.move_to(progress.tape);
            reader.warn(&format!(
                "it is now {}, and the recording goes on in a new file",
                reader.tape().format()
            ));
            warned = 0;
        }
        let (end, has_ended) = (progress.written.end, progress.outcome.is_some());
        let input_outcome = reader.keep_up_with(end);
        match reader.later_takes().last() {
            Some(tape) => recorder.go_on_with(tape),
            None if input_outcome.is_err() => recorder.stop(),
            None => {}
        }
        for &gap in progress.gaps.iter().skip(warned).filter(|gap| has_ended || gap.span().end < end) {
            reader.warn_of_gap(gap);
            warned += 1;
        }
        if has_ended {
            return (progress, input_outcome);
        }
    }
}

//! `hertzfall record`: live input to a WAV file.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Context;
use clap::Args;

use super::flags::{InputFlags, TimeFlags, parse_duration};
use super::output::{OutputFile, check_is_wav};
use super::reader::{Opening, Reader};
use super::sources::Origin;
use super::{interrupt, terminal};
use crate::audio::record::{Recorder, RecordingStatus};
use crate::measure::Batches;
use crate::settings::{Channel, InputChoice};
use crate::units::Frame;

const EXAMPLES: &str = "Examples:
  hertzfall record -o night.wav
  hertzfall record -o song.wav --input system --duration 3:30";

/// How often the command looks at its input and its recorder.
const POLL: Duration = Duration::from_millis(50);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Record {
    /// The file to write
    #[arg(short, long, value_name = "FILE.wav")]
    output: PathBuf,
    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,
    /// How long to record, gaps included, such as 90, 1:30 or 2h [default: until Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<f64>,
    #[command(flatten)]
    live: InputFlags,
}

impl Record {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        check_is_wav(&self.output)?;
        OutputFile::check_free(&self.output, self.force)?;
        // The input opens first, so that a mistake in its name costs no file.
        let mut reader = self.open_input()?;
        let interrupts = interrupt::channel();

        let (path, format) = (self.output.display(), reader.tape().format());
        let recorder =
            Recorder::record(Arc::clone(reader.tape()), reader.wanted(), &self.output, self.force, || {})
                .with_context(|| format!("can't write {path}"))?;
        terminal::note(&format!("recording {} ({format}); Ctrl-C ends it", reader.name()));
        let (progress, input_outcome) = follow(&recorder, &mut reader, &interrupts);

        let seconds = progress.rate.seconds_from_frames(progress.written);
        terminal::note(&format!("{path} holds {seconds:.3} s"));
        progress.outcome.transpose()?;
        input_outcome.and(reader.check_format_held()).with_context(|| reader.name().to_owned())?;
        Ok(ExitCode::SUCCESS)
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
        let (end, has_ended) = (Frame(0) + progress.written, progress.outcome.is_some());
        let input_outcome = reader.keep_up_with(end);
        for &gap in progress.gaps[warned..].iter().filter(|gap| has_ended || gap.span().end < end) {
            reader.warn_of_gap(gap);
            warned += 1;
        }
        if has_ended {
            return (progress, input_outcome);
        }
    }
}

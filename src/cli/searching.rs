//! What `events` and `find` have in common: their takes, and taking a search through them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::Args;

use super::calibration::CalibrationFlags;
use super::exit::UsageError;
use super::flags::{FileFlags, TimeFlags};
use super::progress::ProgressReport;
use super::rows::RowFlags;
use super::sources::timelines;
use super::terminal;
use crate::annotation_table::Files;
use crate::audio::timeline::Timeline;
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::measure::events::{Event, Query, Search, SearchProgress};
use crate::settings::{Channel, DeviceChoice};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};
#[derive(Args, Clone, Debug)]
pub(super) struct SearchFlags {
    /// Audio files, folders of them, or - for standard input. They are read as one timeline
    #[arg(value_name = "SOURCE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) rows: RowFlags,
    #[command(flatten)]
    reading: FileFlags,
    /// Where the search runs: auto, cpu, gpu, opencl, or an id or part of a name [default: auto]
    #[arg(long)]
    device: Option<DeviceChoice>,
    /// loudest (any channel), mix, side or a number from 1 [default: loudest]
    #[arg(long)]
    channel: Option<Channel>,
    #[command(flatten)]
    time: TimeFlags,
    #[command(flatten)]
    calibration: CalibrationFlags,
    /// The file flags rule this out by name.
    #[arg(long, hide = true)]
    input: Option<String>,
}

/// A timeline that can be read anywhere.
pub(super) struct OpenTake {
    pub(super) name: String,
    pub(super) files: Files,
    pub(super) calibration: Calibration,
}

impl OpenTake {
    pub(super) fn new(name: String, timeline: &Timeline, calibration: Calibration) -> Self {
        let tape = Arc::new(Tape::in_place_within(timeline.format, timeline.audio(), DECODED_BYTES));
        tape.set_clock(timeline.clock.clone());
        Self { files: Files::new(&tape, &name, Some(timeline)), name, calibration }
    }

    pub(super) fn give_warnings(&self) {
        let (tape, warn) =
            (&self.files.tape, |text: String| terminal::warn(&format!("{}: {text}", self.name)));
        tape.new_warnings().into_iter().for_each(warn);
        for gap in tape.gaps().into_iter().filter(|gap| gap.cause.is_a_loss()) {
            warn(format!(
                "{} frames were lost at {:.3} s ({})",
                gap.lost_frames.0,
                gap.frame.0 as f64 / tape.format().rate.hz(),
                gap.cause
            ));
        }
    }
}

/// The memory for a take's decoded audio.
const DECODED_BYTES: u64 = 128 << 20;

impl SearchFlags {
    pub(super) fn channel(&self) -> Channel {
        self.channel.unwrap_or_default()
    }

    /// Also checks that the output spares them, and `others`.
    pub(super) fn takes(&self, others: &[&Path]) -> anyhow::Result<Vec<OpenTake>> {
        ensure!(
            self.input.is_none(),
            UsageError("only the window searches a live input; record it first".to_owned())
        );
        let (given, timelines) = (self.calibration.read()?, timelines(&self.paths, &self.reading)?);
        let files = timelines
            .iter()
            .flat_map(|(_, timeline)| &timeline.files)
            .map(|file| file.member.location.path.as_path());
        self.rows.check(files.chain(others.iter().copied()).chain(self.calibration.file.as_deref()))?;
        let open = |(name, timeline): (String, Timeline)| {
            self.channel().check(timeline.format.channels).with_context(|| name.clone())?;
            let carried =
                (!self.calibration.uncalibrated).then(|| timeline.tags().calibration(self.channel()));
            Ok(OpenTake::new(name, &timeline, given.clone().or(carried.unwrap_or_default())))
        };
        timelines.into_iter().map(open).collect()
    }

    pub(super) fn open_device(&self) -> anyhow::Result<Compute> {
        Ok(match self.device.clone().unwrap_or_default() {
            DeviceChoice::Auto => Compute::cpu_until_busy(),
            choice => Compute::open(&choice)?,
        })
    }

    pub(super) fn search(
        &self,
        take: &OpenTake,
        query: &Query,
        compute: &Compute,
    ) -> anyhow::Result<Vec<Event>> {
        let (tape, rate) = (&take.files.tape, take.files.tape.format().rate);
        let start = Frame(0) + rate.frames_from_seconds(self.time.start.unwrap_or(0.0));
        let span = self
            .time
            .duration
            .map_or(Span::onwards(start), |seconds| Span::at(start, rate.frames_from_seconds(seconds)))
            .intersect(tape.span());
        ensure!(!span.is_empty(), "{}: --start is beyond the audio", take.name);
        let search = Search {
            span,
            borders: take.files.borders(),
            response: take.calibration.response.clone(),
            ..Search::new(tape, query.clone(), self.channel())
        };
        let mut progress = ProgressReport::new(&take.name, rate);
        let found = search.run(compute, &mut |SearchProgress { share, .. }| {
            progress.show(
                Frames((f64::from(share.unwrap_or(1.0)) * span.length().0 as f64) as i64),
                Some(span.length()),
            );
            true
        });
        compute.new_notices().iter().for_each(|notice| terminal::warn(notice));
        take.give_warnings();
        Ok(found)
    }
}

//! Audio, pictures and tables on their way out: listening, recording and saving. Each has a thread of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Instant;

use super::figure::{self, Figure};
use super::{Take, Wake};
use crate::audio::playback::{Listening, Player};
use crate::audio::record::{Progress, Recorder};
use crate::backend::Compute;
use crate::export::{self, Quantity, Series};
use crate::pending::PendingFile;
use crate::plot::ticks::minutes_and_seconds;
use crate::settings::calibration::Calibration;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings};
use crate::tape::Hold;
use crate::units::Frame;

const PICTURE_SIZE: [usize; 2] = [1920, 1080];

/// Something to make of a take.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Output {
    Listen(Listening),
    /// Write from the held frame on, until told to stop. The hold keeps it while the user picks a name.
    Record(Arc<Hold>, PathBuf),
    /// Write from the held frame up to this one.
    SaveAudio(Arc<Hold>, Frame, PathBuf),
    SavePicture(Box<ViewToSave>, PathBuf),
    SaveTable(TableToSave, PathBuf),
    /// Write a small file that is ready, or report why it couldn't be made.
    SaveBytes(Result<Vec<u8>, String>, PathBuf),
}

impl Output {
    /// The file that it writes.
    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::Listen(_) => None,
            Self::Record(_, path)
            | Self::SaveAudio(.., path)
            | Self::SavePicture(_, path)
            | Self::SaveBytes(_, path)
            | Self::SaveTable(_, path) => Some(path),
        }
    }
}

/// Levels over time, from the held frame up to `until`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TableToSave {
    pub(crate) quantity: Quantity,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) calibration: Calibration,
    pub(crate) from: Arc<Hold>,
    pub(crate) until: Frame,
}

/// What is on screen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ViewToSave {
    pub(crate) lanes: Vec<Channel>,
    pub(crate) calibrations: Vec<Calibration>,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    pub(crate) frames: [f64; 2],
}

/// What the window shows about outputs.
#[derive(Clone, Default)]
pub(crate) struct OutputStatus {
    /// The id of the tape that is being heard, and its player.
    pub(crate) player: Option<(u64, Arc<Player>)>,
    pub(crate) recording: Option<Progress>,
    pub(crate) is_saving: bool,
    /// The last file that was completed, and when.
    pub(crate) saved: Option<(PathBuf, Instant)>,
}

/// A file, and how writing it ended.
type Ended = (PathBuf, Result<(), String>);

pub(super) struct Outputs {
    wake: Wake,
    player: Option<(u64, Arc<Player>)>,
    recording: Option<Recorder>,
    saves: Vec<Recorder>,
    /// The pictures and tables that are being written.
    under_way: usize,
    ended: (Sender<Ended>, Receiver<Ended>),
    saved: Option<(PathBuf, Instant)>,
}

impl Outputs {
    pub(super) fn new(wake: Wake) -> Self {
        let (player, recording, saves, saved) = Default::default();
        Self { wake, player, recording, saves, under_way: 0, ended: mpsc::channel(), saved }
    }

    /// Returns what the user should be told, if it can't start.
    pub(super) fn start(&mut self, take: &Take, output: Output) -> Result<(), String> {
        let (tape, wake) = (Arc::clone(&take.tape), Arc::clone(&self.wake));
        let wake = move || wake();
        match output {
            Output::Listen(listening) => {
                self.player = Some((tape.id(), Arc::new(Player::start(tape, listening, wake))))
            }
            Output::Record(from, path) => {
                let recorder = Recorder::start(tape, from.start(), None, &path, wake)
                    .map_err(|error| failure(&path, error))?;
                self.stop_recording();
                self.recording = Some(recorder);
            }
            Output::SaveAudio(from, until, path) => {
                let recorder = Recorder::start(tape, from.start(), Some(until), &path, wake);
                self.saves.push(recorder.map_err(|error| failure(&path, error))?);
            }
            Output::SavePicture(view, path) => {
                let ViewToSave { lanes, calibrations, analysis, display, frames } = *view;
                let figure = Figure {
                    tape,
                    title: take.name.clone(),
                    lanes,
                    calibrations,
                    analysis,
                    display,
                    frames,
                    size: PICTURE_SIZE,
                };
                self.save(path, move |path| figure::save(&figure, &mut Compute::cpu(), path));
            }
            Output::SaveBytes(bytes, path) => self.save(path, move |path| {
                let (bytes, file) = (bytes.map_err(anyhow::Error::msg)?, PendingFile::create(path)?);
                file.writer()?.write_all(&bytes)?;
                Ok(file.commit(true)?)
            }),
            Output::SaveTable(TableToSave { quantity, analysis, calibration, from, until }, path) => {
                self.save(path, move |path| {
                    let series = Series::new(quantity, &analysis, tape.format().rate, from.start());
                    Ok(export::save(series.calibrated(&calibration), &tape, &from, until, path)?)
                });
            }
        }
        Ok(())
    }

    /// Writes a picture or a table on a thread of its own.
    fn save(&mut self, path: PathBuf, write: impl FnOnce(&Path) -> anyhow::Result<()> + Send + 'static) {
        let (ended, wake) = (self.ended.0.clone(), Arc::clone(&self.wake));
        self.under_way += 1;
        thread::spawn(move || {
            let explain =
                |error: anyhow::Error| format!("can't write {}: {}", path.display(), error.root_cause());
            let outcome = write(&path).map_err(explain);
            ended.send((path, outcome)).map(|()| wake()).ok()
        });
    }

    pub(super) fn is_writing(&self) -> bool {
        self.recording.is_some() || self.is_saving()
    }

    /// Whether audio is on its way into this file, under any of its names.
    pub(super) fn is_writing_to(&self, path: &Path) -> bool {
        let mut targets = self.recording.iter().chain(&self.saves).map(|recorder| recorder.progress().path);
        // Comparing opens both files, which would block on a named pipe.
        path.is_file() && targets.any(|target| same_file::is_same_file(target, path).unwrap_or(false))
    }

    fn is_saving(&self) -> bool {
        !self.saves.is_empty() || self.under_way > 0
    }

    pub(super) fn stop_listening(&mut self) {
        self.player = None;
    }

    pub(super) fn stop_recording(&mut self) {
        self.saves.extend(self.recording.take().inspect(Recorder::stop));
    }

    /// Clears away what has ended. Returns what the user should be told.
    pub(super) fn poll(&mut self) -> Vec<String> {
        let mut notices = Vec::new();
        if let Some(outcome) = self.player.as_ref().and_then(|(_, player)| player.outcome()) {
            notices.extend(outcome.err().map(|error| format!("The audio can't be played: {error}.")));
            self.player = None;
        }
        let has_ended = |recorder: &mut Recorder| recorder.progress().outcome.is_some();
        let mut ended: Vec<Ended> = self.ended.1.try_iter().collect();
        self.under_way -= ended.len();
        if let Some(recorder) = self.recording.take_if(has_ended) {
            notices.push(format!("The recording to {} has stopped.", recorder.progress().path.display()));
            self.saves.push(recorder);
        }
        for recorder in self.saves.extract_if(.., has_ended) {
            let Progress { path, rate, mut gaps, outcome, .. } = recorder.progress();
            gaps.retain(|gap| gap.cause.is_a_loss());
            if let Some(first) = gaps.first() {
                let (count, at) = (gaps.len(), minutes_and_seconds(first.frame.0 as f64 / rate.hz(), 2));
                notices.push(format!(
                    "{} has lost audio, written as zeros. Gaps: {count}, the first at {at}.",
                    path.display()
                ));
            }
            ended.extend(outcome.map(|outcome| (path, outcome)));
        }
        for (path, outcome) in ended {
            match outcome {
                Ok(()) => self.saved = Some((path, Instant::now())),
                Err(error) => notices.push(format!("Saving failed: {error}.")),
            }
        }
        notices
    }

    pub(super) fn status(&self) -> OutputStatus {
        OutputStatus {
            player: self.player.clone(),
            recording: self.recording.as_ref().map(Recorder::progress),
            is_saving: self.is_saving(),
            saved: self.saved.clone(),
        }
    }
}

impl Drop for Outputs {
    /// Waits for pictures and tables, as each recorder does for its file.
    fn drop(&mut self) {
        // Without this sender, the wait also ends if a thread has died.
        self.ended.0 = mpsc::channel().0;
        self.ended.1.iter().take(self.under_way).for_each(drop);
    }
}

fn failure(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{} can't be written: {error}.", path.display())
}

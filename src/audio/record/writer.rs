//! The thread that follows a tape, and writes what is new.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use parking_lot::Mutex;

use super::awake::Awake;
use super::block::Block;
use super::coding::Coding;
use super::marks;
use super::output::{OpenFile, Output};
use crate::audio::Cue;
use crate::pending::WriteError;
use crate::settings::RecordingSettings;
use crate::tape::{Format, Gap, Hold, Tape, TapeId};
use crate::units::{Frame, Frames, SampleRate, Span};

/// The most that is written at once.
pub(super) const BLOCK: Frames = Frames(1 << 16);

/// How often a recorder that has caught up writes what is new, and so about what a kill loses.
const INTERVAL: Duration = Duration::from_millis(100);

/// How often a growing file is synced, and so about what a power cut loses.
const SYNC_INTERVAL: Duration = Duration::from_secs(3);

/// How far a recording has got.
#[derive(Clone, Debug)]
pub(crate) struct RecordingStatus {
    /// The file or the folder.
    pub(crate) path: PathBuf,
    pub(crate) is_folder: bool,
    /// The take that is being written.
    pub(crate) tape: TapeId,
    pub(crate) rate: SampleRate,
    /// What has been written of that take, gaps included.
    pub(crate) written: Span,
    /// The frames of that take which are written as zeros, because they were lost.
    pub(crate) gaps: Vec<Gap>,
    /// The length of the takes before it.
    pub(super) seconds_before: f64,
    /// How long it can go on, at least, until the disk is full. `None` if old files make room before that.
    pub(crate) seconds_left: Option<f64>,
    /// `None` while the recording runs.
    pub(crate) outcome: Option<Result<(), WriteError>>,
}

impl RecordingStatus {
    pub(crate) fn seconds(&self) -> f64 {
        self.seconds_before + self.rate.seconds_from_frames(self.written.length())
    }
}

/// What a recorder and its thread share.
pub(super) struct Exchange {
    pub(super) tape: Arc<Tape>,
    /// The frame at which the recording ends, unless the tape does first.
    pub(super) end: Frame,
    /// The takes that a recording into a folder goes on with, each held from its start.
    pub(super) later: VecDeque<(Arc<Tape>, Hold)>,
    /// When it was asked to stop.
    pub(super) stopped: Option<Instant>,
    /// Cues that the files have yet to get, with frames of the tape.
    pub(super) cues: Option<Vec<Cue>>,
    pub(super) status: RecordingStatus,
}

pub(super) struct Writer {
    pub(super) exchange: Arc<Mutex<Exchange>>,
    pub(super) output: Output,
    pub(super) settings: RecordingSettings,
}

impl Writer {
    pub(super) fn run(mut self, hold: Hold) {
        let _awake = self.grows_in_place().then(Awake::request);
        let (mut next, mut outcome) = (Some(hold), Ok(()));
        while let Some(hold) = next {
            outcome = self.follow_tape(&hold).and(self.output.end_take());
            self.report(None);
            next = outcome.is_ok().then(|| self.next_take()).flatten();
        }
        let closed = self.output.close(outcome.is_ok());
        let status = &mut self.exchange.lock().status;
        status.outcome = Some(outcome.and(closed).map_err(|error| WriteError::new(&status.path, error)));
    }

    fn grows_in_place(&self) -> bool {
        !matches!(self.output, Output::File(_, Some(_)))
    }

    fn follow_tape(&mut self, hold: &Hold) -> io::Result<()> {
        let tape = Arc::clone(&self.exchange.lock().tape);
        let (mut block, mut cues, mut has_new_cues, mut last_sync) =
            (Block::default(), Vec::new(), false, Instant::now());
        loop {
            let (is_finished, present) = (tape.is_finished(), tape.span().end);
            let mut exchange = self.exchange.lock();
            let (next, end, stopped) = (exchange.status.written.end, exchange.end, exchange.stopped);
            if let Some(new) = exchange.cues.take() {
                (cues, has_new_cues) = (new, true);
            }
            drop(exchange);
            let available = present.min(end);
            if next < available {
                has_new_cues |= self.output.prepare_for(&tape, next)?;
                let file_end = self.output.file_end(&tape).max(next + Frames(1));
                block.read(&tape, Span::new(next, available.min(next + BLOCK).min(file_end)));
                let appended =
                    self.output.open_file().map_or(Ok(()), |open| open.recorded.append(&open.file, &block));
                self.report(Some(hold));
                appended?;
            }
            let has_caught_up = self.exchange.lock().status.written.end >= available;
            // Until then, each write would have to move them.
            if has_caught_up && std::mem::take(&mut has_new_cues) {
                self.output.set_cues(&cues, &tape, end)?;
            }
            if self.grows_in_place() && last_sync.elapsed() >= SYNC_INTERVAL {
                self.output.open_file().map_or(Ok(()), |open| open.file.sync_data())?;
                let path = self.exchange.lock().status.path.clone();
                let seconds_left = seconds_left(&path, self.settings, tape.format());
                (self.exchange.lock().status.seconds_left, last_sync) = (seconds_left, Instant::now());
            }
            if has_caught_up {
                let has_waited = stopped.is_some_and(|at| at.elapsed() > Tape::LONGEST_HOLD);
                if is_finished || available >= end || has_waited {
                    return Ok(());
                }
                thread::park_timeout(INTERVAL);
            }
        }
    }

    /// Reports as much as has reached the open file, and lets go of that.
    fn report(&mut self, hold: Option<&Hold>) {
        let Some(OpenFile { recorded, .. }) = self.output.open_file() else { return };
        let (span, status) = (recorded.span(), &mut self.exchange.lock().status);
        status.written.end = span.end;
        status
            .gaps
            .iter_mut()
            .for_each(|gap| gap.lost_frames = Span::new(gap.frame, gap.span().end.min(span.start)).length());
        status.gaps.retain(|gap| gap.lost_frames > Frames(0));
        marks::add_gaps(&mut status.gaps, &recorded.gaps());
        if let Some(hold) = hold {
            hold.advance(span.end);
        }
    }

    /// Waits for the take that follows one which has ended early, if the recording goes into a folder.
    fn next_take(&self) -> Option<Hold> {
        loop {
            let mut exchange = self.exchange.lock();
            let Exchange { tape: current, end, later, stopped, cues, status } = &mut *exchange;
            if !status.is_folder || status.written.end >= *end || stopped.is_some() {
                return None;
            }
            if let Some((tape, hold)) = later.pop_front() {
                let (seconds_to_go, rate) =
                    (status.rate.seconds_from_frames(*end - status.written.end), tape.format().rate);
                *end = Frame(rate.frames_from_seconds(seconds_to_go).0).min(Span::onwards(Frame(0)).end);
                *status = RecordingStatus {
                    tape: tape.id(),
                    rate,
                    written: Span::default(),
                    gaps: Vec::new(),
                    seconds_before: status.seconds(),
                    ..status.clone()
                };
                (*current, *cues) = (tape, None);
                return Some(hold);
            }
            drop(exchange);
            thread::park_timeout(INTERVAL);
        }
    }
}

/// See [`RecordingStatus::seconds_left`].
pub(super) fn seconds_left(path: &Path, settings: RecordingSettings, format: Format) -> Option<f64> {
    let free =
        std::path::absolute(path).ok()?.ancestors().find_map(|place| fs4::available_space(place).ok())?;
    let per_second = Coding::of(settings, format).unwrap_or(Coding::FLOAT_WAV).bytes_per_second(format);
    let used = || {
        fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|entry| entry.metadata())
            .map(|file| file.len())
            .sum::<u64>()
    };
    let makes_room = settings.keep_bytes.is_some_and(|keep| {
        let to_come = keep.saturating_sub(used()) as f64 + per_second * settings.split_seconds;
        to_come < free as f64
    });
    (!makes_room).then(|| free as f64 / per_second)
}

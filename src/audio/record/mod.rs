//! Writing a tape to a WAV file, on a thread of its own. `docs/reference/recording.md` describes the files.

mod awake;
mod block;
mod header;
pub(super) mod marks;
mod wav;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{
    JoinHandle, {self},
};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::awake::Awake;
use self::block::Block;
use self::wav::WavFile;
use super::Cue;
use crate::pending::{
    PendingFile, WriteError, {self},
};
use crate::tape::{Format, Gap, Hold, Tape};
use crate::units::{Frame, Frames, SampleRate, Span};

/// The most that is written at once.
const BLOCK: Frames = Frames(1 << 16);
/// How often a recorder that has caught up writes what is new, and so about what a kill loses.
const INTERVAL: Duration = Duration::from_millis(100);
/// How often a growing file is synced, and so about what a power cut loses.
const SYNC_INTERVAL: Duration = Duration::from_secs(3);

/// Fills an empty file with whole frames of interleaved `samples`.
pub(super) fn write_wav(file: File, format: Format, samples: impl Iterator<Item = f32>) -> io::Result<()> {
    let (mut wav, mut samples) = (WavFile::new(file, format)?, samples.map(f32::to_le_bytes));
    loop {
        match samples.by_ref().take(BLOCK.count() * format.channels).collect::<Vec<_>>() {
            block if block.is_empty() => return Ok(()),
            block => wav.append(&block, &[])?,
        }
    }
}

/// How far a recording has got.
#[derive(Clone, Debug)]
pub(crate) struct RecordingStatus {
    pub(crate) path: PathBuf,
    pub(crate) rate: SampleRate,
    /// The file's length, gaps included.
    pub(crate) written: Frames,
    /// The frames that the file holds as zeros because they were lost, counted from its start.
    pub(crate) gaps: Vec<Gap>,
    /// `None` while the recording runs.
    pub(crate) outcome: Option<Result<(), WriteError>>,
}

/// How a recording's file comes to be.
#[derive(Clone, Copy)]
enum Creation {
    /// It appears whole or not at all, in place of any other.
    Whole,
    /// It grows under its own name, so that a kill leaves what there was.
    InPlace { replace: bool },
}

/// Every channel of a tape on its way into a file. Dropping it stops it, and waits for the file.
pub(crate) struct Recorder {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    tape: Arc<Tape>,
    /// The frame at which the recording ends, unless the tape does first.
    end: AtomicI64,
    /// When it was asked to stop.
    stopped: OnceLock<Instant>,
    progress: Mutex<RecordingStatus>,
    /// Cues that the file has yet to get, with frames of the tape.
    cues: Mutex<Option<Vec<Cue>>>,
}

impl Recorder {
    /// Creates or replaces the file at `path`, which appears whole or not at all. Then it calls `wake`.
    pub(crate) fn save(
        tape: Arc<Tape>,
        span: Span,
        cues: Vec<Cue>,
        path: &Path,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        Self::spawn(tape, span, Some(cues), path, Creation::Whole, wake)
    }

    /// Follows the tape through `span`, until [`Self::stop`] or the end of the take, and then calls `wake`.
    ///
    /// The file grows under its own name. Only `replace` allows an existing one.
    pub(crate) fn record(
        tape: Arc<Tape>,
        span: Span,
        path: &Path,
        replace: bool,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        Self::spawn(tape, span, None, path, Creation::InPlace { replace }, wake)
    }

    /// Has the file carry those of `cues` that lie in it.
    pub(crate) fn set_cues(&self, cues: Vec<Cue>) {
        *self.shared.cues.lock() = Some(cues);
    }

    fn spawn(
        tape: Arc<Tape>,
        span: Span,
        cues: Option<Vec<Cue>>,
        path: &Path,
        creation: Creation,
        wake: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        let hold = tape.hold(span.start);
        // The header is rewritten as the file grows, which a pipe or a device doesn't allow.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let (file, pending) = match creation {
            Creation::Whole => {
                let pending = PendingFile::create(path)?;
                (pending.writer()?, Some(pending))
            }
            Creation::InPlace { replace } => (pending::create_in_place(path, replace)?, None),
        };
        let wav = WavFile::new(file, tape.format())?;

        let (path, rate) = (path.to_owned(), tape.format().rate);
        let progress = RecordingStatus { path, rate, written: Frames(0), gaps: Vec::new(), outcome: None };
        let shared = Arc::new(Shared {
            tape,
            end: span.end.0.into(),
            stopped: OnceLock::new(),
            progress: progress.into(),
            cues: Mutex::new(cues),
        });
        let writer = Writer { shared: Arc::clone(&shared), hold, from: span.start, wav, pending };
        let thread = thread::Builder::new().name("recorder".to_owned()).spawn(move || {
            writer.run();
            wake();
        })?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// Asks the recording to end at this moment. It doesn't wait.
    pub(crate) fn stop(&self) {
        self.shared.end.fetch_min(self.shared.tape.present().0, Ordering::AcqRel);
        self.shared.stopped.get_or_init(Instant::now);
        if let Some(thread) = &self.thread {
            thread.thread().unpark();
        }
    }

    pub(crate) fn progress(&self) -> RecordingStatus {
        self.shared.progress.lock().clone()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.stop();
        if let Some(thread) = self.thread.take() {
            // A panic has been printed already.
            thread.join().ok();
        }
    }
}

/// The recording thread's side of a recorder.
struct Writer {
    shared: Arc<Shared>,
    hold: Hold,
    from: Frame,
    wav: WavFile,
    pending: Option<PendingFile>,
}

impl Writer {
    fn run(mut self) {
        let _awake = self.pending.is_none().then(Awake::request);
        let followed = self.follow_tape();
        let Self { shared, hold, wav, pending, .. } = self;
        drop(hold);
        let path = shared.progress.lock().path.clone();
        let synced = wav.sync();
        // Closing the file lets another recording have it.
        drop(wav);
        let outcome = followed
            .and(synced)
            .and_then(move |()| pending.map_or(Ok(()), |file| file.commit(true)))
            .map_err(|error| WriteError::new(&path, error));
        shared.progress.lock().outcome = Some(outcome);
    }

    fn follow_tape(&mut self) -> io::Result<()> {
        let mut block = Block::default();
        let mut last_sync = Instant::now();
        loop {
            let tape = &self.shared.tape;
            let (is_finished, present) = (tape.is_finished(), tape.span().end);
            let end = Frame(self.shared.end.load(Ordering::Acquire));
            let (next, available) = (self.from + self.wav.frames(), present.min(end));
            let span = Span::new(next, available.min(next + BLOCK));
            if !span.is_empty() {
                block.read(tape, span);
                self.write(&block)?;
            }
            // A file that appears whole needs its cues only at its end.
            if span.end >= available {
                self.write_cues(end)?;
            }
            if self.pending.is_none() && last_sync.elapsed() >= SYNC_INTERVAL {
                self.wav.sync()?;
                last_sync = Instant::now();
            }
            if span.end >= available {
                let has_waited =
                    self.shared.stopped.get().is_some_and(|at| at.elapsed() > Tape::LONGEST_HOLD);
                if is_finished || span.end >= end || has_waited {
                    return Ok(());
                }
                thread::park_timeout(INTERVAL);
            }
        }
    }

    fn write_cues(&mut self, end: Frame) -> io::Result<()> {
        let Some(cues) = self.shared.cues.lock().take() else { return Ok(()) };
        let file = Span::new(self.from, end);
        let is_inside =
            |cue: &Cue| !cue.span.intersect(file).is_empty() || cue.span.is_empty() && file.covers(cue.span);
        let moved = |cue: Cue| {
            let span = cue.span.intersect(file);
            Cue { span: Span::at(Frame(0) + (span.start - file.start), span.length()), ..cue }
        };
        self.wav.set_cues(cues.into_iter().filter(is_inside).map(moved).collect())
    }

    /// Appends `block`, and reports as much of it as reached the file.
    fn write(&mut self, block: &Block) -> io::Result<()> {
        let in_file = |gap: &Gap| Gap { frame: Frame(0) + (gap.frame - self.from), ..*gap };
        let gaps: Vec<_> = block.gaps.iter().map(in_file).collect();
        let outcome = self.wav.append(&block.samples, &gaps);
        self.hold.advance(self.from + self.wav.frames());
        let mut progress = self.shared.progress.lock();
        progress.written = self.wav.frames();
        self.wav.gaps().clone_into(&mut progress.gaps);
        outcome
    }
}

#[cfg(test)]
mod tests;

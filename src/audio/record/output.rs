//! Where a recording's blocks go: into one file, or into one after another.

use std::fs::{self, File};
use std::io;
use std::thread::JoinHandle;

use jiff::{Timestamp, ZonedDateTime};

use super::coding::Coding;
use super::file::RecordedFile;
use super::folder::RecordingFolder;
use crate::audio::Cue;
use crate::audio::tags::{Sequence, Tags};
use crate::audio::timeline::FileState;
use crate::pending::PendingFile;
use crate::tape::Tape;
use crate::threads::spawn;
use crate::units::{Frame, Span};

/// The file that is being written.
pub(super) struct OpenFile {
    pub(super) file: File,
    pub(super) recorded: RecordedFile,
}

pub(super) enum Output {
    /// With a pending name, it appears whole or not at all.
    File(OpenFile, Option<PendingFile>),
    Folder(Box<Splitter>),
}

pub(super) struct Splitter {
    folder: RecordingFolder,
    tags: Tags,
    /// The [`Sequence::take`] of each take so far.
    takes: Vec<u32>,
    /// With the time at which it ends.
    open: Option<(OpenFile, Timestamp)>,
    /// The finished files whose audio can still be annotated, and how each was left.
    finished: Vec<(RecordedFile, Option<FileState>)>,
    pruning: Option<JoinHandle<()>>,
}

impl Output {
    pub(super) fn folder(folder: RecordingFolder, tags: Tags) -> io::Result<Self> {
        fs::create_dir_all(&folder.path)?;
        tempfile::tempfile_in(&folder.path)?;
        let splitter = Splitter {
            folder,
            tags,
            takes: vec![fastrand::u32(..)],
            open: None,
            finished: Vec::new(),
            pruning: None,
        };
        Ok(Self::Folder(Box::new(splitter)))
    }

    pub(super) fn open_file(&mut self) -> Option<&mut OpenFile> {
        match self {
            Self::File(open, _) => Some(open),
            Self::Folder(splitter) => splitter.open.as_mut().map(|(open, _)| open),
        }
    }

    /// The frame at which the open file ends, unless the recording does first.
    pub(super) fn file_end(&self, tape: &Tape) -> Frame {
        let border = match self {
            Self::Folder(splitter) => {
                splitter.open.as_ref().zip(tape.clock()).map(|((_, border), clock)| clock.frame_at(*border))
            }
            Self::File(..) => None,
        };
        border.map_or(Span::onwards(Frame(0)).end, |frame| Frame(frame.round() as i64))
    }

    /// Starts a new file if `frame` needs one. Returns whether it did.
    pub(super) fn prepare_for(&mut self, tape: &Tape, frame: Frame) -> io::Result<bool> {
        let is_due = self.open_file().is_none() || self.file_end(tape) <= frame;
        match self {
            Self::Folder(splitter) if is_due => splitter.start_file(tape, frame).map(|()| true),
            _ => Ok(false),
        }
    }

    /// Has each file carry those of `cues` that lie in it. The recording ends at `end` at the latest.
    pub(super) fn set_cues(&mut self, cues: &[Cue], tape: &Tape, end: Frame) -> io::Result<()> {
        if let Self::Folder(splitter) = self {
            for (recorded, state) in &mut splitter.finished {
                let path = recorded.path.clone();
                // One that has been moved, deleted or edited is left alone.
                let open = || match FileState::of(&path).ok() == *state {
                    true => File::options().write(true).open(&path),
                    false => Err(io::ErrorKind::NotFound.into()),
                };
                let mut is_opened = false;
                if recorded
                    .set_cues(cues, recorded.span().end, || open().inspect(|_| is_opened = true))
                    .is_ok()
                    && is_opened
                {
                    *state = FileState::of(&path).ok();
                }
            }
        }
        let end = end.min(self.file_end(tape));
        self.open_file().map_or(Ok(()), |open| open.recorded.set_cues(cues, end, || open.file.try_clone()))
    }

    /// Ends the files of one take. Only a folder goes on with another.
    pub(super) fn end_take(&mut self) -> io::Result<()> {
        match self {
            Self::File(open, _) => open.recorded.finish(&open.file),
            Self::Folder(splitter) => {
                splitter.takes.push(fastrand::u32(..));
                let finished = splitter.finish_file();
                splitter.finished.clear();
                finished
            }
        }
    }

    /// Closes the last file, which lets another recording have it. A pending one gets its name if it `is_whole`.
    pub(super) fn close(self, is_whole: bool) -> io::Result<()> {
        match self {
            Self::File(open, pending) => {
                drop(open);
                pending.filter(|_| is_whole).map_or(Ok(()), |file| file.commit(true))
            }
            Self::Folder(splitter) => {
                // A panic has been printed already.
                splitter.pruning.map(JoinHandle::join);
                splitter.folder.prune(&splitter.takes);
                Ok(())
            }
        }
    }
}

impl Splitter {
    fn start_file(&mut self, tape: &Tape, frame: Frame) -> io::Result<()> {
        self.finish_file()?;
        self.finished.retain(|(recorded, _)| recorded.span().end > tape.span().start);
        // An input that comes back in a form which FLAC can't hold is still recorded.
        let coding = Coding::of(self.folder.settings, tape.format()).unwrap_or(Coding::FLOAT_WAV);
        let start = tape.clock().map_or_else(ZonedDateTime::now, |clock| clock.at(frame));
        let (file, name) = self.folder.create_file(&start, coding.container)?;
        let path = self.folder.path.join(&name);
        let tags = Tags {
            sequence: Some(Sequence { take: self.takes[self.takes.len() - 1], frame, name }),
            ..self.tags.clone()
        };
        let recorded = RecordedFile::new(&file, &path, tape, frame, coding, tags)?;
        self.open = Some((OpenFile { file, recorded }, self.folder.border_after(&start)));
        if self.folder.settings.keep_bytes.is_some()
            && self.pruning.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let (folder, takes) = (self.folder.clone(), self.takes.clone());
            self.pruning = Some(spawn("prune", move || folder.prune(&takes)));
        }
        Ok(())
    }

    fn finish_file(&mut self) -> io::Result<()> {
        let Some((OpenFile { file, mut recorded }, _)) = self.open.take() else { return Ok(()) };
        recorded.finish(&file)?;
        let state = FileState::of(&recorded.path).ok();
        self.finished.push((recorded, state));
        Ok(())
    }
}

//! An open file that another program may change at any time.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::time::{Duration, SystemTime};
use std::{io, thread};

use parking_lot::Mutex;

use crate::positioned::FileExt;
use crate::tape::{Faults, Gap, GapCause};
use crate::units::Span;

/// How many pieces of the audio are kept to know it again, and their length.
const PIECES: u64 = 16;
const PIECE_BYTES: u64 = 1024;
/// A recorder rewrites its header at most this long after its last samples.
const RECORDERS_PAUSE: Duration = Duration::from_secs(4);

/// Why bytes can't be had.
#[derive(Debug)]
pub(super) enum Loss {
    /// The bytes from this offset on are no longer those that were opened.
    ChangedFrom(u64),
    Unreadable(io::Error),
}

impl Loss {
    /// What it means for a take that loses `span`.
    pub(super) fn faults(&self, span: Span) -> Faults {
        let (cause, warning) = match self {
            Self::ChangedFrom(_) => {
                (GapCause::Changed, "the file has changed since it was opened; open it again".to_owned())
            }
            Self::Unreadable(error) => {
                (GapCause::Disconnected, format!("the file can no longer be read: {error}"))
            }
        };
        Faults { gaps: vec![Gap::of(span, cause)], warnings: vec![warning] }
    }
}

/// Gives only bytes that are still what they were. A file that grows, or is moved or deleted, loses none.
#[derive(Debug)]
pub(super) struct WatchedFile {
    file: File,
    /// Each with its offset.
    pieces: Vec<(u64, Vec<u8>)>,
    seen: Mutex<Seen>,
}

#[derive(Debug)]
struct Seen {
    length: u64,
    modified: Option<SystemTime>,
    /// A recorder also rewrites its header, which changes no length.
    has_grown: bool,
    intact_to: u64,
}

impl WatchedFile {
    pub(super) fn new(file: File, audio: Range<u64>) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        let length = audio.end.checked_sub(audio.start)?;
        let piece = |number| {
            let offset = audio.start + length.saturating_sub(PIECE_BYTES) * number / (PIECES - 1);
            let mut bytes = vec![0; PIECE_BYTES.min(length) as usize];
            file.read_exact_at(&mut bytes, offset).ok().map(|()| (offset, bytes))
        };
        let pieces = (0..PIECES).map(piece).collect::<Option<_>>()?;
        let seen = Seen {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            has_grown: false,
            intact_to: audio.end,
        };
        Some(Self { file, pieces, seen: Mutex::new(seen) })
    }

    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Loss> {
        let outcome = self.file.read_exact_at(bytes, offset);
        // Looking afterwards also catches a change during the read.
        match self.intact_to().map_err(Loss::Unreadable)? {
            end if end < offset + bytes.len() as u64 => Err(Loss::ChangedFrom(end)),
            _ => outcome.map_err(Loss::Unreadable),
        }
    }

    fn intact_to(&self) -> io::Result<u64> {
        let is_as_seen =
            |seen: &Seen, now: &Metadata| (now.len(), now.modified().ok()) == (seen.length, seen.modified);
        let now = self.file.metadata()?;
        let mut seen = self.seen.lock();
        if !is_as_seen(&seen, &now) {
            // Another thread may have seen a later state. A write sets the time before it sets the length.
            thread::sleep(if now.len() == seen.length { Duration::from_millis(5) } else { Duration::ZERO });
            let now = self.file.metadata()?;
            let pause =
                now.modified().ok().zip(seen.modified).and_then(|(now, seen)| now.duration_since(seen).ok());
            let is_recording = seen.has_grown && pause.is_some_and(|pause| pause < RECORDERS_PAUSE);
            let is_rewritten = now.len() == seen.length && !is_recording && !is_as_seen(&seen, &now);
            seen.intact_to = if is_rewritten { 0 } else { seen.intact_to.min(self.known_to(now.len())) };
            seen.has_grown |= now.len() > seen.length;
            (seen.length, seen.modified) = (now.len(), now.modified().ok());
        }
        Ok(seen.intact_to)
    }

    /// `length`, if the file still has all the pieces that lie before that, and otherwise 0.
    fn known_to(&self, length: u64) -> u64 {
        let is_there = |(offset, known): &(u64, Vec<u8>)| {
            let mut found = vec![0; known.len().min(length.saturating_sub(*offset) as usize)];
            self.file.read_exact_at(&mut found, *offset).is_ok() && known.starts_with(&found)
        };
        if self.pieces.iter().all(is_there) { length } else { 0 }
    }
}

//! An open file that another program may change at any time.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::time::{Duration, SystemTime};
use std::{io, thread};

use parking_lot::Mutex;

use super::handle::Handle;
use crate::cache::digest;
use crate::positioned::FileExt;
use crate::tape::{Faults, Gap, GapCause};
use crate::units::Span;

/// How many pieces of the audio are kept to know it again, and their length.
const PIECES: u64 = 16;
const PIECE_BYTES: u64 = 1024;
/// The time of a file may change this long after its length: a cut sets it last, and a recorder rewrites its header.
const AFTERMATH: Duration = Duration::from_secs(4);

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
    handle: Handle,
    /// Their bytes, and a digest of each.
    pieces: Vec<(Range<u64>, u128)>,
    seen: Mutex<Seen>,
}

#[derive(Debug)]
struct Seen {
    length: u64,
    modified: Option<SystemTime>,
    /// When its length was last seen to change.
    resized: Option<SystemTime>,
    intact_to: u64,
}

impl WatchedFile {
    pub(super) fn new(handle: Handle, audio: Range<u64>) -> Option<Self> {
        let file = handle.file().ok()?;
        let metadata = file.metadata().ok()?;
        let length = audio.end.checked_sub(audio.start)?;
        let piece = |number| {
            let offset = audio.start + length.saturating_sub(PIECE_BYTES) * number / (PIECES - 1);
            let bytes = offset..offset + PIECE_BYTES.min(length);
            Some((bytes.clone(), digest_of(&file, bytes)?))
        };
        let pieces = (0..PIECES).map(piece).collect::<Option<_>>()?;
        let seen = Seen {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            resized: metadata.modified().ok().filter(|_| matches!(handle, Handle::Shared(_))),
            intact_to: audio.end,
        };
        Some(Self { handle, pieces, seen: Mutex::new(seen) })
    }

    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Loss> {
        let file = self.handle.file().map_err(Loss::Unreadable)?;
        let outcome = file.read_exact_at(bytes, offset);
        // Looking afterwards also catches a change during the read.
        match self.intact_to(&file).map_err(Loss::Unreadable)? {
            end if end < offset + bytes.len() as u64 => Err(Loss::ChangedFrom(end)),
            _ => outcome.map_err(Loss::Unreadable),
        }
    }

    fn intact_to(&self, file: &File) -> io::Result<u64> {
        let is_as_seen =
            |seen: &Seen, now: &Metadata| (now.len(), now.modified().ok()) == (seen.length, seen.modified);
        let now = file.metadata()?;
        let mut seen = self.seen.lock();
        if !is_as_seen(&seen, &now) {
            // Another thread may have seen a later state. A write sets the time before it sets the length.
            thread::sleep(if now.len() == seen.length { Duration::from_millis(5) } else { Duration::ZERO });
            let now = file.metadata()?;
            let is_aftermath =
                seen.resized.is_some_and(|resized| now.modified().is_ok_and(|now| now < resized + AFTERMATH));
            let is_rewritten = now.len() == seen.length && !is_aftermath && !is_as_seen(&seen, &now);
            seen.intact_to =
                if is_rewritten { 0 } else { seen.intact_to.min(self.known_to(file, now.len())) };
            if now.len() != seen.length {
                seen.resized = now.modified().ok().max(Some(SystemTime::now()));
            }
            (seen.length, seen.modified) = (now.len(), now.modified().ok());
        }
        Ok(seen.intact_to)
    }

    /// `length`, if the file still has all the pieces that lie before that, and otherwise 0.
    fn known_to(&self, file: &File, length: u64) -> u64 {
        let mut left = self.pieces.iter().filter(|(bytes, _)| bytes.end <= length).peekable();
        let is_known = left.peek().is_some()
            && left.all(|(bytes, known)| digest_of(file, bytes.clone()) == Some(*known));
        if is_known { length } else { 0 }
    }
}

fn digest_of(file: &File, bytes: Range<u64>) -> Option<u128> {
    let mut found = vec![0; (bytes.end - bytes.start) as usize];
    file.read_exact_at(&mut found, bytes.start).ok().map(|()| digest(found))
}

//! A file's or a pipe's bytes, with a view of those that come next.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Seek, SeekFrom};

use super::Location;
use super::refusal::failed;
use crate::audio::AudioError;

/// Large enough that a read costs little beside its samples, and small enough to stay in the cache.
const BUFFER_BYTES: usize = 128 << 10;

pub(super) struct Bytes {
    file: File,
    /// A regular file's length. A stream has none, and can't seek.
    length: Option<u64>,
    buffer: Box<[u8]>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
    position: u64,
}

impl Bytes {
    /// Opens `location`, and waits for its first byte.
    pub(super) fn open(location: &Location) -> Result<Self, AudioError> {
        let file = match location.is_standard_input() {
            true => same_file::Handle::stdin().and_then(|input| input.as_file().try_clone()),
            false if location.path.is_dir() => return Err(failed("this is a folder, not an audio file")),
            false => File::open(&location.path),
        };
        let mut file = file.map_err(unreadable)?;
        if file.is_terminal() {
            return Err(failed("this is a terminal; pipe audio into the program, or name a file"));
        }
        let is_at_start = file.stream_position().is_ok_and(|position| position == 0);
        let regular = file.metadata().ok().filter(|found| found.is_file() && is_at_start);
        let mut bytes = Self { length: regular.map(|found| found.len()), ..Self::stream(file) };
        match (bytes.peek(1)?.is_empty(), bytes.length) {
            (true, Some(_)) => Err(failed("the file is empty")),
            (true, None) => Err(failed("the stream is empty: it ended before its first byte")),
            (false, _) => Ok(bytes),
        }
    }

    pub(super) fn stream(file: File) -> Self {
        Self { file, length: None, buffer: vec![0; BUFFER_BYTES].into(), start: 0, end: 0, position: 0 }
    }

    pub(super) fn length(&self) -> Option<u64> {
        self.length
    }

    /// The offset of the next byte.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Every unread byte that has arrived. It waits for `least` of them, and gives fewer only at the end.
    pub(super) fn peek(&mut self, least: usize) -> Result<&[u8], AudioError> {
        if self.end - self.start < least {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        while self.end - self.start < least {
            match self.file.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(error)),
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Passes over `count` bytes, or as many as there are.
    pub(super) fn skip(&mut self, mut count: u64) -> Result<(), AudioError> {
        while count > 0 && !self.peek(1)?.is_empty() {
            let step = count.min((self.end - self.start) as u64);
            self.start += step as usize;
            self.position += step;
            count -= step;
        }
        Ok(())
    }

    /// Up to `count` bytes from anywhere in a regular file, without moving on. A stream gives none.
    pub(super) fn at(&self, offset: u64, count: u64) -> Result<Vec<u8>, AudioError> {
        let (mut file, mut found) = (&self.file, Vec::new());
        if self.length.is_some_and(|length| offset < length) {
            let here = file.stream_position().map_err(unreadable)?;
            file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
            file.take(count).read_to_end(&mut found).map_err(unreadable)?;
            file.seek(SeekFrom::Start(here)).map_err(unreadable)?;
        }
        Ok(found)
    }

    /// A second handle on the file, which shares its position with this one.
    pub(super) fn file(&self) -> Result<File, AudioError> {
        self.file.try_clone().map_err(unreadable)
    }
}

impl Read for Bytes {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1).map_err(io::Error::other)?.read(into)?;
        self.skip(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// The `N` bytes at `offset` in a header.
pub(super) fn field<const N: usize>(header: &[u8], offset: usize) -> Option<[u8; N]> {
    header.get(offset..)?.first_chunk().copied()
}

/// The first offset that passes `test`, which can pass only where `pair` stands.
pub(super) fn find(bytes: &[u8], pair: [u8; 2], test: impl Fn(usize) -> bool) -> Option<usize> {
    const STRETCH: usize = 256;
    // With no early exit, this search of a stretch vectorises.
    let has_pair = |first: &[u8], second: &[u8]| {
        first.iter().zip(second).fold(false, |any, (&a, &b)| any | (a == pair[0]) & (b == pair[1]))
    };
    let stretches = bytes.chunks(STRETCH).zip(bytes.get(1..)?.chunks(STRETCH)).enumerate();
    stretches
        .filter(|(_, (first, second))| has_pair(first, second))
        .flat_map(|(index, (first, _))| index * STRETCH..index * STRETCH + first.len())
        .find(|&offset| test(offset))
}

pub(in crate::audio) fn unreadable(error: io::Error) -> AudioError {
    failed(match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        ErrorKind::UnexpectedEof => "the file ends before any audio".to_owned(),
        _ => format!("the file can't be read: {error}"),
    })
}

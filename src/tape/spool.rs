//! Chunks on disk, in a file that has no name and so vanishes with the process.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::size::{ByteCount, CHUNK};
use crate::positioned::FileExt;

/// The bytes of one channel of one chunk. Takes of any layout can reuse each other's pages.
pub(super) const PAGE: u64 = (CHUNK * size_of::<f32>()) as u64;

/// Where spools are made.
#[derive(Clone, Debug)]
pub(super) struct Disk {
    pub(super) folder: Option<PathBuf>,
    /// The lengths of all their files.
    pub(super) bytes: ByteCount,
    /// The length at which a file finds the disk full.
    #[cfg(test)]
    pub(super) full_at: Option<u64>,
}

impl Disk {
    pub(super) fn in_folder(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            bytes: ByteCount::default(),
            #[cfg(test)]
            full_at: None,
        }
    }

    pub(super) fn free_bytes(&self) -> Option<u64> {
        // The folder is made only by the first write.
        self.folder.as_ref()?.ancestors().find_map(|folder| fs4::available_space(folder).ok())
    }
}

/// A file of pages. One thread at a time writes or trims it, while any number read.
#[derive(Debug)]
pub(super) struct Spool {
    disk: Disk,
    /// Made by the first write.
    file: OnceLock<File>,
    /// Never locked while the disk is at work.
    pages: Mutex<Pages>,
    failure: Mutex<Option<Failure>>,
}

#[derive(Debug, Default)]
struct Pages {
    /// The length of the file.
    count: u64,
    free: BTreeSet<u64>,
}

/// A write that failed.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    /// The bytes that the spool held at the time.
    pub(super) room: u64,
    /// In words for the user.
    pub(super) cause: String,
}

impl Spool {
    pub(super) fn new(disk: Disk) -> Arc<Self> {
        Arc::new(Self { disk, file: OnceLock::new(), pages: Mutex::default(), failure: Mutex::default() })
    }

    /// The bytes in pages that are in use.
    pub(super) fn used(&self) -> u64 {
        let pages = self.pages.lock();
        (pages.count - pages.free.len() as u64) * PAGE
    }

    /// The length of its file.
    pub(super) fn length(&self) -> u64 {
        self.pages.lock().count * PAGE
    }

    pub(super) fn failure(&self) -> Option<Failure> {
        self.failure.lock().clone()
    }

    pub(super) fn forget_failure(&self) {
        *self.failure.lock() = None;
    }

    /// Writes a chunk, or notes the [`Failure`].
    pub(super) fn write(self: &Arc<Self>, chunk: &[f32]) -> Option<Spooled> {
        let written = self.try_write(chunk).inspect_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".to_owned(),
                _ => format!("the cache folder can't be written: {error}"),
            };
            *self.failure.lock() = Some(Failure { room: self.used(), cause });
        });
        written.ok()
    }

    fn try_write(self: &Arc<Self>, chunk: &[f32]) -> io::Result<Spooled> {
        let file = self.file()?;
        let mut spooled = Spooled { spool: Arc::clone(self), pages: Vec::new() };
        for plane in chunk.chunks_exact(CHUNK) {
            let page = self.allocate();
            spooled.pages.push(page);
            #[cfg(test)]
            if self.disk.full_at.is_some_and(|length| (page + 1) * PAGE > length) {
                return Err(io::ErrorKind::StorageFull.into());
            }
            file.write_all_at(bytemuck::cast_slice(plane), page * PAGE)?;
        }
        Ok(spooled)
    }

    fn file(&self) -> io::Result<&File> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let folder = self.disk.folder.as_ref().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        let file = tempfile::tempfile_in(folder)?;
        // Some file systems have no permissions, and no other user can open a file without a name anyway.
        #[cfg(unix)]
        let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        Ok(self.file.get_or_init(|| file))
    }

    /// The lowest free page, so that free ones gather at the end of the file.
    fn allocate(&self) -> u64 {
        let mut pages = self.pages.lock();
        pages.free.pop_first().unwrap_or_else(|| {
            self.disk.bytes.add(PAGE);
            pages.count += 1;
            pages.count - 1
        })
    }

    /// Gives the free pages at the end of the file back to the system.
    pub(super) fn trim(&self) {
        let mut pages = self.pages.lock();
        let before = pages.count;
        while pages.free.last().is_some_and(|last| last + 1 == pages.count) {
            pages.free.pop_last();
            pages.count -= 1;
        }
        let after = pages.count;
        drop(pages);
        if let Some(file) = self.file.get().filter(|_| after < before) {
            // If this fails, the space is still reused, and returned at exit.
            _ = file.set_len(after * PAGE);
            self.disk.bytes.subtract((before - after) * PAGE);
        }
    }

    #[cfg(test)]
    pub(super) fn raw_file(&self) -> &File {
        self.file.get().unwrap()
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.disk.bytes.subtract(self.pages.get_mut().count * PAGE);
    }
}

/// A chunk in a spool. Its pages are not reused while it lives, so a reader that has it reads the right samples.
#[derive(Debug)]
pub(super) struct Spooled {
    spool: Arc<Spool>,
    /// One for each channel.
    pages: Vec<u64>,
}

impl Spooled {
    /// Fills `out` with these frames of each of `channels` in turn. `frames` must not be empty.
    pub(super) fn read(
        &self,
        channels: Range<usize>,
        frames: Range<usize>,
        out: &mut Vec<f32>,
    ) -> io::Result<()> {
        let (file, offset) = (self.spool.file()?, (frames.start * size_of::<f32>()) as u64);
        out.resize(channels.len() * frames.len(), 0.0);
        let mut planes = self.pages[channels].iter().zip(out.chunks_exact_mut(frames.len()));
        planes.try_for_each(|(page, plane)| {
            file.read_exact_at(bytemuck::cast_slice_mut(plane), page * PAGE + offset)
        })
    }
}

impl Drop for Spooled {
    fn drop(&mut self) {
        self.spool.pages.lock().free.extend(&self.pages);
    }
}

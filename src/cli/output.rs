//! The rules for a file that a command writes.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;

use super::exit::UsageError;
use crate::pending::PendingFile;

/// The files under way, by number. Whoever takes one out decides its fate.
static PENDING: Mutex<BTreeMap<u64, PendingFile>> = Mutex::new(BTreeMap::new());

/// Deletes the files under way. While the result is held, no file can be started or committed.
pub(super) fn abandon_all() -> impl Sized {
    let mut pending = PENDING.lock();
    pending.clear();
    pending
}

/// Refuses a name that doesn't end in `.wav`.
pub(super) fn check_is_wav(path: &Path) -> Result<(), UsageError> {
    let is_wav = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
    is_wav.then_some(()).ok_or_else(|| UsageError("the output is FILE.wav".to_owned()))
}

/// A file that appears whole or not at all, even on Ctrl-C.
pub(super) struct OutputFile {
    path: PathBuf,
    force: bool,
    /// Its place in [`PENDING`].
    number: u64,
}

impl OutputFile {
    /// Refuses a folder, and without `force` anything else that exists.
    pub(super) fn check_free(path: &Path, force: bool) -> anyhow::Result<()> {
        ensure!(!path.is_dir(), "{} is a folder", path.display());
        if !force && path.symlink_metadata().is_ok() {
            bail!("{} exists; add --force to replace it", path.display());
        }
        Ok(())
    }

    /// Starts the file, and returns a handle to write through. Only `force` replaces an existing one.
    pub(super) fn create(path: &Path, force: bool) -> anyhow::Result<(Self, File)> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);
        Self::check_free(path, force)?;
        let output =
            Self { path: path.to_owned(), force, number: NEXT_NUMBER.fetch_add(1, Ordering::Relaxed) };
        let start = || PENDING.lock().entry(output.number).or_insert(PendingFile::create(path)?).writer();
        let writer = start().with_context(|| output.failure())?;
        Ok((output, writer))
    }

    pub(super) fn commit(self) -> anyhow::Result<()> {
        let mut pending = PENDING.lock();
        pending
            .remove(&self.number)
            .map_or(Ok(()), |file| file.commit(self.force))
            .with_context(|| self.failure())
    }

    pub(super) fn failure(&self) -> String {
        format!("can't write {}", self.path.display())
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        let mut pending = PENDING.lock();
        drop(pending.remove(&self.number));
    }
}

//! The rules for a file that a command writes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, process};

use anyhow::{Context, anyhow, bail, ensure};
use parking_lot::Mutex;

use super::{WrongCall, terminal};
use crate::pending::PendingFile;

/// A file that appears whole or not at all, even on Ctrl-C. A process can make only one.
pub(super) struct OutputFile {
    path: PathBuf,
    force: bool,
    /// Shared with the Ctrl-C handler. Whoever takes the file decides its fate.
    pending: Arc<Mutex<Option<PendingFile>>>,
}

impl OutputFile {
    /// Refuses to replace `input` under any of its names.
    pub(super) fn check_differs(path: &Path, input: &Path) -> Result<(), WrongCall> {
        // Comparing opens both files, which would block on a named pipe.
        if path.is_file() && input.is_file() && same_file::is_same_file(path, input).unwrap_or(false) {
            return Err(WrongCall(format!("{} is the input, which is never replaced", path.display())));
        }
        Ok(())
    }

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
        Self::check_free(path, force)?;
        let output = Self { path: path.to_owned(), force, pending: Arc::default() };
        let pending = Arc::clone(&output.pending);
        ctrlc::set_handler(move || {
            // The lock is held to the end, so that no file can be started or committed meanwhile.
            let mut pending = pending.lock();
            *pending = None;
            terminal::report(&anyhow!("interrupted"));
            process::exit(1);
        })?;
        let start =
            || -> io::Result<File> { output.pending.lock().insert(PendingFile::create(path)?).writer() };
        let writer = start().with_context(|| output.failure())?;
        Ok((output, writer))
    }

    pub(super) fn commit(self) -> anyhow::Result<()> {
        let mut pending = self.pending.lock();
        pending.take().map_or(Ok(()), |file| file.commit(self.force)).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("can't write {}", self.path.display())
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        *self.pending.lock() = None;
    }
}

//! The rules for a file that a command writes.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;

use super::WrongCall;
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
pub(super) fn check_is_wav(path: &Path) -> Result<(), WrongCall> {
    let is_wav = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
    is_wav.then_some(()).ok_or_else(|| WrongCall("the output is FILE.wav".to_owned()))
}

/// The files that a command reads, by size. That spares a large batch from comparing every pair.
pub(super) struct Inputs(HashMap<u64, Vec<PathBuf>>);

impl Inputs {
    pub(super) fn new<'a>(paths: impl Iterator<Item = &'a Path>) -> Self {
        let mut by_size = HashMap::<_, Vec<_>>::new();
        for (path, found) in paths.filter_map(|path| Some((path, path.metadata().ok()?))) {
            by_size.entry(found.len()).or_default().push(path.to_owned());
        }
        Self(by_size)
    }

    /// Refuses an output that is any of the inputs.
    pub(super) fn check_spared(&self, output: &Path) -> Result<(), WrongCall> {
        let alike = output.metadata().ok().and_then(|found| self.0.get(&found.len()));
        alike.into_iter().flatten().try_for_each(|input| OutputFile::check_differs(output, input))
    }
}

/// A file that appears whole or not at all, even on Ctrl-C.
pub(super) struct OutputFile {
    path: PathBuf,
    force: bool,
    /// Its place in [`PENDING`].
    number: u64,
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
